"""Methods side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.evaluation.metrics import Metric
from edrcore.figures.style import METHOD_COLOURS, MODEL, NEUTRAL, finish
from edrcore.studies.compare import Comparison
from edrcore.studies.engine.methods import BASELINE

MAX_CHANGE = 0.6  # beyond this a method is plainly out, and its length would squash the others


def ranking_figure(comparison: Comparison, metric: Metric, recommended: str | None = None) -> go.Figure:
    """Each method's paired difference from no weighting, as a share of that error, with its 95% interval."""
    ranking = comparison.ranking(metric).dropna(subset="difference")
    baseline = ranking["loss"].get(BASELINE, 0)
    unit, form = (baseline, "+.0%") if baseline > 0 else (1, "+.3f")  # a share of no error is undefined
    change = ranking[["difference", "low", "high"]].to_numpy() / unit
    left = max(np.nanmin(change, initial=-0.02), min(-MAX_CHANGE, change[:, 0].min(initial=0) - 0.1))
    right = min(np.nanmax(change, initial=0.02), max(MAX_CHANGE, -left))
    pad = (right - left) * 0.06
    if baseline > 0 and right - left < 0.2:
        form = "+.1%"

    figure, ticks = go.Figure(), []
    for row, (method, (mean, low, high)) in enumerate(zip(ranking.index, change, strict=True)):
        name, colour = comparison.label(method), METHOD_COLOURS[method]
        ticks.append(f"<b>{name}</b>" if method == recommended else name)
        interval = "" if np.isnan(low) else f" ({low:{form}} to {high:{form}})"
        figure.add_scatter(
            x=[low, high], y=[row, row], mode="lines", line={"color": colour, "width": 3}, hoverinfo="skip"
        )
        figure.add_scatter(
            x=[mean if mean <= right else right + pad / 2],
            y=[row],
            mode="markers",
            marker={"color": colour, "size": 13, "symbol": "triangle-right" if mean > right else "circle"},
            hovertemplate=f"{name}: {mean:{form}}{interval}<extra></extra>",
        )
        text = "baseline" if method == BASELINE else f"{mean:+z{form[1:]}}".replace("-", "−")
        figure.add_annotation(x=1, xref="paper", xanchor="left", xshift=8, y=row, text=text, showarrow=False)
        if method == recommended:
            figure.add_hrect(row - 0.5, row + 0.5, fillcolor=MODEL, opacity=0.15, line_width=0, layer="below")
    figure.add_vline(0, line={"color": NEUTRAL, "width": 2}, layer="below")
    for text, side, shift in (("← better", "right", -6), ("worse →", "left", 6)):
        figure.add_annotation(
            x=0, y=1, yref="paper", yanchor="bottom", xanchor=side, xshift=shift, text=text, showarrow=False
        )
    error = "Estimated error" if comparison.estimated else "Error"
    finish(figure, x=f"{error} against no weighting", height=90 + 29 * len(ticks))
    figure.update_xaxes(range=[left - pad, right + pad], tickformat=form[1:], zeroline=False, showgrid=True)
    figure.update_yaxes(tickvals=list(range(len(ticks))), ticktext=ticks, range=[len(ticks) - 0.5, -0.5])
    return figure.update_yaxes(showgrid=False, zeroline=False, tickfont_size=14).update_layout(
        showlegend=False, margin_r=80
    )


def sorted_weights_figure(comparison: Comparison, weights: pd.DataFrame) -> go.Figure:
    """Each column of `weights` from its lightest row to its heaviest."""
    shares = np.linspace(0, 1, min(len(weights), 500))
    figure = go.Figure()
    for method in map(str, weights):
        figure.add_scatter(
            x=shares,
            y=np.quantile(weights[method], shares),
            mode="lines",
            name=comparison.label(method),
            line={"color": METHOD_COLOURS[method], "width": 3},
            hovertemplate="%{y:.3g}",
        )
    figure.update_xaxes(tickformat=".0%").update_yaxes(rangemode="tozero")
    return finish(figure, x="Training rows, lightest to heaviest", y="Weight (the mean is 1)")
