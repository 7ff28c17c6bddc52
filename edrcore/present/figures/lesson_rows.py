"""The picture that all lessons share: y against one axis, each training row as large as its weight."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from edrcore.present.figures.chart import (
    BELOW,
    Spec,
    axis,
    chart,
    dots,
    grid,
    line,
    padded,
    rows_to_predict,
    weighted_rows,
)
from edrcore.present.figures.style import MODEL
from edrcore.teaching.lessons.view import Side, View

UNIT_SIZE = 6  # pixels across at weight 1; area follows weight between the two limits
SIZE_LIMITS = (2.5, 60)
# On a phone, this height leaves room for the control and the reading, and a finger scrolls the page.
LESSON: Spec = {"height": 310, "legend": BELOW | {"font_size": 13}, "dragmode": False}


def row_traces(view: View) -> list[Spec]:
    """The test rows, and over them the training rows."""
    # Single precision halves what is sent to each browser.
    x, y, weights = np.array([view.train_x, view.train_y, view.weights], np.float32)
    train = weighted_rows(
        x, y, weights, np.clip(UNIT_SIZE * np.sqrt(weights), *SIZE_LIMITS), "Training (size = weight)"
    )
    return [rows_to_predict(*np.array([view.test_x, view.test_y], np.float32)), train | {"legendrank": 1}]


def model_trace(view: View, name: str = "Model", colour: str = MODEL, dash: str = "solid") -> Spec:
    """A line when the model is one on this axis, and otherwise its prediction for each test row."""
    if view.line is None:
        return dots("Predictions", view.test_x, view.predictions, colour, 5, "x-thin")
    ends = padded(view.train_x, view.test_x)
    return line(name, ends, np.polyval(view.line, ends), colour, dash=dash, hoverinfo="skip")


def rows_figure(view: View) -> go.Figure:
    y = axis("y", range=padded(view.train_y, view.test_y))
    return chart("weighted-rows", [*row_traces(view), model_trace(view)], view.axis, y, **LESSON)


def panels_figure(name: str, panels: Sequence[Side], colours: Sequence[str] = (MODEL, MODEL)) -> go.Figure:
    """Two views side by side on one y scale, each under its title, its test error and its note."""
    views = [panel.view for panel in panels]
    cells = [[*row_traces(view), model_trace(view, colour=each)] for view, each in zip(views, colours, strict=True)]
    titles = [f"<b>{panel.title}</b><br>test error {panel.view.error:.2f}<br>{panel.note}" for panel in panels]
    y = axis("y", range=padded(*(each for view in views for each in (view.train_y, view.test_y, view.predictions))))
    return grid(name, [cells], [view.axis for view in views], [y], titles=titles, **LESSON)
