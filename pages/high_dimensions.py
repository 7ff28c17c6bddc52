from functools import partial

import streamlit as st

from edrcore import ui
from edrcore.present.figures.lesson_rows import panels_figure
from edrcore.present.figures.lesson_weights import collapse_figure
from edrcore.teaching.lessons.high_dimensions import COUNTS, Width, widths
from edrcore.ui.lesson import begin_lesson, end_lesson, show_picture

seed = begin_lesson(
    "Why does weighting fail in high dimensions?",
    "Only X1 and X2 affect y. Each added feature is shifted too, and halves the rows that ideal weights leave. "
    "The paper’s remedy is to weight along **one direction** only.",
)


@st.fragment
def add_features(found: tuple[Width, ...]) -> None:
    count = ui.linked_choice("irrelevant", "**Add irrelevant features**", COUNTS, 5, st.select_slider)
    width = found[COUNTS.index(count)]
    figures = [collapse_figure(found, count), panels_figure("all-features-or-one-direction", width.panels)]
    show_picture(figures, width.reading, (2, 3))
    if width.reason:
        st.markdown(f"**Why?** {width.reason}")


with st.container():
    if found := ui.background("Fitting every width", seed, partial(widths, seed), uses_data=False).value:
        add_features(found)

end_lesson(
    r"""\begin{gathered} \text{effective rows} = \frac{(\sum_i w_i)^2}{\sum_i w_i^2} \approx \frac{N}{E[w^2]} \\[0.6em]
    E[w^2] = E[w_{X1}^2]\,E[w_{X2}^2] \cdots E[w_{XD}^2] \end{gathered}""",
    "The effective rows say how many equally weighted rows the $N$ weighted ones are worth. With $D$ independent "
    "features, a row’s ideal weight is a product with one factor for each feature, so every shifted feature divides "
    "the effective rows again, whether or not it matters for y. Here each factor is 2. Ideal weights along one "
    "direction are never more uneven, on average, than those on all features (the paper’s Lemma 3.1).\n\n"
    "The curves show $N / E[w^2]$. A single draw usually counts more, because it lacks the rare rows with the largest "
    "weights. The two fits use estimated weights, which can count more still by being smoother than the ideal ones.",
    "find_projection",
    "find the projection",
)
