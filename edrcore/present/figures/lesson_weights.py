"""Lessons 1 and 2: what weights do to a line, and what more features do to the weights."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from edrcore.present.figures.chart import DASH, axis, band, chart, dots, line, marked_line, padded, training_rows
from edrcore.present.figures.lesson_rows import LESSON, model_trace, row_traces
from edrcore.present.figures.style import AMBER, MODEL, NEUTRAL
from edrcore.teaching.lessons.high_dimensions import ROWS_ALONG_X2, Width
from edrcore.teaching.lessons.view import N_ROWS
from edrcore.teaching.lessons.why_weight import MAX_CENTRE, Dragged

X_RANGE = (-MAX_CENTRE - 1.2, MAX_CENTRE + 1.2)  # fixed, so that the test rows move and the axis does not


def shift_figure(shift: Dragged) -> go.Figure:
    baseline = model_trace(shift.unweighted, "Unweighted line", NEUTRAL, DASH)
    test, train = row_traces(shift.weighted)
    # The heavy training rows lie exactly where the test rows are, and would hide them.
    traces = [train, test, baseline, model_trace(shift.weighted, "Weighted line")]
    return chart("weighted-line", traces, axis("x", range=X_RANGE), axis("y", range=(-2, 2)), **LESSON)


def ratio_figure(shift: Dragged) -> go.Figure:
    view, x = shift.weighted, np.linspace(*X_RANGE, 200)
    estimated = training_rows(view.train_x, view.weights, "Estimated weight")
    traces = [estimated, line("Ideal weight", x, shift.exact_ratio(x), NEUTRAL, 2)]
    y = axis("Weight (1 = no weighting)", range=padded(0, 1.4 * view.weights))
    return chart("estimated-and-ideal-weights", traces, axis("x", range=X_RANGE), y, **LESSON)


def collapse_figure(widths: Sequence[Width], chosen: int) -> go.Figure:
    """What ideal weights leave of the rows as irrelevant features are added, with the count `chosen` marked."""
    counts = [str(width.n_irrelevant) for width in widths]
    sizes, at = [13 if count == str(chosen) else 5 for count in counts], counts.index(str(chosen))
    traces = [
        marked_line("One direction", counts, [ROWS_ALONG_X2] * len(widths), MODEL, sizes),
        marked_line("All features", counts, [max(width.theory_rows, 1) for width in widths], AMBER, sizes),
        dots("All, in this draw", counts, [width.drawn_rows for width in widths], AMBER, 8, "circle-open"),
    ]
    ticks = {"tickvals": [1, 3, 10, 30, 100], "ticktext": ["≤ 1", "3", "10", "30", "100"]}
    y = axis("Rows that ideal weights leave", type="log", range=np.log10([0.75, N_ROWS]), **ticks)
    x = axis("Irrelevant features", type="category")
    return chart("effective-rows", traces, x, y, shapes=[band(at - 0.3, at + 0.3)], **LESSON)
