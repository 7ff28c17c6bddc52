"""Which columns make up each direction of the projection."""

import numpy as np
import plotly.graph_objects as go

from edrcore.analysis import Analysis
from edrcore.figures.style import SERIES, finish, literal, name_rows, short

MAX_COLUMNS = 15
MAX_BARS = 3  # directions side by side; more are shown as a grid of colours


def loadings_figure(analysis: Analysis) -> go.Figure:
    components = analysis.estimator.components_
    shown = np.argsort(-np.linalg.norm(components, axis=0), kind="stable")[:MAX_COLUMNS]
    columns = analysis.estimator.encoded_names_[shown]
    names = [literal(name) for name in columns]
    directions = [f"Direction {k + 1}" for k in range(len(components))]
    figure = go.Figure()
    if len(components) <= MAX_BARS:
        for direction, loadings, colour in zip(directions, components[:, shown], SERIES, strict=False):
            figure.add_bar(
                x=loadings, y=names, orientation="h", name=direction, marker_color=colour, hovertemplate="%{x:.3f}"
            )
        figure.update_xaxes(range=[-1.05, 1.05], title_text="Loading", zeroline=True)
    else:
        colours = {"colorscale": "PuOr", "zmin": -1, "zmax": 1, "colorbar": {"title": "Loading"}}
        figure.add_heatmap(
            z=components[:, shown].T, x=directions, y=names, hovertemplate="%{z:.3f}", name="", **colours
        )
    name_rows(figure, names, [short(name) for name in columns])
    return finish(figure, height=max(300, 100 + 20 * len(shown)))


def loadings_caption(analysis: Analysis) -> str:
    n_columns = analysis.estimator.components_.shape[1]
    text = "How much of each standardised column goes into the projection. The weights ignore a column at 0."
    return text if n_columns <= MAX_COLUMNS else f"{text} These are the largest {MAX_COLUMNS} of {n_columns:,}."
