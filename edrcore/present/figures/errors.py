"""Each model's error on the test rows: what is expected or measured, and what the test labels say."""

import plotly.graph_objects as go

from edrcore.assess.estimates import Interval
from edrcore.assess.metrics import LABELS, as_shown, better_is, in_sentence
from edrcore.assess.report import Report
from edrcore.assess.rounding import span
from edrcore.assess.wording import ASSUMING, assumption, whose
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, UNWEIGHTED
from edrcore.present.figures.chart import Spec, axis, bars, chart, dots, named_rows, whiskers
from edrcore.present.figures.style import MODEL, NEUTRAL, TEST, TEST_SYMBOL
from edrcore.tables.names import number

NAMES = {ADAPTED: "Adapted", REWEIGHTED: "Reweighted", UNWEIGHTED: "Unweighted", OWN: "Your own"}


def errors_figure(report: Report) -> go.Figure:
    metric = report.metric
    traces: list[Spec] = []
    losses = {name: loss.shown(metric) for name, loss in report.losses.items()}
    rows = [NAMES[name] for name in losses]
    if report.can_rank:
        label = "Going by the labels" if report.n_labels else "Expected, " + assumption(report.assessment).lower()
        for name in dict.fromkeys([report.advised, *losses]):  # the first gives the legend its colour
            point = dots(f"{label} (90%)", [losses[name].estimate], [NAMES[name]], NEUTRAL if traces else MODEL, 14)
            traces.append(point | {"error_x": whiskers(**vars(losses[name]), thickness=3, width=8)})
    else:
        low, high = min(each.low for each in losses.values()), max(each.high for each in losses.values())
        look = {"base": [low] * len(rows), "width": 0.3, "opacity": 0.5, "hoverinfo": "skip"}
        traces.append(bars("Anywhere in here, or worse", [high - low] * len(rows), rows, NEUTRAL, **look))
    if report.n_labels and (foreseen := report.assessment.errors.estimate).can_rank:
        found = {NAMES[name]: foreseen.error(name, metric) for name in losses if name in foreseen.predictions}
        x = [as_shown(error, metric) for error in found.values()]
        traces.append(dots("Expected without labels", x, list(found), TEST, 16, f"{TEST_SYMBOL}-open"))
    advised = "<br>(advised)" if report.can_rank else "<br>(fallback)"
    y = named_rows(rows, [NAMES[name] + advised * (name == report.advised) for name in losses])
    title = f"{LABELS[metric]} ({better_is(metric)} is better)"
    scale = axis(title, rangemode="normal" if metric == "auc" else "tozero")
    return chart("errors", traces, scale, y, 130 + 45 * len(rows), showlegend=True)


def errors_details(report: Report) -> str:
    plain, what = number(as_shown(report.cross_validated_loss, report.metric)), in_sentence(report.metric)
    sentences = [f"Plain cross-validation, which ignores the shift, gives the reweighted model {plain}."]
    if report.can_rank:
        (name, difference), basis = report.contrast, "On the labels" if report.n_labels else ASSUMING
        side = "above" if report.metric == "auc" else "below"
        if report.metric == "auc":
            difference = Interval(-difference.estimate, -difference.high, -difference.low)
        sentence = f"{whose(name)} model's {what} less the unweighted one's is {span(difference)}"
        sentences.insert(0, f"{basis}, {sentence}, and {side} zero is a gain.")
    if report.n_rows_checked < report.variance.n_rows:
        sentences.append(f"The checks used a sample of {report.n_rows_checked:,} training rows.")
    return " ".join(sentences)
