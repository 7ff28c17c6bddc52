"""Lessons 5 and 6: what test labels reveal, and how many it takes."""

import numpy as np
import plotly.graph_objects as go

from edrcore.arrays import Ints
from edrcore.present.figures.lesson_rows import DASH, LEGEND, Spec, axis, lesson_figure, model_trace, padded, row_traces
from edrcore.present.figures.style import METHOD_COLOURS, MODEL, NEUTRAL, TEST, TEST_SYMBOL, TRAIN
from edrcore.teaching.lessons.label_worth import MAX_LABELS, Ranges
from edrcore.teaching.lessons.mix_or_rule import Remedies

HEIGHT = 340  # these lessons have one figure and one control, which leaves more room


def remedies_figure(found: Remedies) -> go.Figure:
    """A test row is hollow if its y is hidden from every fit. The lines and their errors are named on top."""
    view = found.weighted
    hidden, train = row_traces(view)
    hidden |= {"name": "Test, hidden", "marker": hidden["marker"] | {"symbol": f"{TEST_SYMBOL}-open", "opacity": 0.9}}
    solid = {"color": TEST, "symbol": TEST_SYMBOL, "size": 8}
    labelled = hidden | {"x": found.labelled_x, "y": found.labelled_y, "name": "Test, labelled", "marker": solid}
    lines = [
        model_trace(each, f"{name}: error <b>{each.error:.2f}</b>", colour, dash) | {"legend": "legend2"}
        for each, name, colour, dash in (
            (found.unweighted, "No weights", NEUTRAL, DASH),
            (found.weighted, "Weights", MODEL, "solid"),
            (found.corrected, "Weights and labels", METHOD_COLOURS["ulsif"], "dot"),
        )
    ]
    y = axis(found.target, range=padded(view.train_y, view.test_y, found.labelled_y))
    above = LEGEND | {"y": 1, "yanchor": "top"}
    return lesson_figure(
        [train, hidden, labelled, *lines], height=HEIGHT, legend2=above, xaxis=axis(view.axis), yaxis=y
    )


def ranges_figure(ranges: Ranges, n_labels: int) -> go.Figure:
    """The ranges so far, the present one in bold. The axes are those of the last, so that nothing jumps."""
    counts = np.arange(n_labels + 1)
    early = counts < ranges.first_move
    real = {"x": [-1, MAX_LABELS + 1], "y": [ranges.real] * 2, "line": {"color": NEUTRAL, "width": 3, "dash": DASH}}
    now = {"x": [n_labels] * 2, "y": [ranges.low[n_labels], ranges.high[n_labels]], "showlegend": False}
    traces: list[Spec] = [
        _band(ranges, counts[early], "Range from training rows", TRAIN),
        _band(ranges, counts[~early], "Range from labels", TEST),
        real | {"name": "Real error", "mode": "lines"},
        now | {"name": "Range", "mode": "lines", "line": {"color": TRAIN if early[-1] else TEST, "width": 6}},
    ]
    y = axis("Test error", range=padded(ranges.low, ranges.high, np.array([ranges.real])), hoverformat=".2f")
    return lesson_figure(traces, height=HEIGHT, xaxis=axis("Labels", range=(-1, MAX_LABELS + 1)), yaxis=y)


def _band(ranges: Ranges, counts: Ints, name: str, colour: str) -> Spec:
    edges = (counts[:, None] + [-0.5, 0.5]).ravel()
    low, high = (np.repeat(ends[counts], 2) for ends in (ranges.low, ranges.high))
    outline = {"x": np.r_[edges, edges[::-1]], "y": np.r_[low, high[::-1]], "fill": "toself", "fillcolor": colour}
    return outline | {"name": name, "mode": "none", "opacity": 0.4, "hoverinfo": "skip"}
