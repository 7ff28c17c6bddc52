"""Lessons 1 and 2: what weights do to a line, and what more features do to the weights."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from edrcore.present.figures.lesson_rows import DASH, Spec, axis, lesson_figure, model_trace, padded, row_traces
from edrcore.present.figures.style import METHOD_COLOURS, MODEL, NEUTRAL, TRAIN, TRAIN_SYMBOL
from edrcore.teaching.lessons.high_dimensions import ROWS_ALONG_X2, Width
from edrcore.teaching.lessons.view import N_ROWS
from edrcore.teaching.lessons.why_weight import MAX_CENTRE, Shift

X_RANGE = (-MAX_CENTRE - 1.2, MAX_CENTRE + 1.2)  # fixed, so that the test rows move and the axis does not


def shift_figure(shift: Shift) -> go.Figure:
    baseline = model_trace(shift.unweighted, "Unweighted line", NEUTRAL, DASH)
    test, train = row_traces(shift.weighted)
    # The heavy training rows lie exactly where the test rows are, and would hide them.
    traces = [train, test, baseline, model_trace(shift.weighted, "Weighted line")]
    return lesson_figure(traces, xaxis=axis("x", range=X_RANGE), yaxis=axis("y", range=(-2, 2)))


def ratio_figure(shift: Shift) -> go.Figure:
    view, grid = shift.weighted, np.linspace(*X_RANGE, 200)
    marker = {"color": TRAIN, "symbol": TRAIN_SYMBOL, "size": 6, "opacity": 0.7}
    line = {"color": NEUTRAL, "width": 2}
    traces = [
        {"x": view.train_x, "y": view.weights, "name": "Estimated weight", "mode": "markers", "marker": marker},
        {"x": grid, "y": shift.exact_ratio(grid), "name": "Ideal weight", "mode": "lines", "line": line},
    ]
    y = axis("Weight (1 = no weighting)", range=padded(np.zeros(1), 1.4 * view.weights), hoverformat=".2f")
    return lesson_figure(traces, xaxis=axis("x", range=X_RANGE, hoverformat=".2f"), yaxis=y)


def collapse_figure(widths: Sequence[Width], chosen: int) -> go.Figure:
    """What ideal weights leave of the rows as irrelevant features are added, with the count `chosen` marked."""
    counts = [width.n_irrelevant for width in widths]
    shared = {"x": [str(count) for count in counts], "hovertemplate": "%{y:.0f} rows"}
    marker = {"size": [13 if count == chosen else 5 for count in counts], "opacity": 1, "line": {"width": 0}}
    traces: list[Spec] = [
        {"y": effective, "name": name, "mode": "lines+markers", "line": {"color": colour, "width": 3}, "marker": marker}
        for name, effective, colour in (
            ("One direction", [ROWS_ALONG_X2] * len(widths), MODEL),
            ("All features", [max(width.theory_rows, 1) for width in widths], METHOD_COLOURS["ulsif"]),
        )
    ]
    ring = {"color": METHOD_COLOURS["ulsif"], "symbol": "circle-open", "size": 8, "line": {"width": 1.5}}
    drawn = {"y": [width.drawn_rows for width in widths], "name": "All, in this draw", "mode": "markers"}
    at = counts.index(chosen)
    band = {"type": "rect", "x0": at - 0.3, "x1": at + 0.3, "y0": 0, "y1": 1, "yref": "paper"}
    ticks = {"tickvals": [1, 3, 10, 30, 100], "ticktext": ["≤ 1", "3", "10", "30", "100"]}
    return lesson_figure(
        [shared | trace for trace in (*traces, drawn | {"marker": ring})],
        shapes=[band | {"fillcolor": NEUTRAL, "opacity": 0.15, "line": {"width": 0}}],
        xaxis=axis("Irrelevant features", type="category"),
        yaxis=axis("Rows that ideal weights leave", type="log", range=np.log10([0.75, N_ROWS]), **ticks),
    )
