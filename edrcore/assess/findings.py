"""What labelled test rows say: the error before and after, whether the rule has changed, and what is still open."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from edrcore.arrays import Floats
from edrcore.assess.advice import Advice
from edrcore.assess.assessment import Assessment
from edrcore.assess.estimates import MIN_GAIN, Evaluation, Interval
from edrcore.assess.metrics import METRICS, Metric, in_sentence
from edrcore.assess.segments import changed_place
from edrcore.methods.sample import by_class
from edrcore.methods.variants import ADAPTED, REWEIGHTED, UNWEIGHTED
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.tables.names import number, quote

SIGNIFICANCE = 0.01  # for each way in which the rule may differ
SLOPE_SLACK = 0.15  # the standard deviation by which a slope differs anyway, as weights match the tables only roughly


@dataclass(frozen=True)
class Findings:
    n_labels: int
    adapted_from: str  # "reweighted" or "unweighted"
    before: Interval
    after: Interval  # each label scored by an adaptation that was fitted without it
    change: Interval  # after minus before
    reweighting: Interval  # the reweighted model's error minus the unweighted one's, neither adapted
    rule_changed: bool
    how: tuple[str, ...]  # each way in which it differs, such as "real values run 40% above the predictions"
    overturned: bool  # the labels give another verdict than the label-free checks did
    more_needed: int | None  # about how many more labels would settle whether reweighting helps; None if it is settled


def findings_of(assessment: Assessment, advice: Advice, metric: Metric) -> Findings | None:
    """None unless labels were handed over."""
    errors, adaptation = assessment.errors, assessment.adaptation
    if adaptation is None:
        return None
    how = rule_changes(assessment, advice.without_labels.variant)  # the model that training favoured
    return Findings(
        n_labels=len(adaptation.labelled.y),
        adapted_from=adaptation.base,
        before=advice.losses[adaptation.base],
        after=advice.losses.get(ADAPTED) or errors.loss(ADAPTED, metric),
        change=errors.difference(ADAPTED, adaptation.base, metric),
        reweighting=errors.difference(REWEIGHTED, UNWEIGHTED, metric),
        rule_changed=bool(how),
        how=how,
        overturned=advice.with_labels is not advice.without_labels,
        more_needed=more_labels_needed(errors.judge(metric), metric),
    )


def rule_changes(assessment: Assessment, name: str) -> tuple[str, ...]:
    """A model's errors on the labelled test rows, where they differ from its errors on similar training rows.

    Without that comparison, a model that is too simple for an unchanged rule would look like a changed rule. The
    training rows' held-out predictions come from other fits, and the model's own are flattered. A change must differ
    from both.
    """
    model, expected, target = assessment.model, assessment.errors.estimate, assessment.model.target
    if (measured := assessment.errors.judge(METRICS[target.task][0])) is None:
        return ()
    on_own_rows = {name: model.fits[name].predicted(model.sample.train)}
    fitted = replace(expected, predictions=on_own_rows, reweighting=model.weights)
    columns = np.asarray if target.classes is None else by_class
    here, *references = (
        (columns(each.predictions[name].values), columns(target.encode(each.y)), each.weights)
        for each in (measured, expected, fitted)
    )
    (predicted, real, _), n_columns = here, here[0].shape[1]
    level, slope = (
        np.max([_p_values(here, there, by_slope) for there in references], axis=0) * max(n_columns - 1, 1)
        for by_slope in (False, True)
    )
    found = []
    if level.min() < SIGNIFICANCE:
        at = 1 if n_columns == 2 else int(level.argmin())
        found.append(_level_text(measured, predicted[:, at].mean(), real[:, at].mean(), at))
    if slope.min() < SIGNIFICANCE:
        times = 1 + _trend(*here, True)[0][slope.argmin()]
        what = "real values" if target.classes is None else "real chances"
        if times < 0:
            found.append(f"{what} fall where the predictions rise")
        else:
            found.append(f"{what} move {times:.2g} times as much as the predictions do")
    if (place := changed_place(assessment, name)) is not None and (found or place.p_value < SIGNIFICANCE):
        found.insert(0, str(place))
    metric = METRICS[target.task][0]
    now, foreseen = measured.loss(name, metric), expected.loss(name, metric)
    if not found and now.low > foreseen.high:
        error = f"the {in_sentence(metric)} is {number(now.estimate)}"
        found.append(f"{error}, where training led one to expect {number(foreseen.estimate)}")
    return tuple(found)


def more_labels_needed(measured: Evaluation | None, metric: Metric) -> int | None:
    """Until the interval for the difference is clear of zero, or too narrow to hold a gain worth having."""
    if measured is None or measured.coverage >= 1:
        return None
    difference = measured.difference(REWEIGHTED, UNWEIGHTED, metric)
    worth = MIN_GAIN * measured.error(UNWEIGHTED, metric)
    if not np.isfinite(difference.low) or difference.high < 0 or difference.low >= -worth or worth == 0:
        return None
    allowed = max(abs(difference.estimate), difference.estimate + worth)
    needed = len(measured.y) * (((difference.high - difference.estimate) / allowed) ** 2 - 1)
    step = 10 ** max(int(np.log10(max(needed, 1))), 1)
    return int(max(np.ceil(needed / step), 1) * step)


def _trend(predicted: Floats, real: Floats, weights: Floats, by_slope: bool) -> tuple[Floats, Floats]:
    """For each column, the residuals' mean or their slope in the prediction, and its sampling variance."""
    shares, residuals = weights / weights.sum(), real - predicted
    centred, rest = predicted - shares @ predicted, residuals - shares @ residuals
    spread = shares @ centred**2 + 1e-12
    slope = shares @ (centred * rest) / spread
    pulls = centred * (rest - slope * centred) / spread if by_slope else rest
    # The larger of the robust and the plain variance, as a few rows can make either far too small.
    plain = shares @ rest**2 / (spread if by_slope else 1) / effective_sample_size(weights)
    variance = np.maximum(shares**2 @ pulls**2, plain)
    return (slope, variance + SLOPE_SLACK**2 / 2) if by_slope else (shares @ residuals, variance)


def _p_values(here: tuple[Floats, ...], there: tuple[Floats, ...], by_slope: bool) -> Floats:
    (effect, variance), (usual, usual_variance) = (_trend(*each, by_slope) for each in (here, there))  # type: ignore[call-arg,arg-type]
    # A few labels of a rare outcome are often all alike, so their variance is at least training's for as many rows.
    slack = SLOPE_SLACK**2 / 2 * by_slope
    least = (usual_variance - slack) * effective_sample_size(there[2]) / len(here[1]) + slack
    t = np.abs(effect - usual) / np.sqrt(np.maximum(variance, least) + usual_variance + 1e-24)
    return 2 * stdtr(max(len(here[1]) - 2, 1), -t)


def _level_text(measured: Evaluation, predicted: float, real: float, column: int) -> str:
    target = measured.target
    if target.classes is not None:
        return f"{real:.0%} of the rows are {quote(target.classes[column])}, where the model expected {predicted:.0%}"
    predicted, real = (value * target.scale + target.centre for value in (predicted, real))
    side = "above" if real > predicted else "below"
    if target.bounds[0] >= 0 and predicted > 0 and 0.02 < abs(real / predicted - 1) < 5:
        return f"real values run {abs(real / predicted - 1):.0%} {side} the predictions"
    return f"real values run {number(abs(real - predicted))} {side} the predictions"
