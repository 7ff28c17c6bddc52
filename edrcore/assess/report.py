"""The report: an assessment as users read it, in one measure of error."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from edrcore.assess.advice import advise
from edrcore.assess.assessment import Assessment
from edrcore.assess.bias import Bias, check_bias
from edrcore.assess.change import Change
from edrcore.assess.decision import Chances, Decision
from edrcore.assess.estimates import Interval
from edrcore.assess.findings import Findings, findings_of
from edrcore.assess.means import means, training_means
from edrcore.assess.metrics import Metric, metric_for, row_metric
from edrcore.assess.reasons import reasons_for, sources_of_gain
from edrcore.assess.rivals import Rival
from edrcore.assess.segments import segments_of
from edrcore.assess.shift import Shift
from edrcore.assess.variance import Variance
from edrcore.assess.verdict import Verdict
from edrcore.assess.wording import Wording, totals_in_words
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, TRIVIAL, UNWEIGHTED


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
    trivial_loss: Interval  # of always guessing the training mean, or the classes' shares
    cross_validated_loss: float
    gain_from_weights: float
    gain_from_imputation: float
    labels: Findings | None
    bias: Bias
    assessment: Assessment = field(repr=False)
    _segments: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False)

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

    @cached_property
    def change(self) -> Change:
        """What changed between the tables, what that costs, and where."""
        name = self.labels.adapted_from if self.advised == ADAPTED and self.labels else self.advised
        name = name if name in self.assessment.errors.estimate.predictions else self.use.replace(ADAPTED, UNWEIGHTED)
        return Change(self.assessment, name, *self._by_row(name))

    def segments(self, column: str) -> pd.DataFrame:
        """The advised model's error and the target's mean, for each level, band or period of any column."""
        if column not in self._segments:
            self._segments[column] = segments_of(self.assessment, column, self.advised, *self._by_row(self.advised))
        return self._segments[column].copy()

    @cached_property
    def mean(self) -> Interval | dict[Hashable, Interval]:
        """Of the target over the test rows or, by class, its share of them."""
        return self._by_class(means(self.assessment, self.assessment.everyone))

    @property
    def total(self) -> Interval | dict[Hashable, Interval]:
        """The mean times the number of test rows, or times the sum of their survey weights."""
        size = float(self.assessment.weights.sum())
        return (
            self.mean * size
            if isinstance(self.mean, Interval)
            else {name: each * size for name, each in self.mean.items()}
        )

    @property
    def training_mean(self) -> float | dict[Hashable, float]:
        return self._by_class(training_means(self.assessment).tolist())

    @property
    def totals(self) -> str:
        """`mean` and `total` in words."""
        return totals_in_words(self.assessment)

    def decision(
        self,
        threshold: float | None = None,
        *,
        sensitivity: float | None = None,
        costs: tuple[float, float] | None = None,
        event: Hashable | None = None,
    ) -> Decision:
        """What flagging one class would achieve: by default 1, yes or true, or else the rarest.

        Give a threshold on its chance, the sensitivity that you want, or the costs of a missed case and a false alarm.
        """
        return Chances.of(self.assessment, self.advised, event).decision(threshold, sensitivity, costs)

    def calibration(self, event: Hashable | None = None) -> pd.DataFrame:
        """The calibration curve for the test population, of one class, which defaults as in `decision`."""
        return Chances.of(self.assessment, self.advised, event).calibration()

    def worth_of_labels(self, counts: Iterable[int] = (10, 30, 100)) -> dict[int, Interval]:
        """The error's range after each number of labels, if they bore out the estimate."""
        errors = self.assessment.errors
        return {n: errors.foreseen(self.advised, self.metric, n) for n in counts if n < len(self.assessment.rows)}

    def _by_row(self, name: str) -> tuple[Metric, Interval]:
        """A measure that is a mean over rows, so that parts add up, and a model's loss in it."""
        metric = row_metric(self.metric)
        is_known = metric == self.metric and name in self.losses
        return metric, self.losses[name] if is_known else self.assessment.errors.loss(name, metric)

    def _by_class(self, values: list) -> Any:
        classes = self.assessment.model.target.classes
        return values[0] if classes is None else dict(zip(classes.tolist(), values, strict=True))

    def by(self, metric: str | None) -> "Report":
        """The same assessment, judged in another measure."""
        return self if metric == self.metric else report_on(self.assessment, metric)

    def __str__(self) -> str:
        reasons = filter(None, (self.expectation, self.finding, self.objection, *self.warnings, *self.details))
        bullets = (f"- {reason}" for reason in reasons)
        return "\n".join([f"{self.headline}.", *bullets, self.totals, f"Next: {self.next_step}"])


def report_on(assessment: Assessment, asked: str | None = None) -> Report:
    errors, metric = assessment.errors, metric_for(assessment.model.target.task, asked)
    advice = advise(assessment, metric)
    found = findings_of(assessment, advice, metric)
    words = Wording(assessment, advice, found, metric)
    finding, reasons = words.finding(), reasons_for(assessment, advice.without_labels, metric)
    if finding != f"{words.verdict()}.":
        reasons.insert(0, f"Going by the training rows alone, {words.verdict()[0].lower()}{words.verdict()[1:]}.")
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
        details=(*words.decision(), *words.labels(), *words.own_model(), *reasons),
        advice=words.instruction(),
        next_step=f"{words.instruction()} {words.next_step()}",
        test_loss=basis.loss(REWEIGHTED, metric) if found is None else found.after,
        unweighted_loss=basis.loss(UNWEIGHTED, metric) if found is None else advice.losses[UNWEIGHTED],
        difference=basis.difference(judged, UNWEIGHTED, metric),
        own_loss=None if assessment.own is None else advice.losses.get(OWN) or errors.loss(OWN, metric),
        trivial_loss=errors.loss(TRIVIAL, metric),
        cross_validated_loss=errors.estimate.plain_error(REWEIGHTED, metric),
        gain_from_weights=from_weights,
        gain_from_imputation=from_rest,
        labels=found,
        bias=check_bias(assessment.model, errors.estimate, metric, assessment.divergence),
        assessment=assessment,
    )
