from functools import partial

import streamlit as st

from edrcore import ui
from edrcore.figures.lesson_rows import panels_figure
from edrcore.figures.lesson_weights import collapse_figure
from edrcore.lessons.high_dimensions import COUNTS, widths
from edrcore.ui.lesson import begin_lesson, controls, end_lesson, show_picture

begin_lesson(
    "Why does weighting fail in high dimensions?",
    "Only X1 and X2 affect y. Each added feature differs between training and test, so fewer training rows look like "
    "test rows in *every* feature and the weight piles up on them. The remedy: weight along **one direction** only.",
)
with controls():
    count = ui.linked_choice("irrelevant", "**Add irrelevant features**", COUNTS, 5, st.select_slider)

seed = ui.current_settings().random_state
if found := ui.background("Fitting every width", seed, partial(widths, seed), uses_data=False).value:
    width = found[COUNTS.index(count)]
    panels = ("All features", width.all_features), ("One direction", width.projected)
    show_picture([collapse_figure(found, count), panels_figure(panels)], width.reading, (2, 3))
    st.caption(
        "Estimated weights on all features are smoother than ideal ones. They keep more rows, but only by correcting "
        "less of the shift, so a rise in their curve is no gain."
    )

end_lesson(
    r"""\begin{gathered} \text{effective rows} = \frac{(\sum_i w_i)^2}{\sum_i w_i^2} \approx \frac{N}{E[w^2]} \\[0.6em]
    E[w^2] = E[w_{X1}^2]\,E[w_{X2}^2] \cdots E[w_{XD}^2] \end{gathered}""",
    "The effective rows say how many equally weighted rows the $N$ weighted ones are worth. With $D$ independent "
    "features, a row’s ideal weight is a product with one factor for each feature, so every shifted feature divides "
    "the effective rows again, whether or not it matters for y. Ideal weights along one direction are never more "
    "uneven, on average, than those on all features (the paper’s Lemma 3.1).",
    "find_projection",
    "find the projection",
)
