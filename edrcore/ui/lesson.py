"""The layout that the lessons share: a question, one thing to do, a picture, its reading, the formula on request."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import plotly.graph_objects as go
import streamlit as st

from edrcore.ui.charts import show_chart
from edrcore.ui.controls import seed_input
from edrcore.ui.shell import begin, link_to


def begin_lesson(question: str, setting: str) -> None:
    begin(question)
    st.markdown(setting)


@contextmanager
def controls() -> Iterator[None]:
    """One row for the lesson's controls, which ends with the seed."""
    with st.container(horizontal=True, gap="medium", vertical_alignment="top"):
        yield
        with st.container(width=130):
            seed_input()


def show_picture(figures: Sequence[go.Figure], reading: str, widths: Sequence[float] = (1,)) -> None:
    """The figures stand side by side, or one under another on a phone."""
    for index, (column, figure) in enumerate(zip(st.columns(widths), figures, strict=True)):
        with column:
            show_chart(figure, key=f"lesson picture {index}")
    st.info(reading, icon=":material/visibility:")


def end_lesson(formula: str, explanation: str, next_page: str, next_label: str) -> None:
    st.caption(
        "The test rows’ y values are only drawn and scored: no fit sees them. A test error is the average miss on "
        "those rows. Change the seed to draw new rows."
    )
    with st.expander("Show the formula"):
        st.latex(formula)
        st.markdown(explanation)
    link_to(next_page, f"Next: {next_label}", ":material/arrow_forward:")
