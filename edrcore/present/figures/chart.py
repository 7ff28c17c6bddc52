"""The parts that every figure is made of, and the one layout.

Parts are plain dictionaries, under Plotly's names, and a figure is built from them in one call. That takes a fraction
of the time of Plotly's `update_` methods and `make_subplots`, and a class redraws at every move of a slider.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from edrcore.arrays import Floats
from edrcore.present.figures.style import NEUTRAL, TEST, TEST_SYMBOL, TRAIN, TRAIN_SYMBOL, literal, short

Spec = dict[str, Any]  # a trace, an axis or a shape

DASH = "7px,4px"  # Plotly's own is so long that a legend shows only one
# Grouped entries wrap like words. Ungrouped ones each take the width of the longest.
LEGEND: Spec = {"orientation": "h", "x": 0, "itemsizing": "constant", "traceorder": "grouped", "tracegroupgap": 0}
BELOW = LEGEND | {"y": 0, "yref": "container", "yanchor": "bottom"}
ON_TOP = LEGEND | {"y": 1, "yref": "container", "yanchor": "top"}


def line(name: str, x: Any, y: Any, colour: str, width: float = 3, dash: str = "solid", **more: Any) -> Spec:
    look = {"color": colour, "width": width, "dash": dash}
    return {"name": name, "x": x, "y": y, "mode": "lines", "line": look} | more


def marked_line(name: str, x: Any, y: Any, colour: str, size: Any = 7, symbol: str = "circle", **more: Any) -> Spec:
    """A line with a marker at each point."""
    return line(name, x, y, colour, **more) | dots(name, x, y, colour, size, symbol) | {"mode": "lines+markers"}


def dots(name: str, x: Any, y: Any, colour: Any, size: Any = 9, symbol: str = "circle", **more: Any) -> Spec:
    outline = {"color": colour, "width": 0 if "-" not in symbol else 1 + np.max(size) // 8}  # as in "circle-open"
    marker = {"color": colour, "size": size, "symbol": symbol, "opacity": more.pop("opacity", 1), "line": outline}
    return {"name": name, "x": x, "y": y, "mode": "markers", "marker": marker} | more


def training_rows(x: Any, y: Any, name: str = "Training", size: Any = 6, **more: Any) -> Spec:
    return dots(name, x, y, TRAIN, size, TRAIN_SYMBOL, opacity=0.65 if len(x) < 500 else 0.35, **more)


def weighted_rows(x: Floats, y: Floats, weights: Floats, size: Floats, name: str = "Training") -> Spec:
    return training_rows(x, y, name, size, customdata=weights, hovertemplate="weight %{customdata:.2f}")


def rows_to_predict(x: Any, y: Any, name: str = "Test", hollow: bool = False, **more: Any) -> Spec:
    return dots(name, x, y, TEST, 6, TEST_SYMBOL + "-open" * hollow, opacity=0.7 if len(x) < 500 else 0.4, **more)


def bars(name: str, values: Any, rows: Iterable[object], colour: Any, **more: Any) -> Spec:
    """Horizontal, on an axis of `named_rows`."""
    y = [literal(row) for row in rows]
    return {"type": "bar", "orientation": "h", "name": name, "x": values, "y": y, "marker_color": colour} | more


def boxes(name: str, colour: str, **values: Any) -> Spec:
    marker = {"color": colour, "size": 6, "opacity": 0.6}
    return {"type": "box", "name": name, "boxpoints": "all", "pointpos": 0, "jitter": 0.6, "marker": marker} | values


def whiskers(estimate: Any, low: Any, high: Any, **more: Any) -> Spec:
    """For a trace's `error_x` or `error_y`."""
    above, below = (np.atleast_1d(np.subtract(*ends, dtype=float)) for ends in ((high, estimate), (estimate, low)))
    return {"array": above, "arrayminus": below, "thickness": 2, "width": 4} | more


def segment(xs: Sequence[float], ys: Sequence[float], colour: str = NEUTRAL, dash: str = "dot", **more: Any) -> Spec:
    ends = {"x0": xs[0], "x1": xs[1], "y0": ys[0], "y1": ys[1]}
    return {"type": "line", **ends, "line": {"color": colour, "width": 2, "dash": dash}} | more


def upright(x: float, text: str = "", colour: str = NEUTRAL, dash: str = "dot") -> Spec:
    label = {"text": text, "textposition": "end", "textangle": 0, "yanchor": "bottom"}
    return segment((x, x), (0, 1), colour, dash, yref="paper", label=label)


