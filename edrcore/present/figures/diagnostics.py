"""Pictures of a diagnostic report."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from edrcore.assess.metrics import LABELS, row_metric
from edrcore.assess.report import Report
from edrcore.assess.rivals import Rival
from edrcore.present.figures.style import MODEL, NEUTRAL, SERIES, TEST, TEST_SYMBOL, finish, literal, name_rows, short
from edrcore.results import Fitted
from edrcore.teaching.studies.tradeoff import Knob, TradeOff

MAX_COLUMNS = 15


def bias_figure(report: Report) -> go.Figure:
    bias = report.bias
    sizes = {
        "Weighted error": bias.projected_estimate,
        "Its bias": bias.estimate,
        "Its standard error": bias.standard_error,
    }
    colours = {"marker_color": [MODEL, SERIES[1], SERIES[2]], "hovertemplate": "%{x:.3g}<extra></extra>"}
    figure = go.Figure(go.Bar(x=list(sizes.values()), y=list(sizes), orientation="h", **colours))
    figure.update_yaxes(autorange="reversed")
    return finish(figure, x=LABELS[row_metric(report.metric)], height=240)


def balance_figure(report: Report) -> go.Figure:
    """A love plot of the columns that matter most and of those that moved most."""
    columns = sorted(report.shift.columns, key=lambda column: (not column.matters, -abs(column.gap_before)))[
        :MAX_COLUMNS
    ]
    names = [literal(each.name) for each in columns]
    figure = go.Figure()
    figure.add_vrect(x0=-0.1, x1=0.1, fillcolor=NEUTRAL, opacity=0.2, line_width=0)
    for name, gaps, marker in (
        (
            "Before weighting",
            [each.gap_before for each in columns],
            {"color": NEUTRAL, "symbol": "circle-open", "line": {"width": 2}},
        ),
        ("After", [each.gap_after for each in columns], {"color": MODEL}),
    ):
        figure.add_scatter(
            x=gaps, y=names, mode="markers", name=name, marker={"size": 11, **marker}, hovertemplate="%{x:.2f}"
        )
    name_rows(figure, names, [f"<b>{short(each.name)} ★</b>" if each.matters else short(each.name) for each in columns])
    return finish(
        figure, x="Test mean − training mean,<br>in standard deviations", height=max(280, 130 + 22 * len(names))
    )


def histogram_figure(fitted: Fitted) -> go.Figure:
    counts, edges = np.histogram(fitted.estimator.weights_, bins=30, range=(0, max(fitted.estimator.weights_.max(), 2)))
    figure = go.Figure(
        go.Bar(x=(edges[1:] + edges[:-1]) / 2, y=counts, marker_color=MODEL, hovertemplate="%{y:,} rows<extra></extra>")
    )
    figure.add_vline(1, line={"color": NEUTRAL, "dash": "dot"}, annotation_text="unweighted", annotation_position="top")
    return finish(figure, x="Weight", y="Training rows", height=280)


def stability_figure(fitted: Fitted, report: Report) -> go.Figure:
    """Each column's share of the subspace, which does not depend on the choice of basis."""
    k = fitted.settings.n_components
    chosen = (fitted.estimator.components_**2).sum(axis=0) / k
    resampled = (report.variance.resample_loadings**2).sum(axis=2) / k
    shown = np.argsort(-(chosen + resampled.mean(axis=0)), kind="stable")[:8]
    columns = fitted.estimator.encoded_names_[shown]
    names = [literal(name) for name in columns]
    figure = go.Figure(
        go.Bar(x=chosen[shown], y=names, orientation="h", name="This fit", marker_color=MODEL, opacity=0.6)
    )
    marker = {"color": SERIES[1], "size": 9, "opacity": 0.7}
    figure.add_scatter(
        x=resampled[:, shown].ravel(), y=names * len(resampled), mode="markers", name="Resamples", marker=marker
    )
    figure.update_xaxes(tickformat=".0%", range=[-0.03, 1.03])
    name_rows(figure, names, [short(name) for name in columns])
    return finish(figure, x="Share of the projection", height=300)


def rival_figure(rival: Rival) -> go.Figure:
    x, y = rival.chosen.test_predictions, rival.other.test_predictions
    ends = [min(x.min(), y.min()), max(x.max(), y.max())]
    figure = go.Figure(
        go.Scatter(x=ends, y=ends, mode="lines", name="Agreement", line={"color": NEUTRAL, "dash": "dot"})
    )
    figure.add_scatter(
        x=x, y=y, mode="markers", name="Test rows", marker={"color": TEST, "symbol": TEST_SYMBOL, "opacity": 0.6}
    )
    return finish(figure, x="Predicted by the chosen projection", y="Predicted by the rival", height=320)


def tradeoff_figure(points: Sequence[TradeOff], knob: Knob, report: Report) -> go.Figure:
    points = [point for point in points if point.knob == knob]
    x = [point.value for point in points]
    truths = [point.truth for point in points if point.truth]
    figure = go.Figure()
    for name, colour, estimated, true in (
        ("Bias", SERIES[1], [abs(point.bias) for point in points], [abs(truth.bias) for truth in truths]),
        (
            "Standard error",
            SERIES[2],
            [point.standard_error for point in points],
            [each.standard_error for each in truths],
        ),
    ):
        figure.add_scatter(
            x=x, y=estimated, mode="lines+markers", name=f"{name}, estimated", line={"color": colour, "width": 3}
        )
        if true:
            line, marker = {"color": colour, "dash": "dot"}, {"symbol": "diamond-open", "size": 10}
            figure.add_scatter(x=x, y=true, mode="lines+markers", name=f"{name}, true", line=line, marker=marker)
    figure.update_xaxes(type="log" if knob == "lam" else "linear", tickvals=x)
    figure.update_yaxes(rangemode="tozero")
    title = "Directions (K)" if knob == "k" else "Price of uneven weights (λ)"
    return finish(figure, x=title, y=LABELS[row_metric(report.metric)], height=340)
