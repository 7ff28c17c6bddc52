"""Lessons 1 and 2: what weights do to a line, and what more features do to the weights."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from edrcore.figures.lesson_rows import finish_lesson, model_trace, padded, row_traces
from edrcore.figures.style import METHOD_COLOURS, MODEL, NEUTRAL, TRAIN, TRAIN_SYMBOL
from edrcore.lessons.high_dimensions import Width
from edrcore.lessons.view import N_ROWS
from edrcore.lessons.why_weight import MAX_CENTRE, Shift

X_RANGE = (-MAX_CENTRE - 1.2, MAX_CENTRE + 1.2)  # fixed, so that the test rows move and the axis does not


def shift_figure(shift: Shift) -> go.Figure:
    baseline = model_trace(shift.unweighted, "Unweighted line", NEUTRAL, "dash")
    figure = go.Figure([*row_traces(shift.weighted), baseline, model_trace(shift.weighted, "Weighted line")])
    figure.update_xaxes(range=X_RANGE).update_yaxes(range=(-2, 2))
    return finish_lesson(figure, x="x", y="y")


def ratio_figure(shift: Shift) -> go.Figure:
    view, grid = shift.weighted, np.linspace(*X_RANGE, 200)
    figure = go.Figure()
    figure.add_scatter(
        x=view.train_x,
        y=view.weights,
        name="Estimated weight",
        mode="markers",
        marker={"color": TRAIN, "symbol": TRAIN_SYMBOL, "size": 6, "opacity": 0.7},
        hovertemplate="%{y:.2f}",
    )
    figure.add_scatter(
        x=grid,
        y=shift.exact_ratio(grid),
        name="Ideal weight",
        mode="lines",
        line={"color": NEUTRAL, "width": 2},
        hovertemplate="%{y:.2f}",
    )
    figure.update_xaxes(range=X_RANGE).update_yaxes(range=padded(np.zeros(1), 1.4 * view.weights))
    return finish_lesson(figure, x="x", y="Weight (1 = no weighting)")


def collapse_figure(widths: Sequence[Width], chosen: int) -> go.Figure:
    """Effective rows against the number of irrelevant features, with the count `chosen` marked."""
    counts = [width.n_irrelevant for width in widths]
    curves = [
        ("One direction", [width.projected.effective_rows for width in widths], MODEL, "solid"),
        ("All features", [width.all_features.effective_rows for width in widths], METHOD_COLOURS["ulsif"], "solid"),
        ("All, ideal weights", [width.exact_rows for width in widths], NEUTRAL, "dot"),
    ]
    figure = go.Figure()
    for name, effective, colour, dash in curves:
        figure.add_scatter(
            x=[str(count) for count in counts],
            y=effective,
            name=name,
            mode="lines+markers",
            line={"color": colour, "dash": dash, "width": 2.5},
            marker={"size": [13 if count == chosen else 5 for count in counts], "opacity": 1, "line_width": 0},
            hovertemplate="%{y:.0f} rows",
        )
    position = counts.index(chosen)
    figure.add_vrect(position - 0.3, position + 0.3, fillcolor=NEUTRAL, opacity=0.15, line_width=0)
    figure.update_xaxes(type="category")
    figure.update_yaxes(type="log", range=np.log10([0.75, 1.1 * N_ROWS]), tickvals=[1, 3, 10, 30, 100, N_ROWS])
    return finish_lesson(figure, x="Irrelevant features", y=f"Effective rows, of {N_ROWS}")
