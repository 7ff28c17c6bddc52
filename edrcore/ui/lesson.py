"""The layout that the lessons share: a question, one thing to do, a picture, its reading, the formula on request.

A lesson keeps its controls and its picture in one `st.fragment`, so that a slider redraws nothing else.
"""

import math
import time
from collections.abc import Mapping, Sequence

import plotly.graph_objects as go
import streamlit as st

from edrcore.teaching.lessons.view import Takeaway
from edrcore.ui.charts import show_chart
from edrcore.ui.controls import bound, linked_choice, linked_value, seed_input, set_linked
from edrcore.ui.runtime.links import Parameter
from edrcore.ui.shell import begin, link_to

STEP_SECONDS = 1.2
NO_LABELS = "The test rows’ y values are only drawn and scored: no fit sees them."


def begin_lesson(question: str, setting: str) -> int:
    """Returns the seed. Its control stays out of the fragment, because the whole page depends on it."""
    begin(question)
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-setting"):
        st.markdown(setting, width="stretch")
        with st.container(width=130):
            return seed_input()


def step_controls(last: int) -> int:
    """Step, Play and a slider. Returns the step to show.

    While it plays, the link says only where it began. So Play is one entry in the browser's history, and Back stops it.
    """
    began = min(linked_value(Parameter("step", 0, (0, math.inf))), last)
    if not (played := linked_value(Parameter("play", 0, options=(0, 1)))):
        st.session_state["steps played"] = 0
    step = min(began + st.session_state.setdefault("steps played", 0), last)
    playing = played and step < last

    def go(to: int, play: bool = False) -> None:
        set_linked(step=to or None, play=1 if play else None)
        st.session_state["steps played"] = 0

    @st.fragment(run_every=STEP_SECONDS)
    def advance(drawn_at: float) -> None:
        if time.monotonic() - drawn_at > STEP_SECONDS / 2:  # sooner, and it is the page that is being drawn
            st.session_state["steps played"] += 1
            st.rerun()

    with st.container(horizontal=True, vertical_alignment="bottom", width="content", gap="xsmall"):
        if step == last:
            st.button("Again", icon=":material/replay:", on_click=go, args=(0,), key="step", type="primary")
        else:
            st.button("Step", icon=":material/skip_next:", on_click=go, args=(step + 1,), key="step", type="primary")
        label, icon = ("Pause", "pause") if playing else ("Play", "play_arrow")
        st.button(label, icon=f":material/{icon}:", on_click=go, args=(step % last, not playing), key="play")
        if playing:
            advance(time.monotonic())
    if playing:  # a live slider would take a slow browser's echo of an earlier step for a drag
        st.slider("The solver’s step", 0, last, step, disabled=True)
        return step
    return bound(st.slider, "The solver’s step", "solver step", step, go, min_value=0, max_value=last)


def linked_buttons(name: str, label: str, titles: Mapping[str, str], default: str) -> str:
    """A row of buttons across the page, of which the link holds the pressed one."""
    options = {"required": True, "format_func": titles.get, "width": "stretch", "wrap": True}
    return linked_choice(name, label, list(titles), default, st.segmented_control, **options)


def show_picture(
    figures: Sequence[go.Figure], reading: Takeaway, widths: Sequence[float] = (1,), name: str = "picture"
) -> None:
    """The figures stand side by side over the reading. On a phone, style.css puts the reading under the first."""
    with st.container(key=f"reading-of-{name}"):
        for index, (column, figure) in enumerate(zip(st.columns(widths), figures, strict=True)):
            with column:
                show_chart(figure, key=f"lesson {name} {index}")
        st.info(f"**{reading.conclusion}** {reading.evidence}", icon=":material/visibility:")


def end_lesson(formula: str, explanation: str, next_page: str, next_label: str, labels: str = NO_LABELS) -> None:
    st.caption(f"{labels} A test error is the mean absolute error on them. Change the seed to draw new rows.")
    with st.expander("Show the formula"):
        st.latex(formula)
        st.markdown(explanation)
    link_to(next_page, f"Next: {next_label}", ":material/arrow_forward:")
