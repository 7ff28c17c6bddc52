"""Methods side by side."""

from collections.abc import Iterable

import numpy as np
import plotly.graph_objects as go

from edrcore.present.figures.style import METHOD_COLOURS, MODEL, NEUTRAL, PAPER, finish, literal
from edrcore.teaching.studies.compare import Comparison

MAX_CHANGE = 0.6  # beyond this a method is plainly out, and its length would squash the others


def ranking_figure(comparison: Comparison, advised: str | None = None) -> go.Figure:
    """Each method's paired difference from the user's unweighted model, as a share of that error, with its interval."""
    ranking = comparison.ranking.dropna(subset="difference")
    baseline = ranking["loss"].get(comparison.baseline, 0)
    unit, form = (baseline, "+.0%") if baseline > 0 else (1, "+.3f")  # a share of no error is undefined
    change = ranking[["difference", "low", "high"]].to_numpy() / unit
    left = max(np.nanmin(change, initial=-0.02), min(-MAX_CHANGE, change[:, 0].min(initial=0) - 0.1))
    right = min(np.nanmax(change, initial=0.02), max(MAX_CHANGE, -left))
    pad = (right - left) * 0.06
    if baseline > 0 and right - left < 0.2:
        form = "+.1%"

    figure, ticks = go.Figure(), []
    for row, (method, (mean, low, high)) in enumerate(zip(ranking.index, change, strict=True)):
        name, colour = literal(comparison.label(method)), METHOD_COLOURS.get(method, PAPER)
        ticks.append(f"<b>{name}</b>" if method in comparison.scorer.on_fit else name)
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
        text = "base" if method == comparison.baseline else f"{mean:+z{form[1:]}}".replace("-", "−")
        figure.add_annotation(x=1, xref="paper", xanchor="left", xshift=4, y=row, text=text, showarrow=False)
        if method == advised:
            figure.add_hrect(row - 0.5, row + 0.5, fillcolor=MODEL, opacity=0.15, line_width=0, layer="below")
    figure.add_vline(0, line={"color": NEUTRAL, "width": 2}, layer="below")
    for text, side, shift in (("← better", "right", -6), ("worse →", "left", 6)):
        figure.add_annotation(
            x=0, y=1, yref="paper", yanchor="bottom", xanchor=side, xshift=shift, text=text, showarrow=False
        )
    error = "estimated error" if comparison.scorer.is_estimate else "error"
    finish(figure, x=f"Change in {error}", height=90 + 25 * len(ticks))
    figure.update_xaxes(range=[left - pad, right + pad], tickformat=form[1:], zeroline=False, showgrid=True)
    figure.update_yaxes(tickvals=list(range(len(ticks))), ticktext=ticks, range=[len(ticks) - 0.5, -0.5])
    return figure.update_yaxes(showgrid=False, zeroline=False, tickfont_size=13).update_layout(
        showlegend=False, margin_r=62
    )


def sorted_weights_figure(comparison: Comparison, methods: Iterable[str]) -> go.Figure:
    """Each method's weights, from its lightest row to its heaviest."""
    figure = go.Figure()
    for method in methods:
        if (outcome := comparison.outcome(method)) is not None:
            shares = np.linspace(0, 1, min(len(outcome.weights), 500))
            figure.add_scatter(
                x=shares,
                y=np.quantile(outcome.weights, shares),
                mode="lines",
                name=comparison.label(method),
                line={"color": METHOD_COLOURS.get(method, PAPER), "width": 3},
                hovertemplate="%{y:.3g}",
            )
    figure.update_xaxes(tickformat=".0%").update_yaxes(rangemode="tozero")
    return finish(figure, x="Training rows, lightest to heaviest", y="Weight (the mean is 1)")
