"""Figures on a page."""

import threading
from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.figures.chart import toolbar
from edrcore.present.figures.numbers import numbers_of
from edrcore.ui.controls import download

MAX_RESULTS = 100  # whose figures are kept

_figures: WeakKeyDictionary[Any, dict[Hashable, go.Figure]] = WeakKeyDictionary()
_building = threading.Lock()


def show_chart(figure: go.Figure, key: str | None = None) -> None:
    """Its toolbar downloads it as SVG, and its numbers as CSV. Neither is made until it is asked for."""
    key, name = key or figure.layout.meta, figure.layout.meta
    with st.container(key=f"chart-{key}", gap=None):
        st.plotly_chart(figure, key=f"figure {key}", config=toolbar(figure))
        download_table("CSV", lambda: numbers_of(figure), name, key=f"numbers {key}", type="tertiary", icon=None)


def download_table(label: str, make: Callable[[], pd.DataFrame], name: str, **options: Any) -> None:
    download(label, lambda: safe_csv(make()), f"{name}.csv", **options)


def show_chart_of(build: Callable[..., go.Figure], result: Hashable, *options: Hashable) -> None:
    """Show `build(result, *options)`, built once for everyone who has that result. Building is most of a rerun."""
    with _building:
        figures = _figures.setdefault(result, {})
        for oldest in list(_figures)[:-MAX_RESULTS]:
            del _figures[oldest]
        if (build, options) not in figures:
            figures[build, options] = build(result, *options)
    show_chart(figures[build, options])
