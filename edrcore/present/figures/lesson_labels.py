"""Lessons 5 and 6: what test labels reveal, and how many it takes."""

import numpy as np
import plotly.graph_objects as go

from edrcore.arrays import Ints
from edrcore.present.figures.chart import DASH, ON_TOP, Spec, axis, chart, dots, line, padded, rows_to_predict
from edrcore.present.figures.lesson_rows import LESSON, model_trace, row_traces
from edrcore.present.figures.style import AMBER, MODEL, NEUTRAL, TEST, TEST_SYMBOL, TRAIN
from edrcore.teaching.lessons.label_worth import MAX_LABELS, Ranges
from edrcore.teaching.lessons.mix_or_rule import Remedies

TALL: Spec = LESSON | {"height": 340}  # these lessons have one figure and one control, which leaves more room


def remedies_figure(found: Remedies) -> go.Figure:
    """A test row is hollow if its y is hidden from every fit. The lines and their errors are named on top."""
    view = found.weighted
    hidden = rows_to_predict(view.test_x, view.test_y, "Test, hidden", hollow=True)
    labelled = dots("Test, labelled", found.labelled_x, found.labelled_y, TEST, 8, TEST_SYMBOL)
    lines = [
        model_trace(each, f"{name}: error <b>{each.error:.2f}</b>", colour, dash) | {"legend": "legend2"}
        for each, name, colour, dash in (
            (found.unweighted, "No weights", NEUTRAL, DASH),
            (found.weighted, "Weights", MODEL, "solid"),
            (found.corrected, "Weights and labels", AMBER, "dot"),
        )
    ]
    traces, above = [row_traces(view)[1], hidden, labelled, *lines], TALL["legend"] | ON_TOP
    y = axis(found.target, range=padded(view.train_y, view.test_y, found.labelled_y))
    return chart("mix-or-rule", traces, view.axis, y, legend2=above, **TALL)


def ranges_figure(ranges: Ranges, n_labels: int) -> go.Figure:
    """The ranges so far, the present one in bold. The axes are those of the last, so that nothing jumps."""
    counts, ends = np.arange(n_labels + 1), (-1, MAX_LABELS + 1)
    early, now = counts < ranges.first_move, [ranges.low[n_labels], ranges.high[n_labels]]
    traces = [
        _ranges(ranges, counts[early], "Range from training rows", TRAIN),
        _ranges(ranges, counts[~early], "Range from labels", TEST),
        line("Real error", ends, [ranges.real] * 2, NEUTRAL, dash=DASH),
        line("Range", [n_labels] * 2, now, TRAIN if early[-1] else TEST, 6, showlegend=False),
    ]
    y = axis("Test error", range=padded(ranges.low, ranges.high, ranges.real))
    return chart("range-by-labels", traces, axis("Labels", range=ends), y, **TALL)


def _ranges(ranges: Ranges, counts: Ints, name: str, colour: str) -> Spec:
    spans = {"x": counts, "base": ranges.low[counts], "y": (ranges.high - ranges.low)[counts]}
    marker = {"color": colour, "opacity": 0.4, "line_width": 0}
    return {"type": "bar", "name": name, "marker": marker, "offset": -0.5, "width": 1, **spans}
