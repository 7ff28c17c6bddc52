"""Which columns make up each direction of the projection, and which ones a model relies on."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.arrays import Floats
from edrcore.methods.solver.subspaces import projection_name
from edrcore.present.figures.chart import axis, bars, chart, named_rows
from edrcore.present.figures.style import MODEL, SERIES
from edrcore.results import Fitted

MAX_COLUMNS = 10
MAX_BARS = 3  # directions side by side; more are shown as a grid of colours


def loadings_figure(fitted: Fitted) -> go.Figure:
    components = fitted.estimator.components_
    shown = np.argsort(-np.linalg.norm(components, axis=0), kind="stable")[:MAX_COLUMNS]
    columns = fitted.estimator.encoded_names_[shown]
    directions, rows = [f"Direction {k + 1}" for k in range(len(components))], named_rows(columns)
    if len(components) > MAX_BARS:
        cells = {"type": "heatmap", "x": directions, "y": rows["tickvals"], "z": components[:, shown].T}
        colours = {"name": "Loading", "colorscale": "PuOr", "zmin": -1, "zmax": 1, "colorbar_title": "Loading"}
        return chart("loadings", [cells | colours], "Direction", rows)
    traces = [bars(name, components[at, shown], columns, SERIES[at]) for at, name in enumerate(directions)]
    return chart("loadings", traces, axis("Loadings", range=[-1.05, 1.05], zeroline=True), rows)


def loadings_caption(fitted: Fitted) -> str:
    n_columns = fitted.estimator.components_.shape[1]
    text = "How much of each standardised column goes into the projection. The weights ignore a column at 0."
    return text if n_columns <= MAX_COLUMNS else f"{text} These are the largest {MAX_COLUMNS} of {n_columns:,}."


def columns_in(projection: Floats, fitted: Fitted) -> str:
    return projection_name(projection, fitted.estimator.encoded_names_)


def importances_figure(importances: pd.Series) -> go.Figure:
    shown = importances.nlargest(MAX_COLUMNS)
    x = axis("Share of what the predictions rely on", tickformat=".0%")
    return chart("importances", [bars("Share", shown, shown.index, MODEL)], x, named_rows(shown.index))
