"""The one piece of advice: which predictions to use, and how wrong they will be."""

from collections.abc import Mapping
from dataclasses import dataclass

from edrcore.assess.assessment import Assessment
from edrcore.assess.estimates import Interval
from edrcore.assess.metrics import Metric
from edrcore.assess.verdict import Verdict
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, UNWEIGHTED


@dataclass(frozen=True)
class Advice:
    without_labels: Verdict  # what we would have said
    with_labels: Verdict  # given every label at hand
    ours: str  # the best of our own models
    advised: str  # that one, or the user's own predictions
    losses: Mapping[str, Interval]  # of each model that can be scored, and of the advised one in any case

    @property
    def overturned(self) -> bool:
        return self.with_labels.variant != self.without_labels.variant


def advise(assessment: Assessment, metric: Metric) -> Advice:
    """A favourite stands until another model is clearly better, so that noise does not choose."""
    errors, adaptation = assessment.errors, assessment.adaptation
    first = _without_labels(assessment, metric)
    verdict = first.given(errors.judge(metric), metric)
    ours = verdict.variant
    if adaptation is not None and not errors.is_gain(ours, ADAPTED, metric):
        ours = ADAPTED
    advised = OWN if assessment.own is not None and errors.is_gain(OWN, ours, metric) else ours

    names = [name for name in (ADAPTED, REWEIGHTED, UNWEIGHTED, OWN) if name in assessment.predicted]
    losses = {name: errors.loss(name, metric) for name in names if name == advised or errors.can_score(name, metric)}
    favourite = ADAPTED if adaptation is not None and adaptation.base == first.variant else first.variant
    if advised != favourite:
        losses[advised] += errors.optimism(advised, [name for name in losses if name != advised], metric)
    return Advice(first, verdict, ours, advised, losses)


def _without_labels(assessment: Assessment, metric: Metric) -> Verdict:
    if assessment.unreliable:
        return Verdict.UNRELIABLE
    if not assessment.shift.detected:
        return Verdict.NO_SHIFT
    is_gain = assessment.errors.estimate.is_gain(REWEIGHTED, UNWEIGHTED, metric)
    return Verdict.REWEIGHT if is_gain else Verdict.KEEP_UNWEIGHTED
