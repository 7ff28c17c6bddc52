"""The report: an assessment as users read it, in one measure of error."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from edrcore.assess.advice import advise
from edrcore.assess.assessment import Assessment
from edrcore.assess.bias import Bias, check_bias
from edrcore.assess.estimates import Interval
from edrcore.assess.findings import Findings, findings_of
from edrcore.assess.metrics import Metric, metric_for
from edrcore.assess.reasons import reasons_for, sources_of_gain
from edrcore.assess.rivals import Rival
from edrcore.assess.shift import Shift
from edrcore.assess.variance import Variance
from edrcore.assess.verdict import Verdict
from edrcore.assess.wording import Wording
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, UNWEIGHTED


@dataclass(frozen=True, eq=False)
class Report:
    """What `diagnose` returns. Its docstring describes the fields."""

    metric: Metric
    advised: str
    use: str
    losses: Mapping[str, Interval]
    verdict: Verdict
    verdict_without_labels: Verdict

    headline: str
    expectation: str
    finding: str
    objection: str
    warnings: tuple[str, ...]
    details: tuple[str, ...]
    advice: str
    next_step: str  # `advice`, and then what to do to learn more

    test_loss: Interval
    unweighted_loss: Interval
    difference: Interval
    own_loss: Interval | None
    cross_validated_loss: float
    gain_from_weights: float
    gain_from_imputation: float
    labels: Findings | None
    bias: Bias
    assessment: Assessment = field(repr=False)

    @property
    def expected_loss(self) -> Interval:
        return self.losses[self.advised]

    @property
    def contrast(self) -> tuple[str, Interval]:
        """The advised model, or else the reweighted one, and its loss less the unweighted one's on all the evidence."""
        name = REWEIGHTED if self.advised == UNWEIGHTED else self.advised
        return name, self.assessment.errors.difference(name, UNWEIGHTED, self.metric)

    @property
    def reasons(self) -> tuple[str, ...]:
        return self.expectation, self.finding, *self.warnings, *self.details

    @property
    def can_rank(self) -> bool:
        """False if no model's error may be set against another's."""
        return self.assessment.errors.can_rank(self.metric)

    @property
    def uses_weights(self) -> bool:
        """Whether the advised model is, or corrects, the reweighted one."""
        return REWEIGHTED in (self.advised, self.advised == ADAPTED and self.labels and self.labels.adapted_from)

    @property
    def needs_care(self) -> bool:
        """Whether the advice is only a fallback, or the data need mending first."""
        return not self.can_rank or self.assessment.is_stuck

    @property
    def n_labels(self) -> int:
        """How many test labels the figures rest on."""
        errors = self.assessment.errors
        return 0 if errors.judge(self.metric) is None else errors.n_labels

    @property
    def shift(self) -> Shift:
        return self.assessment.shift

    @property
    def variance(self) -> Variance:
        return self.assessment.variance

    @property
    def rivals(self) -> tuple[Rival, ...]:
        return self.assessment.rivals

    @property
    def n_rows_checked(self) -> int:
        return len(self.assessment.model.sample.y)

    def by(self, metric: str | None) -> "Report":
        """The same assessment, judged in another measure."""
        return self if metric == self.metric else report_on(self.assessment, metric)

    def __str__(self) -> str:
        reasons = filter(None, (self.expectation, self.finding, self.objection, *self.warnings, *self.details))
        return "\n".join([f"{self.headline}.", *(f"- {reason}" for reason in reasons), f"Next: {self.next_step}"])


def report_on(assessment: Assessment, asked: str | None = None) -> Report:
    errors, metric = assessment.errors, metric_for(assessment.model.target.task, asked)
    advice = advise(assessment, metric)
    found = findings_of(assessment, advice, metric)
    words = Wording(assessment, advice, found, metric)
    finding, reasons = words.finding(), reasons_for(assessment, advice.without_labels, metric)
    if finding != f"{words.verdict()}.":
        reasons.insert(0, f"The verdict from the training rows alone: {words.verdict()}.")
    # Labels that were not handed over leave the verdict and its figures as they were, and change only the advice.
    basis, judged = (errors.without_labels, REWEIGHTED) if found is None else (errors, ADAPTED)
    from_weights, from_rest = sources_of_gain(assessment, metric)
    return Report(
        metric=metric,
        advised=advice.advised,
        use=advice.ours,
        losses=advice.losses,
        verdict=advice.without_labels if found is None else advice.with_labels,
        verdict_without_labels=advice.without_labels,
        headline=words.headline(),
        expectation=words.expectation(),
        finding=finding,
        objection=words.objection(),
        warnings=tuple(words.warnings()),
        details=(*words.labels(), *words.own_model(), *reasons),
        advice=words.instruction(),
        next_step=f"{words.instruction()} {words.next_step()}",
        test_loss=basis.loss(REWEIGHTED, metric) if found is None else found.after,
        unweighted_loss=basis.loss(UNWEIGHTED, metric) if found is None else advice.losses[UNWEIGHTED],
        difference=basis.difference(judged, UNWEIGHTED, metric),
        own_loss=None if assessment.own is None else advice.losses.get(OWN) or errors.loss(OWN, metric),
        cross_validated_loss=errors.estimate.plain_error(REWEIGHTED, metric),
        gain_from_weights=from_weights,
        gain_from_imputation=from_rest,
        labels=found,
        bias=check_bias(assessment.model, errors.estimate, metric, assessment.divergence),
        assessment=assessment,
    )