def band(low: float, high: float, colour: str = NEUTRAL, opacity: float = 0.15, along: str = "x") -> Spec:
    across = "y" if along == "x" else "x"
    ends = {f"{along}0": low, f"{along}1": high, f"{across}0": 0, f"{across}1": 1, f"{across}ref": "paper"}
    return {"type": "rect", **ends, "fillcolor": colour, "opacity": opacity, "line_width": 0, "layer": "below"}


def note(text: str, x: float, y: float, **more: Any) -> Spec:
    return {"text": text, "x": x, "y": y, "showarrow": False} | more


def axis(title: str, **options: Any) -> Spec:
    hover = {} if "tickformat" in options else {"hoverformat": ",.3~r"}
    heading = {"text": title, "standoff": 10 + 16 * title.count("<br>")}
    return {"title": heading, "automargin": True, "zeroline": False} | hover | options


def named_rows(names: Collection[object], labels: Sequence[str] = (), **options: Any) -> Spec:
    """An axis with one row for each name, from the top. Two rows stay apart even if their short labels are the same."""
    keys, ticks = [literal(name) for name in names], [short(name) for name in names]
    order = {"categoryarray": keys, "range": [len(keys) - 0.5, -0.5]}
    return axis("", type="category", tickvals=keys, ticktext=labels or ticks, **order) | options


def padded(*arrays: Any) -> tuple[float, float]:
    """An axis range that holds every value."""
    values = np.hstack(arrays)
    margin = 0.05 * np.ptp(values) or 1.0
    return float(values.min() - margin), float(values.max() + margin)


def chart(
    name: str, traces: Sequence[Spec], x: Spec | str, y: Spec | str, height: int = 320, **layout: Any
) -> go.Figure:
    """`name` is the stem of the files that it downloads as. Its title lives in the page, where it can wrap."""
    return grid(name, [[traces]], [x], [y], height, **layout)


def grid(
    name: str,
    cells: Sequence[Sequence[Sequence[Spec]]],
    xs: Sequence[Spec | str],
    ys: Sequence[Spec | str],
    height: int = 320,
    *,
    titles: Sequence[str] = (),
    shares: Sequence[float] = (),
    **layout: Any,
) -> go.Figure:
    """Rows of panels. A column has one of `xs` and `titles`, and a row one of `ys` and of the height's `shares`."""
    axes, traces, named = {}, [], set()
    widths, heights = _domains([1] * len(xs), 0.05), _domains((shares or [1] * len(ys))[::-1], 16 / height)[::-1]
    for letter, specs, domains, anchor in ("x", xs, widths, _id("y", len(ys) - 1)), ("y", ys, heights, "x"):
        for at, (spec, domain) in enumerate(zip(specs, domains, strict=True)):
            place = {"domain": domain, "anchor": anchor}
            axes[_id(f"{letter}axis", at)] = (axis(spec) if isinstance(spec, str) else spec) | place
    for row, column in np.ndindex(len(ys), len(xs)):
        for trace in cells[row][column]:
            panel = {"xaxis": _id("x", column), "yaxis": _id("y", row), "meta": titles[column] if titles else None}
            traces.append({"type": "scatter", "legendgroup": trace["name"], **panel, **trace})
            if trace["name"] in named:
                traces[-1]["showlegend"] = False
            named.add(trace["name"])
    above = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom", "font_size": 13}
    headings = [note(title, sum(domain) / 2, 1, **above) for title, domain in zip(titles, widths, strict=False)]
    top = 24 + 16 * max((title.count("<br>") for title in titles), default=0)
    defaults = {
        "meta": name,
        "height": height,
        "font_size": 14,
        "margin": {"l": 10, "r": 10, "b": 10, "t": top},
        "legend": BELOW if titles else LEGEND | {"y": 1.02, "yanchor": "bottom"},
        "hoverlabel_namelength": -1,
        "annotations": headings,
    }
    return go.Figure(traces, defaults | axes | layout)


def toolbar(figure: go.Figure) -> Spec:
    """Plotly's `config`. Of its own buttons, the others cover the legend or upload the chart to its cloud."""
    return {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"format": "svg", "filename": figure.layout.meta},
        "locales": {"en-US": {"dictionary": {"Download plot": "Download as SVG"}}},
    }


def _id(kind: str, position: int) -> str:
    return f"{kind}{position + 1}" if position else kind


def _domains(sizes: Sequence[float], space: float) -> list[tuple[float, float]]:
    edges = np.cumsum([0, *sizes]) / sum(sizes)
    return [(start * (1 + space), end - space * (1 - end)) for start, end in pairwise(edges)]
