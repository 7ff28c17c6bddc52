"""The picture that all lessons share: y against one axis, each training row as large as its weight.

A class redraws these figures at every move of a slider. Each is therefore described in plain dictionaries and built in
one call, which takes a seventh of the time that Plotly's `update_` methods and `make_subplots` take.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from edrcore.arrays import Floats
from edrcore.present.figures.style import MODEL, TEST, TEST_SYMBOL, TRAIN, TRAIN_SYMBOL, finish
from edrcore.teaching.lessons.view import Panel, View

Spec = dict[str, Any]  # a trace, an axis or a layout, as Plotly names its parts

HEIGHT = 310  # leaves room for the control and the reading on a phone's screen
UNIT_SIZE = 6  # pixels across at weight 1; area follows weight between the two limits
SIZE_LIMITS = (2.5, 60)
GAP = 0.05  # between panels, as a share of the figure's width
LEGEND: Spec = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom", "font": {"size": 13}}
# Grouped entries wrap like words. Ungrouped ones each take the width of the longest.
LEGEND |= {"itemsizing": "constant", "traceorder": "grouped", "tracegroupgap": 0}
DASH = "7px,4px"  # Plotly's own is so long that a legend shows only one
_FONT = finish(go.Figure()).layout.font.to_plotly_json()


def lesson_figure(traces: Sequence[Spec], *, top: int = 16, height: int = HEIGHT, **layout: Any) -> go.Figure:
    """The legend goes below, where it can wrap on a phone. Dragging is off, so that a finger scrolls the page."""
    margin = {"l": 10, "r": 10, "t": top, "b": 10}
    return go.Figure(
        [{"type": "scatter", "legendgroup": trace.get("name"), **trace} for trace in traces],
        {"height": height, "margin": margin, "font": _FONT, "legend": LEGEND, "dragmode": False, **layout},
    )


def axis(title: str | None, **options: Any) -> Spec:
    return {"title": {"text": title, "standoff": 10}, "automargin": True, "zeroline": False, **options}


def row_traces(view: View) -> list[Spec]:
    """The test rows, and over them the training rows."""
    test = {
        "x": _short(view.test_x),
        "y": _short(view.test_y),
        "name": "Test",
        "legendrank": 2,
        "mode": "markers",
        "marker": {"color": TEST, "symbol": TEST_SYMBOL, "size": 6, "opacity": 0.6},
        "hovertemplate": "y = %{y:.2f}",
    }
    sizes = _short(np.clip(UNIT_SIZE * np.sqrt(view.weights), *SIZE_LIMITS))
    train = {
        "x": _short(view.train_x),
        "y": _short(view.train_y),
        "name": "Training (size = weight)",
        "legendrank": 1,
        "mode": "markers",
        "marker": {"color": TRAIN, "symbol": TRAIN_SYMBOL, "size": sizes, "opacity": 0.7, "line": {"width": 0}},
        "customdata": _short(view.weights),
        "hovertemplate": "weight %{customdata:.2f}<extra></extra>",
    }
    return [test, train]


def model_trace(view: View, name: str = "Model", colour: str = MODEL, dash: str = "solid") -> Spec:
    """A line when the model is one on this axis, and otherwise its prediction for each test row."""
    if (line := view.line) is None:
        marker = {"color": colour, "symbol": "x-thin", "size": 5, "line": {"color": colour, "width": 1.5}}
        points = {"x": _short(view.test_x), "y": _short(view.predictions)}
        return points | {"name": "Predictions", "mode": "markers", "marker": marker, "hovertemplate": "%{y:.2f}"}
    ends = np.array(padded(view.train_x, view.test_x))
    style = {"color": colour, "width": 3, "dash": dash}
    return {"x": ends, "y": line[0] * ends + line[1], "name": name, "mode": "lines", "line": style, "hoverinfo": "skip"}


def rows_figure(view: View) -> go.Figure:
    y = axis("y", range=padded(view.train_y, view.test_y))
    return lesson_figure([*row_traces(view), model_trace(view)], xaxis=axis(view.axis), yaxis=y)


def panels_figure(panels: Sequence[Panel], colours: Sequence[str] = (MODEL, MODEL)) -> go.Figure:
    """Two views side by side on one y scale, each under its title, its test error and its note."""
    traces, titles, named = [], [], set()
    axes: Spec = {}
    domains = [(0, (1 - GAP) / 2), ((1 + GAP) / 2, 1)]
    for number, panel, colour, domain in zip(("", "2"), panels, colours, domains, strict=True):
        view = panel.view
        for trace in (*row_traces(view), model_trace(view, colour=colour)):
            traces.append(trace | {"xaxis": f"x{number}", "showlegend": trace["name"] not in named})
            named.add(trace["name"])
        axes[f"xaxis{number}"] = axis(view.axis, domain=domain, anchor="y")
        text = f"<b>{panel.title}</b><br>test error {view.error:.2f}<br>{panel.note}"
        place = {"x": np.mean(domain), "y": 1, "xref": "paper", "yref": "paper", "xanchor": "center"}
        titles.append(place | {"text": text, "yanchor": "bottom", "showarrow": False, "font": {"size": 13}})
    heights = [each for panel in panels for each in (panel.view.train_y, panel.view.test_y, panel.view.predictions)]
    return lesson_figure(traces, top=56, annotations=titles, yaxis=axis("y", range=padded(*heights)), **axes)


def padded(*arrays: Floats) -> tuple[float, float]:
    """An axis range that holds every value."""
    values = np.concatenate(arrays)
    margin = 0.06 * np.ptp(values)
    return float(values.min() - margin), float(values.max() + margin)


def _short(values: Floats) -> np.ndarray:
    # Halves what is sent to each browser.
    return values.astype(np.float32)
