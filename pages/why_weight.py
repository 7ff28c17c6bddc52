import streamlit as st

from edrcore import ui
from edrcore.present.figures.lesson_weights import ratio_figure, shift_figure
from edrcore.teaching.lessons.why_weight import MAX_CENTRE, shift_to
from edrcore.ui.lesson import begin_lesson, end_lesson, show_picture

seed = begin_lesson(
    "Why weight the training rows?",
    "We learn from the red training rows, but will be judged on the blue test rows. A straight line cannot follow the "
    "whole curve, so we give more **weight** to the training rows that look like test rows.",
)


@st.fragment
def drag() -> None:
    centre = ui.linked_slider(
        "centre", "**Drag the test population**", -MAX_CENTRE, MAX_CENTRE, 1.8, step=0.1, format="%.1f"
    )
    shift = shift_to(centre, seed)  # quick enough to skip the queue, so the slider never waits behind a fit
    show_picture([shift_figure(shift), ratio_figure(shift)], shift.reading, (3, 2))


drag()

end_lesson(
    r"""\begin{gathered} w(x) = \frac{p_\text{test}(x)}{p_\text{train}(x)} \\[0.6em]
    \min_f \sum_i w(x_i)\,\big(f(x_i) - y_i\big)^2 \end{gathered}""",
    "The ideal weight $w$ says how much more common a value of $x$ is among test rows than among training rows. "
    "With it, the weighted training loss of a line $f$ estimates its test loss. Real data does not come with the two "
    "densities $p$, so the red dots are estimated from the $x$ values alone, by a method called uLSIF. "
    r"Uneven weights waste data: the rows count as only $(\sum w)^2 / \sum w^2$, the *effective sample size*.",
    "high_dimensions",
    "why it fails in high dimensions",
)
