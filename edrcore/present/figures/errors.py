"""Each model's error on the test rows: what is expected or measured, and what the test labels say."""

import plotly.graph_objects as go

from edrcore.assess.estimates import Interval
from edrcore.assess.metrics import LABELS, as_shown, better_is, in_sentence
from edrcore.assess.report import Report
from edrcore.assess.rounding import span
from edrcore.assess.wording import ASSUMING, assumption
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, UNWEIGHTED
from edrcore.present.figures.style import MODEL, NEUTRAL, TEST, TEST_SYMBOL, finish, name_rows
from edrcore.tables.names import number

NAMES = {ADAPTED: "Adapted", REWEIGHTED: "Reweighted", UNWEIGHTED: "Unweighted", OWN: "Your own"}


def errors_figure(report: Report) -> go.Figure:
    figure, metric = go.Figure(), report.metric
    losses = {name: loss.shown(metric) for name, loss in report.losses.items()}
    rows = [NAMES[name] for name in losses]
    if not report.can_rank:
        low, high = min(each.low for each in losses.values()), max(each.high for each in losses.values())
        bars = {"orientation": "h", "width": 0.3, "marker_color": NEUTRAL, "opacity": 0.5, "hoverinfo": "skip"}
        label, n_rows = "Anywhere in here, or worse", len(rows)
        figure.add_bar(base=[low] * n_rows, x=[high - low] * n_rows, y=rows, name=label, showlegend=True, **bars)
    else:
        label = "Going by the labels" if report.n_labels else "Expected, " + assumption(report.assessment).lower()
        for name, loss in losses.items():
            figure.add_trace(_estimate(NAMES[name], loss, f"{label} (90%)", advised=name == report.advised))
    if report.n_labels and (foreseen := report.assessment.errors.estimate).can_rank:
        names = [name for name in losses if name in foreseen.predictions]
        figure.add_scatter(
            x=[as_shown(foreseen.error(name, metric), metric) for name in names],
            y=[NAMES[name] for name in names],
            mode="markers",
            name="Expected without labels",
            marker={"color": TEST, "symbol": f"{TEST_SYMBOL}-open", "size": 16, "line": {"width": 3}},
            hovertemplate="%{x:.3g}<extra></extra>",
        )
    figure.update_xaxes(rangemode="normal" if metric == "auc" else "tozero")
    advised = "<br>(advised)" if report.can_rank else "<br>(fallback)"
    name_rows(figure, rows, [NAMES[name] + advised * (name == report.advised) for name in losses])
    return finish(figure, x=f"{LABELS[metric]} ({better_is(metric)} is better)", height=130 + 45 * len(rows))


def errors_details(report: Report) -> str:
    plain, what = number(as_shown(report.cross_validated_loss, report.metric)), in_sentence(report.metric)
    sentences = [f"Plain cross-validation, which ignores the shift, gives the reweighted model {plain}."]
    if report.can_rank:
        (name, difference), basis = report.contrast, "On the labels" if report.n_labels else ASSUMING
        side = "above" if report.metric == "auc" else "below"
        if report.metric == "auc":
            difference = Interval(-difference.estimate, -difference.high, -difference.low)
        whose = "your own" if name == OWN else f"the {name}"
        gap = f"{whose} model's {what} less the unweighted one's is {span(difference)}"
        sentences.insert(0, f"{basis}, {gap}, and {side} zero is a gain.")
    if report.n_rows_checked < report.variance.n_rows:
        sentences.append(f"The checks used a sample of {report.n_rows_checked:,} training rows.")
    return " ".join(sentences)


def _estimate(row: str, loss: Interval, label: str, advised: bool) -> go.Scatter:
    reach = {"array": [loss.high - loss.estimate], "arrayminus": [loss.estimate - loss.low]}
    return go.Scatter(
        x=[loss.estimate],
        y=[row],
        mode="markers",
        name=label,
        showlegend=advised,
        marker={"color": MODEL if advised else NEUTRAL, "size": 14},
        error_x={**reach, "thickness": 3, "width": 8},
        hovertemplate="%{x:.3g}<extra></extra>",
    )
