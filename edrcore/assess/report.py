"""The report: the evidence, read in one measure of error."""

from dataclasses import dataclass, field, replace

from edrcore.assess import wording
from edrcore.assess.bias import Bias, check_bias
from edrcore.assess.evidence import Evidence
from edrcore.assess.rivals import Rival
from edrcore.assess.shift import Shift
from edrcore.assess.variance import Variance
from edrcore.assess.verdict import Verdict, with_labels, without_labels
from edrcore.evaluation.estimates import Interval
from edrcore.evaluation.metrics import Metric, metric_for
from edrcore.labels.findings import ADAPTED, Findings, more_labels_needed, rule_changes
from edrcore.methods.learners.recipe import FLAT, REWEIGHTED, UNWEIGHTED
from edrcore.methods.weights.kernel import mean_one

MIN_CREDIT = 0.25  # of the gain, below which the headline does not credit the weights


@dataclass(frozen=True, eq=False)
class Report:
    """What `diagnose` returns. Its docstring describes the fields."""

    verdict: Verdict
    reasons: tuple[str, ...]  # the first is `expectation`
    next_step: str  # `advice`, and then what to do to learn more
    metric: Metric
    test_loss: Interval
    unweighted_loss: Interval
    difference: Interval
    cross_validated_loss: float
    shift: Shift
    variance: Variance
    bias: Bias
    rivals: tuple[Rival, ...]
    n_rows_checked: int
    headline: str
    use: str
    advice: str
    expectation: str
    gain_from_weights: float
    gain_from_imputation: float
    own_loss: Interval | None
    objection: str
    labels: Findings | None
    evidence: Evidence = field(repr=False)

    def by(self, metric: str | None) -> "Report":
        """The same evidence, judged in another measure."""
        return self if metric == self.metric else report_on(self.evidence, metric)

    def __str__(self) -> str:
        opening = f"{self.headline}. {self.objection}".rstrip()
        return "\n".join([opening, *(f"- {reason}" for reason in self.reasons), f"Next: {self.next_step}"])


def report_on(evidence: Evidence, asked: str | None = None) -> Report:
    training, evaluation, measured = evidence.model.training, evidence.evaluation, evidence.measured
    metric = metric_for(evaluation.target.task, asked)
    verdict = earlier = without_labels(evidence, metric)
    advised = REWEIGHTED if earlier is Verdict.REWEIGHT else UNWEIGHTED
    from_weights, from_rest = _sources_of_gain(evidence, metric)

    found, source, judged = None, evaluation, REWEIGHTED
    if measured is None:
        expectation = wording.expectation(evidence, verdict, metric)
        reasons = [expectation, *_reasons(evidence, verdict, metric, from_weights, from_rest)]
    else:
        verdict, source, judged = with_labels(earlier, measured, metric), measured, ADAPTED
        found = _findings(evidence, metric, overturned=verdict is not earlier)
        expectation = wording.measurement(found, metric)
        n_unlabelled = training.n_test - found.n_labels
        reasons = [expectation, *wording.findings(found, earlier, verdict, n_unlabelled)]
        other = UNWEIGHTED if found.adapted_from == REWEIGHTED else REWEIGHTED
        if measured.is_gain(other, ADAPTED, metric):
            reasons.append(
                f"On these labels the {other} model, with no correction, is clearly better than the adapted one."
            )
        reasons += [note.text for note in evidence.model.label_notes]

    headline = wording.HEADLINES[verdict]
    # The gain is split without labels, so the split says nothing about a gain that only labels have shown.
    is_split = verdict is earlier is Verdict.REWEIGHT
    if is_split and from_weights < MIN_CREDIT * (from_weights + from_rest) and from_rest > 0:
        headline = (
            f"The reweighted model helps, through {training.recipe.learner.besides_weights} more than its weights"
        )
    if found is not None and found.rule_changed:
        headline = f"The rule has changed, and the model is corrected with your {found.n_labels:,} labels"
    elif found is not None and measured is not None and measured.is_gain(ADAPTED, found.adapted_from, metric):
        headline = f"Your {found.n_labels:,} labels clearly improve the model"
    advice = wording.advice(verdict, found)
    own = next((each for each in (source, evaluation) if wording.OWN in each.predictions), None)
    return Report(
        verdict=verdict,
        reasons=(*reasons, *wording.own_model(evidence, advised, metric)),
        next_step=f"{advice} {wording.next_step(evidence, verdict, found)}",
        metric=metric,
        test_loss=source.loss(judged, metric),
        unweighted_loss=source.loss(UNWEIGHTED, metric),
        difference=source.difference(judged, UNWEIGHTED, metric),
        cross_validated_loss=evaluation.plain_error(REWEIGHTED, metric),
        shift=evidence.shift,
        variance=evidence.variance,
        bias=check_bias(training, metric, evidence.divergence),
        rivals=evidence.rivals,
        n_rows_checked=len(training.rows),
        headline=headline,
        use=advised if found is None else ADAPTED,
        advice=advice,
        expectation=expectation,
        gain_from_weights=from_weights,
        gain_from_imputation=from_rest,
        own_loss=None if own is None else own.loss(wording.OWN, metric),
        objection=wording.objection(evidence, verdict, advised, metric),
        labels=found,
        evidence=evidence,
    )


def _sources_of_gain(evidence: Evidence, metric: Metric) -> tuple[float, float]:
    """The estimated gain from the weights, and that which remains with flat weights."""
    evaluation = evidence.evaluation
    base, ours = (evaluation.error(name, metric) for name in (UNWEIGHTED, REWEIGHTED))
    if FLAT not in evaluation.predictions:
        return base - ours, 0.0
    flat = ours if evidence.flat_weights else evaluation.error(FLAT, metric)
    return flat - ours, base - flat


def _reasons(evidence: Evidence, verdict: Verdict, metric: Metric, from_weights: float, from_rest: float) -> list[str]:
    unsupported = (
        [] if verdict is Verdict.UNRELIABLE and evidence.lacks_support else wording.unsupported(evidence.shift)
    )
    if verdict is Verdict.NO_SHIFT:
        return [*wording.no_shift(evidence), *unsupported]
    if verdict is Verdict.UNRELIABLE:
        first = [reason for reason, _ in wording.doubts(evidence)]
    else:
        first = wording.gain(evidence, verdict, metric, from_weights, from_rest)
    return [*first, *unsupported, wording.what_moved(evidence.shift)]


def _findings(evidence: Evidence, metric: Metric, overturned: bool) -> Findings:
    measured, name = evidence.measured, evidence.model.name
    assert measured is not None
    training = evidence.model.training
    on_own_rows = {name: evidence.model.base.predict(training.sample.train)}
    fitted = replace(
        evidence.evaluation, predictions=on_own_rows, carry=mean_one(training.weighting.weights[training.rows])
    )
    how = rule_changes(measured, evidence.evaluation, fitted, name)
    return Findings(
        n_labels=len(measured.y),
        adapted_from=name,
        before=measured.loss(name, metric),
        after=measured.loss(ADAPTED, metric),
        change=measured.difference(ADAPTED, name, metric),
        reweighting=measured.difference(REWEIGHTED, UNWEIGHTED, metric),
        rule_changed=bool(how),
        how=how,
        overturned=overturned,
        more_needed=more_labels_needed(measured, metric),
    )
