"""The picture that all lessons share: y against one axis, each training row as large as its weight."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from edrcore.arrays import Floats
from edrcore.figures.style import MODEL, TEST, TEST_SYMBOL, TRAIN, TRAIN_SYMBOL, finish
from edrcore.lessons.view import View, rows

HEIGHT = 340
UNIT_SIZE = 6  # pixels across at weight 1; area follows weight between the two limits
SIZE_LIMITS = (2.5, 60)


def row_traces(view: View) -> tuple[go.Scatter, go.Scatter]:
    """The test rows, and over them the training rows."""
    test = go.Scatter(
        x=_short(view.test_x),
        y=_short(view.test_y),
        name="Test",
        legendrank=2,
        mode="markers",
        marker={"color": TEST, "symbol": TEST_SYMBOL, "size": 6, "opacity": 0.6},
        hovertemplate="y = %{y:.2f}",
    )
    train = go.Scatter(
        x=_short(view.train_x),
        y=_short(view.train_y),
        name="Training (size = weight)",
        legendrank=1,
        mode="markers",
        marker={
            "color": TRAIN,
            "symbol": TRAIN_SYMBOL,
            "size": _short(np.clip(UNIT_SIZE * np.sqrt(view.weights), *SIZE_LIMITS)),
            "opacity": 0.7,
            "line": {"width": 0},
        },
        customdata=_short(view.weights),
        hovertemplate="weight %{customdata:.2f}<extra></extra>",
    )
    return test, train


def model_trace(view: View, name: str = "Model", colour: str = MODEL, dash: str = "solid") -> go.Scatter:
    """A line when the model is one on this axis, and otherwise its prediction for each test row."""
    if (line := view.line) is None:
        marker = {"color": colour, "symbol": "x-thin", "size": 5, "line": {"color": colour, "width": 1.5}}
        x, y = _short(view.test_x), _short(view.predictions)
        return go.Scatter(x=x, y=y, name="Predictions", mode="markers", marker=marker, hovertemplate="%{y:.2f}")
    ends = np.array(padded(view.train_x, view.test_x))
    style = {"color": colour, "width": 3, "dash": dash}
    return go.Scatter(x=ends, y=line[0] * ends + line[1], name=name, mode="lines", line=style, hoverinfo="skip")


def rows_figure(view: View) -> go.Figure:
    figure = go.Figure([*row_traces(view), model_trace(view)])
    figure.update_yaxes(range=padded(view.train_y, view.test_y))
    return finish_lesson(figure, x=view.axis, y="y")


def panels_figure(panels: Sequence[tuple[str, View]]) -> go.Figure:
    """Views side by side on one y scale, each with its test error and effective rows."""
    views = [view for _, view in panels]
    titles = [
        f"<b>{title}</b><br>test error {view.error:.2f}<br>counts as {rows(view.effective_rows)}"
        for title, view in panels
    ]
    figure = make_subplots(1, len(panels), shared_yaxes=True, horizontal_spacing=0.05, subplot_titles=titles)
    named = set()
    for column, view in enumerate(views, 1):
        for trace in (*row_traces(view), model_trace(view)):
            figure.add_trace(trace.update(showlegend=trace.name not in named), 1, column)
            named.add(trace.name)
        figure.update_xaxes(title_text=view.axis, col=column)
    heights = [values for view in views for values in (view.train_y, view.test_y, view.predictions)]
    figure.update_yaxes(range=padded(*heights))
    figure.update_yaxes(title_text="y", col=1)
    figure.update_annotations(font_size=13)
    return finish_lesson(figure).update_layout(margin_t=56)


def finish_lesson(figure: go.Figure, *, x: str | None = None, y: str | None = None, height: int = HEIGHT) -> go.Figure:
    """The legend goes below, where it can wrap on a phone. Dragging is off, so that a finger scrolls the page."""
    finish(figure, x=x, y=y, height=height)
    legend = {"y": 0, "yref": "container", "yanchor": "bottom", "itemsizing": "constant", "font_size": 13}
    # Grouped entries wrap like words. Ungrouped ones each take the width of the longest.
    figure.for_each_trace(lambda trace: trace.update(legendgroup=trace.name))
    figure.update_layout(legend_traceorder="grouped", legend_tracegroupgap=0)
    figure.update_layout(legend=legend, dragmode=False, margin_t=16)
    return figure.update_xaxes(title_standoff=6, zeroline=False).update_yaxes(zeroline=False)


def padded(*arrays: Floats) -> tuple[float, float]:
    """An axis range that holds every value."""
    values = np.concatenate(arrays)
    margin = 0.06 * np.ptp(values)
    return float(values.min() - margin), float(values.max() + margin)


def _short(values: Floats) -> np.ndarray:
    # Halves what an animation sends to each browser.
    return values.astype(np.float32)
