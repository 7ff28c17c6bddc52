"""The layout that the lessons share: a question, one thing to do, a picture, its reading, the formula on request.

A lesson keeps its controls and its picture in one `st.fragment`, so that a slider redraws nothing else.
"""

import time
from collections.abc import Callable, Sequence

import plotly.graph_objects as go
import streamlit as st

from edrcore.teaching.lessons.view import Reading
from edrcore.ui.charts import show_chart
from edrcore.ui.controls import bound, linked_choice, seed_input, set_linked
from edrcore.ui.runtime.links import Parameter
from edrcore.ui.runtime.state import page_link
from edrcore.ui.shell import begin, link_to
from edrcore.ui.text import show_warning

STEP_SECONDS = 1.2
NO_LABELS = "The test rows’ y values are only drawn and scored: no fit sees them."


def begin_lesson(question: str, setting: str) -> int:
    """Returns the seed. Its control stays out of the fragment, because the whole page depends on it."""
    begin(question)
    words, seed = st.columns([7, 1], vertical_alignment="center")
    words.markdown(setting)
    with seed.container(width=130):
        return seed_input()


def step_controls(last: int, most: int) -> int:
    """Step, Play and a slider for the step in the link. Another seed's descent may be longer, up to `most` steps."""
    notices: list[str] = []
    step = min(Parameter("step", 0, (0, most)).read(page_link(), notices), last)
    for notice in notices:
        show_warning(notice)

    def go(to: int, playing: bool = False) -> None:
        set_linked(step=to or None)
        st.session_state["playing"] = playing and to < last

    @st.fragment(run_every=STEP_SECONDS)
    def play(drawn_at: float) -> None:
        if time.monotonic() - drawn_at > STEP_SECONDS / 2:  # sooner, and it is the page that is being drawn
            go(step + 1, playing=True)
            st.rerun()

    playing = st.session_state.get("playing", False) and step < last
    with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
        if step == last:
            st.button("Again", icon=":material/replay:", on_click=go, args=(0,), key="step", type="primary")
        else:
            st.button("Step", icon=":material/skip_next:", on_click=go, args=(step + 1,), key="step", type="primary")
        label, icon = ("Pause", "pause") if playing else ("Play", "play_arrow")
        st.button(label, icon=f":material/{icon}:", on_click=go, args=(step % last, not playing), key="play")
        if playing:
            play(time.monotonic())
    return bound(st.slider, "The solver’s step", "solver step", step, go, min_value=0, max_value=last)


def linked_button(name: str, label: str, undo_label: str, icon: str) -> bool:
    """Whether the button has been pressed, which the link holds as 1."""

    def draw(_: str, key: str, on_change: Callable[[], None], options: Sequence[int]) -> None:
        def flip() -> None:
            st.session_state[key] = 1 - pressed
            on_change()

        pressed = st.session_state[key]
        st.button(
            undo_label if pressed else label, icon=icon, on_click=flip, type="secondary" if pressed else "primary"
        )

    return bool(linked_choice(name, label, (0, 1), 0, draw))


def show_picture(
    figures: Sequence[go.Figure], reading: Reading, widths: Sequence[float] = (1,), name: str = "picture"
) -> None:
    """The figures stand side by side, or one under another on a phone."""
    for index, (column, figure) in enumerate(zip(st.columns(widths), figures, strict=True)):
        with column:
            show_chart(figure, key=f"lesson {name} {index}")
    st.info(f"**{reading.conclusion}** {reading.evidence}", icon=":material/visibility:")


def end_lesson(formula: str, explanation: str, next_page: str, next_label: str, labels: str = NO_LABELS) -> None:
    st.caption(f"{labels} A test error is the average miss on the test rows. Change the seed to draw new rows.")
    with st.expander("Show the formula"):
        st.latex(formula)
        st.markdown(explanation)
    link_to(next_page, f"Next: {next_label}", ":material/arrow_forward:")
