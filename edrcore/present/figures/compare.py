"""Methods side by side."""

from collections.abc import Iterable

import numpy as np
import plotly.graph_objects as go

from edrcore.present.figures.chart import axis, band, chart, dots, line, named_rows, note, padded, upright, whiskers
from edrcore.present.figures.style import METHOD_COLOURS, MODEL, PAPER, literal
from edrcore.teaching.studies.compare import Comparison, loss_name

MAX_CHANGE = 0.6  # beyond this a method is plainly out, and its length would squash the others


def ranking_figure(comparison: Comparison) -> go.Figure:
    """Each method's paired difference from the user's unweighted model, as a share of that error, with its interval."""
    ranking = comparison.ranking.dropna(subset="difference")
    baseline = ranking["loss"].get(comparison.baseline, 0)
    change = ranking[["difference", "low", "high"]].to_numpy() / (baseline or 1)  # a share of no error is undefined
    left = max(np.nanmin(change, initial=-0.02), min(-MAX_CHANGE, change[:, 0].min(initial=0) - 0.1))
    right = min(np.nanmax(change, initial=0.02), max(MAX_CHANGE, -left))
    form = ".3f" if not baseline else ".1%" if right - left < 0.2 else ".0%"
    traces, ticks, shapes = [], [], [upright(0, dash="solid") | {"layer": "below"}]
    sides = ("← better  ", "right"), ("  worse →", "left")
    notes = [note(text, 0, 1, yref="paper", yanchor="bottom", xanchor=side) for text, side in sides]
    for row, (method, (mean, low, high)) in enumerate(zip(ranking.index, change, strict=True)):
        name, interval = literal(comparison.label(method)), whiskers(mean, low, high, thickness=3, width=0)
        traces.append(dots(name, [mean], [literal(method)], METHOD_COLOURS.get(method, PAPER), 13, error_x=interval))
        ticks.append(f"<b>{name}</b>" if method in comparison.own else name)
        text = "base" if method == comparison.baseline else f"{mean:+z{form}}".replace("-", "−")
        notes.append(note("▶ " * bool(mean > right) + text, 1, row, xref="paper", xanchor="left", xshift=4))
        if method == comparison.advised:
            shapes.append(band(row - 0.5, row + 0.5, MODEL, along="y"))
    title = f"Change in {'estimated ' * comparison.scorer.is_estimate}{loss_name(comparison.metric)}"
    x = axis(title, range=padded(left, right), tickformat=form, showgrid=True)
    y = named_rows(ranking.index, ticks, showgrid=False, tickfont_size=13)
    layout = {"shapes": shapes, "annotations": notes, "showlegend": False, "margin_r": 76}
    return chart("methods-compared", traces, x, y, 90 + 25 * len(ticks), **layout)


def sorted_weights_figure(comparison: Comparison, methods: Iterable[str]) -> go.Figure:
    """Each method's weights, from its lightest row to its heaviest."""
    shares = np.linspace(0, 1, 501)
    traces = [
        line(comparison.label(method), shares, np.quantile(fit.weights, shares), METHOD_COLOURS.get(method, PAPER))
        for method in methods
        if (fit := comparison.fit_of(method))
    ]
    x = axis("Training rows, lightest to heaviest", tickformat=".0%")
    return chart("weights-compared", traces, x, axis("Weight (the mean is 1)", rangemode="tozero"), 360)
