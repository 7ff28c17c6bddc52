"""Lessons 5 and 6: what test labels reveal, and how many it takes."""

import plotly.graph_objects as go

from edrcore.present.figures.lesson_rows import DASH, LEGEND, axis, lesson_figure, model_trace, padded, row_traces
from edrcore.present.figures.style import METHOD_COLOURS, MODEL, NEUTRAL, TEST, TEST_SYMBOL
from edrcore.teaching.lessons.mix_or_rule import Remedies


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
    return lesson_figure([train, hidden, labelled, *lines], height=340, legend2=above, xaxis=axis(view.axis), yaxis=y)
