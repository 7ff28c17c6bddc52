"""Figures on a page."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

import plotly.graph_objects as go
import streamlit as st

from edrcore.ui.runtime.reruns import wait
from edrcore.ui.runtime.state import visit

MAX_RESULTS = 100  # whose figures are kept
LOADING = 2.5  # seconds from a visit's start; about what a browser takes to load Plotly
DRAWING = 1.0  # and then to draw the first screen

_figures: WeakKeyDictionary[Any, dict[Hashable, go.Figure]] = WeakKeyDictionary()
_building = threading.Lock()


def show_chart(figure: go.Figure, key: str | None = None) -> None:
    """Plotly's toolbar keeps only "save as picture" and "reset", since the rest covers the legend or leaves the app."""
    st.plotly_chart(figure, key=key, config={"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]})


def show_chart_of(build: Callable[..., go.Figure], result: Hashable, *options: Hashable) -> None:
    """Show `build(result, *options)`, built once for everyone who has that result. Building is most of a rerun."""
    with _building:
        figures = _figures.setdefault(result, {})
        for oldest in list(_figures)[:-MAX_RESULTS]:
            del _figures[oldest]
        if (build, options) not in figures:
            figures[build, options] = build(result, *options)
    show_chart(figures[build, options], build.__name__)


def end_first_screen() -> None:
    """A browser draws all the charts and tables that it has at once. At a visit's start, what is in view goes first."""
    if not st.get_option("global.appTest"):
        now = time.monotonic()
        drawn = st.session_state.setdefault("first screen drawn", max(visit().began + LOADING, now) + DRAWING)
        wait(drawn - now)
