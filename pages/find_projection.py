from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from edrcore import ui
from edrcore.estimators import DEFAULT_LAM
from edrcore.present.figures.lesson_projection import descents_figures, landscape_figure, plane_figure
from edrcore.present.figures.lesson_rows import rows_figure
from edrcore.teaching.lessons.descents import descend
from edrcore.teaching.lessons.find_projection import FIRST_ANGLE, LAST_ANGLE, Landscape, survey
from edrcore.ui.lesson import begin_lesson, end_lesson, show_picture, step_controls

MODES = {"hand": "By hand", "solver": "By the solver"}

seed = begin_lesson(
    "Which direction should we keep?",
    "A *projection* keeps one direction. The best has the lowest **objective**: the weighted line’s **loss** plus a "
    "charge for **uneven weights**.",
)


def by_hand(landscape: Landscape, row: DeltaGenerator) -> None:
    with row:
        angle = ui.linked_slider("angle", "**Turn the direction**", FIRST_ANGLE, LAST_ANGLE, 45, format="%d°")
    point = landscape.at(angle)
    figures = [landscape_figure(landscape, point), rows_figure(point.view), plane_figure(landscape, angle)]
    show_picture(figures, landscape.reading_at(point), (4, 3.5, 2.5))


def by_solver(landscape: Landscape, row: DeltaGenerator) -> None:
    key = seed, landscape.objective.lam
    if descents := ui.background("Walking downhill", key, partial(descend, landscape), uses_data=False).value:
        with row:
            step = step_controls(descents.last_step)
        show_picture(descents_figures(descents, step), descents.reading_at(step), (1, 1))


@st.fragment
def search(landscape: Landscape) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom", key="lesson-controls")
    with row:
        mode = ui.linked_choice(
            "search", "Search", list(MODES), "hand", st.segmented_control, required=True, format_func=MODES.get
        )
        lam = ui.linked_slider("price", "Price of unevenness (λ)", 0.0, 1.0, DEFAULT_LAM, step=0.05, width=155)
    (by_hand if mode == "hand" else by_solver)(landscape.priced(lam), row)


# Quick enough to skip the queue, so that the sliders never wait behind a fit.
search(st.cache_resource(max_entries=100, show_spinner=False)(survey)(seed))

end_lesson(
    r"""G(A) = \underbrace{\frac1N \sum_i w_i\,(\hat y_i - y_i)^2}_{\text{loss}}
    + \underbrace{\frac\lambda N \sum_i w_i^2}_{\text{uneven weights}}""",
    r"This is the paper’s equation 6. For each direction $A$, the weights $w$ are estimated along it and the line "
    r"$\hat y$ is fitted with them. y is standardised, so a line that explains nothing has a loss near 1. "
    "\n\nWith two features a direction is one angle, so the curve is the whole search space; its two ends are the same "
    "projection. The descents are the solver’s own steps on this curve. It sees only the slope where it stands, and a "
    "long step can jump a hill. Its last, tiny steps are shown as one. A full fit also re-tunes the smoothing of the "
    "weights and of the line (σ, γ and c) as it goes; here they are held still, so that the curve does not move under "
    "the solver.",
    "when_it_misleads",
    "when it misleads",
)
