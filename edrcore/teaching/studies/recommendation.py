"""A comparison's advice: the verdict, what any test labels say about it, and whether another model looks better."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edrcore.assess.verdict import Verdict, with_labels
from edrcore.assess.wording import ASSUMING, OWN, doubts
from edrcore.evaluation.metrics import in_sentence
from edrcore.labels.findings import ADAPTED
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED
from edrcore.teaching.studies.compare import Comparison
from edrcore.teaching.studies.engine.methods import BASELINE, PAIRS

# The models that the Fit page can make, and the choice there that makes each.
CHOICES = {
    "default": "the linear learner, with the automatic final model",
    "all": "the linear learner, with all features as the final model",
    "jp": "the linear learner, with the projection only as the final model",
    "flexible": "the flexible learner",
    BASELINE: "the linear learner",
    "flexible_unweighted": "the flexible learner",
}


@dataclass(frozen=True)
class Recommendation:
    """In plain text, which may quote the user's column names."""

    method: str  # which of the answer's own models to use
    headline: str
    reasons: tuple[str, ...]
    tone: Literal["gain", "neutral", "doubt"]
    better: str | None = None  # another method that looks clearly better than `method`
    about_better: str = ""


def recommend(comparison: Comparison) -> Recommendation | None:
    """None until every fit is done, or if this measure cannot score the answer's own models."""
    bench = comparison.bench
    if not comparison.complete or not set(bench.pair) <= set(comparison.ranking.dropna(subset="high").index):
        return None
    advice = _from_labels(comparison) if bench.scoring in ("labels", "draws") else _from_report(comparison)
    if not bench.can_rank or (better := _better(comparison, advice.method)) is None:
        return advice
    return replace(advice, better=better, about_better=_about(comparison, better, advice.method))


def _from_report(comparison: Comparison) -> Recommendation:
    report = comparison.bench.answer.report
    method = next(here for here, there in comparison.on_fit.items() if there == report.use)
    figures = (report.expectation, report.objection) if report.objection else (report.expectation,)
    if not comparison.bench.can_rank:
        why = f"{doubts(report.evidence)[0][0]} So the methods are not ranked."
        return Recommendation(method, report.headline, (why, *figures, report.next_step), "doubt")
    tone: Literal["gain", "neutral"] = "gain" if report.verdict is Verdict.REWEIGHT else "neutral"
    return Recommendation(method, report.headline, (*figures, report.advice), "doubt" if report.objection else tone)


def _from_labels(comparison: Comparison) -> Recommendation:
    bench, errors, metric = comparison.bench, comparison.errors, comparison.metric
    report, (reweighted, unweighted) = bench.answer.report, bench.pair
    helps, cannot = (
        errors.is_gain(reweighted, unweighted, metric),
        errors.rules_out_gain(reweighted, unweighted, metric),
    )
    finding = "helps" if helps else "gives no gain worth having" if cannot else "may or may not help"
    change = f"It changes the {in_sentence(metric)} by {_change(comparison, reweighted, unweighted)}."

    use = REWEIGHTED if with_labels(report.verdict, errors, metric, bench.pair) is Verdict.REWEIGHT else UNWEIGHTED
    verdict = f'the verdict on the Fit page, which uses no test labels: "{report.headline}".'
    objection = report.objection if bench.scoring == "labels" else ""
    if report.verdict is Verdict.UNRELIABLE and (helps or cannot):
        relation = f"The labels settle what was left open by {verdict}"
    elif use != report.use:
        relation = f"That disagrees with {verdict}"
    elif helps or cannot:
        relation = f"That agrees with {verdict} {objection}".strip()
    else:
        relation = f"That is too uncertain to overturn {verdict} {objection}".strip()
    doubtful = bool(objection) or use != report.use or (report.verdict is Verdict.UNRELIABLE and not cannot)
    return Recommendation(
        reweighted if use == REWEIGHTED else unweighted,
        f"{bench.basis(errors)}, reweighting {finding}",
        (change, relation, *([f"Going by the labels, use the {use} predictions."] if helps or cannot else [])),
        "doubt" if doubtful else "gain" if helps else "neutral",
    )


def _better(comparison: Comparison, advised: str) -> str | None:
    """The best of the clear gains over the advised model, or one that the Fit page can make if that ties with it."""
    errors, metric, bench = comparison.errors, comparison.metric, comparison.bench
    candidates = [name for name in comparison.ranking.index if name not in comparison.on_fit]
    if bench.scoring == "estimate":
        # Only other learners: whether to reweight is the verdict's question, and has one answer.
        side = set(PAIRS) if advised in PAIRS else set(CHOICES) - set(PAIRS)
        candidates = [name for name in candidates if name in side | {"boosting", OWN}]
    gains = [name for name in candidates if errors.is_gain(name, advised, metric)]
    offered = (name for name in gains if name in CHOICES and not errors.is_gain(gains[0], name, metric))
    return next(offered, gains[0] if gains else None)


def _about(comparison: Comparison, better: str, advised: str) -> str:
    opening = ASSUMING if comparison.bench.scoring == "estimate" else "On the same labels"
    beaten = ADAPTED if advised == ADAPTED else comparison.on_fit[advised]
    finding = (
        f'{opening}, "{comparison.label(better)}" is clearly better than your {beaten} model: it changes the '
        f"{in_sentence(comparison.metric)} by {_change(comparison, better, advised)}."
    )
    if better in CHOICES:
        return f"{finding} To switch, go to the Fit page and choose {CHOICES[better]}."
    return finding if better == OWN else f"{finding} You can download its predictions below."


def _change(comparison: Comparison, name: str, other: str) -> str:
    gap = comparison.errors.difference(name, other, comparison.metric)
    base = comparison.errors.error(other, comparison.metric)
    unit, form = (base, "+z.0%") if base > 0 else (1, "+z.3g")  # a share of no error is undefined
    estimate, low, high = np.array([gap.estimate, gap.low, gap.high]) / unit
    return f"{estimate:{form}} (90%: {low:{form}} to {high:{form}})"
