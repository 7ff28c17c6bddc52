"""Which columns make up each direction of the projection, and which ones a model relies on."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.arrays import Floats
from edrcore.present.figures.style import MODEL, SERIES, finish, literal, name_rows, short
from edrcore.results import Fitted

MAX_COLUMNS = 10
HEIGHT = 320
MAX_BARS = 3  # directions side by side; more are shown as a grid of colours


def loadings_figure(fitted: Fitted) -> go.Figure:
    components = fitted.estimator.components_
    shown = np.argsort(-np.linalg.norm(components, axis=0), kind="stable")[:MAX_COLUMNS]
    columns = fitted.estimator.encoded_names_[shown]
    names = [literal(name) for name in columns]
    directions = [f"Direction {k + 1}" for k in range(len(components))]
    figure = go.Figure()
    if len(components) <= MAX_BARS:
        for direction, loadings, colour in zip(directions, components[:, shown], SERIES, strict=False):
            figure.add_bar(
                x=loadings, y=names, orientation="h", name=direction, marker_color=colour, hovertemplate="%{x:.3f}"
            )
        figure.update_xaxes(range=[-1.05, 1.05], title_text="Loadings", zeroline=True)
    else:
        colours = {"colorscale": "PuOr", "zmin": -1, "zmax": 1, "colorbar": {"title": "Loading"}}
        figure.add_heatmap(
            z=components[:, shown].T, x=directions, y=names, hovertemplate="%{z:.3f}", name="", **colours
        )
    name_rows(figure, names, [short(name) for name in columns])
    return finish(figure, height=HEIGHT)


def loadings_caption(fitted: Fitted) -> str:
    n_columns = fitted.estimator.components_.shape[1]
    text = "How much of each standardised column goes into the projection. The weights ignore a column at 0."
    return text if n_columns <= MAX_COLUMNS else f"{text} These are the largest {MAX_COLUMNS} of {n_columns:,}."


def columns_in(projection: Floats, fitted: Fitted) -> str:
    """A projection (D, K) in a few words, such as "mostly age". It is the user's text."""
    shares, k = (projection**2).sum(axis=1) / projection.shape[1], projection.shape[1]
    largest = np.argsort(-shares, kind="stable")[:k]
    names, share = fitted.estimator.encoded_names_[np.sort(largest[:3])], shares[largest].sum()
    how = "" if share > 0.98 else "mostly " if share > 0.5 else "a mix led by "
    return f"{how}{' + '.join(names)}{' + others' * (k > 3)}"


def importances_figure(importances: pd.Series) -> go.Figure:
    shown = importances.nlargest(MAX_COLUMNS)
    names = [literal(name) for name in shown.index]
    bars = go.Bar(x=shown, y=names, orientation="h", name="", marker_color=MODEL, hovertemplate="%{x:.1%}")
    figure = go.Figure(bars).update_xaxes(tickformat=".0%")
    name_rows(figure, names, [short(name) for name in shown.index])
    return finish(figure, x="Share of what the predictions rely on", height=HEIGHT)
