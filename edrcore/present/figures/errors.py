"""Each model's error on the test rows: what is expected or measured, and what the test labels say."""

import math

import plotly.graph_objects as go

from edrcore.assess.report import Report
from edrcore.assess.wording import ASSUMING, OWN, span
from edrcore.evaluation.estimates import Interval
from edrcore.evaluation.metrics import LABELS, in_sentence
from edrcore.labels.findings import ADAPTED
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED
from edrcore.present.figures.style import MODEL, NEUTRAL, TEST, TEST_SYMBOL, finish, name_rows
from edrcore.tables.names import counted, number

NAMES = {ADAPTED: "Adapted", REWEIGHTED: "Reweighted", UNWEIGHTED: "Unweighted", OWN: "Your own"}


def undecided(report: Report) -> bool:
    """Whether no model's error may be set against another's."""
    return report.labels is None and not report.evidence.evaluation.can_rank


def either_model(report: Report) -> tuple[float, float]:
    """The range that holds both models' intervals."""
    ours, base = report.test_loss, report.unweighted_loss
    return min(ours.low, base.low), max(ours.high, base.high)


def errors_figure(report: Report) -> go.Figure:
    evidence, figure = report.evidence, go.Figure()
    source = evidence.measured or evidence.evaluation
    names = [name for name in NAMES if name in source.predictions]
    losses = {name: source.loss(name, report.metric) for name in names}
    if undecided(report):
        ends = {name: (losses[name].low, losses[name].high) if name == OWN else either_model(report) for name in names}
        lows, widths = [low for low, _ in ends.values()], [high - low for low, high in ends.values()]
        bars = {"orientation": "h", "width": 0.3, "marker_color": NEUTRAL, "opacity": 0.5, "hoverinfo": "skip"}
        label = "Anywhere in here, or more"
        figure.add_bar(base=lows, x=widths, y=[NAMES[name] for name in names], name=label, showlegend=True, **bars)
    else:
        label = "Expected, if the rule is unchanged" if report.labels is None else "Measured on your labels"
        for name, loss in losses.items():
            figure.add_trace(_estimate(NAMES[name], loss, f"{label} (90%)", advised=name == report.use))
    if (scored := evidence.scored) is not None:
        real = [name for name in NAMES if name in scored.predictions]
        figure.add_scatter(
            x=[scored.error(name, report.metric) for name in real],
            y=[NAMES[name] for name in real],
            mode="markers",
            name="Real, by the test file's labels",
            marker={"color": TEST, "symbol": f"{TEST_SYMBOL}-open", "size": 16, "line": {"width": 3}},
            hovertemplate="%{x:.3g}<extra></extra>",
        )
    figure.update_xaxes(rangemode="tozero")
    rows = [NAMES[name] for name in names]
    advised = "<br>(fallback)" if undecided(report) else "<br>(advised)"
    name_rows(figure, rows, [NAMES[name] + advised * (name == report.use) for name in names])
    return finish(figure, x=f"{LABELS[report.metric]} (lower is better)", height=130 + 45 * len(names))


def real_errors(report: Report) -> str:
    """What labels in the test file say, if it has any."""
    if (scored := report.evidence.scored) is None:
        return ""
    if math.isnan(scored.error(REWEIGHTED, report.metric)):
        return "The test file's labels are all of one class, so they cannot measure AUC."
    ours, base = (number(scored.error(name, report.metric)) for name in (REWEIGHTED, UNWEIGHTED))
    real = f"the real {in_sentence(report.metric)} is {ours} reweighted and {base} unweighted"
    opening = f"By the test file's {counted(len(scored.y), 'label')}, which neither of these fits saw, {real}."
    if report.labels is not None or undecided(report):
        return opening
    expected = report.test_loss if report.use == REWEIGHTED else report.unweighted_loss
    inside = scored.error(report.use, report.metric) in expected
    place = "inside the interval" if inside else "outside the interval, so the estimate missed"
    return f"{opening} The {report.use} model's is {place}."


def errors_details(report: Report) -> str:
    plain = number(report.cross_validated_loss)
    sentences = [f"Plain cross-validation, which ignores the shift, gives the reweighted model {plain}."]
    if not undecided(report):
        basis, model = (ASSUMING, REWEIGHTED) if report.labels is None else ("On your labels", ADAPTED)
        difference = f"the {model} model's error less the unweighted one's is {span(report.difference)}"
        sentences.insert(0, f"{basis}, {difference}, and below zero is a gain.")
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
