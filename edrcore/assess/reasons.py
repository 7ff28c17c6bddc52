"""The reasons for the verdict that needs no labels, in plain text, each derived from the figures that it describes."""

import numpy as np

from edrcore.assess.assessment import MIN_EFFECTIVE_ROWS, Assessment
from edrcore.assess.estimates import MIN_GAIN
from edrcore.assess.metrics import Metric
from edrcore.assess.rounding import p_text, relative
from edrcore.assess.shift import SIGNIFICANCE, Shift
from edrcore.assess.verdict import Verdict
from edrcore.methods.variants import FLAT, REWEIGHTED, UNWEIGHTED
from edrcore.tables.names import listing, number, quote

FEW_ROWS = 50


def reasons_for(assessment: Assessment, verdict: Verdict, metric: Metric) -> list[str]:
    shift = assessment.shift
    outside = [] if verdict is Verdict.UNRELIABLE and assessment.lacks_support else unsupported(shift)
    if verdict is Verdict.NO_SHIFT:
        return [*no_shift(assessment), *outside]
    if verdict is Verdict.UNRELIABLE:
        first = [reason for reason, _ in doubts(assessment)]
    else:
        first = gain(assessment, verdict, metric, *sources_of_gain(assessment, metric))
    return [*first, *outside, *[what_moved(shift)] * shift.detected]


def sources_of_gain(assessment: Assessment, metric: Metric) -> tuple[float, float]:
    """The estimated gain from the weights, and that which remains with flat weights."""
    estimate = assessment.errors.estimate
    base, ours = (estimate.error(name, metric) for name in (UNWEIGHTED, REWEIGHTED))
    if FLAT not in estimate.predictions:
        return base - ours, 0.0
    flat = ours if assessment.flat_weights else estimate.error(FLAT, metric)
    return flat - ours, base - flat


def gain(assessment: Assessment, verdict: Verdict, metric: Metric, from_weights: float, from_rest: float) -> list[str]:
    evaluation = assessment.errors.estimate
    difference, base = evaluation.difference(REWEIGHTED, UNWEIGHTED, metric), evaluation.error(UNWEIGHTED, metric)
    if not base > 0:
        return []
    share = difference.estimate / base
    change = f"Going by the training rows, reweighting changes the error by {relative(difference, base)}"
    if verdict is not Verdict.REWEIGHT:
        if difference.low > 0:
            return [f"{change}, which is a loss."]
        if difference.high < 0 and -share >= MIN_GAIN:
            return [f"{change}, but the unweighted model is already all but exact."]
        small = f", which is under the {MIN_GAIN:.0%} that is worth having"
        return [f"{change}{small if 0 < -share < MIN_GAIN else ', so there may be no gain'}."]
    other = assessment.model.learner.besides_weights
    if not other:
        return [f"{change}, all of it from the weights."]
    if assessment.flat_weights:
        return [f"{change}, all of it from {other}, as the weights are nearly flat."]
    of_weights = float(np.clip(from_weights / (from_weights + from_rest), 0, 1))
    return [f"{change}, with {of_weights:.0%} of that gain from the weights and {1 - of_weights:.0%} from {other}."]


def no_shift(assessment: Assessment) -> list[str]:
    shift = assessment.shift
    reasons = [f"The tables show no clear difference ({p_text(shift.p_value)}; a shift needs p < {SIGNIFICANCE})."]
    if min(assessment.variance.n_rows, shift.n_test) < FEW_ROWS:
        reasons.append("With so few rows, only a large shift would show.")
    return reasons


def doubts(assessment: Assessment) -> list[tuple[str, str]]:
    """Why the verdict is unreliable. Each is a reason, and a remedy besides labelling."""
    found = []
    if assessment.is_stuck:
        found.append(
            ("The predictions rely on a column whose real values are not in the test rows.", "mend that column")
        )
    if assessment.lacks_support:
        reason = f"{unsupported(assessment.shift)[0]} No weights can stand in for rows that are not there."
        found.append((reason, "rely only on the rows marked as in support"))
    if assessment.contradicted:
        rival = assessment.rivals[0]
        reason = (
            f"Projections on {quote(rival.chosen.name)} and on {quote(rival.other.name)} fit the training rows "
            f"about equally well. Yet their predictions for the test rows differ by {number(rival.disagreement)}, "
            f"while each claims an error of at most {number(rival.claimed_error)}."
        )
        found.append((reason, "leave out any column that you know to be a proxy for another"))
    if assessment.too_few_rows:
        variance = assessment.variance
        repeats = ", and some of those repeat one another" * (assessment.independent_share < 1)
        reason = f"The weights rest on about {variance.ess:.0f} of the {variance.n_rows:,} training rows{repeats}."
        if variance.n_rows * assessment.independent_share < 2 * MIN_EFFECTIVE_ROWS:
            remedy = "add more training rows"
        else:
            remedy = "try a larger λ" + " or a smaller K" * (assessment.model.projection.shape[1] > 1)
        found.append((reason, remedy))
    return found


def unsupported(shift: Shift) -> list[str]:
    if not shift.n_unsupported:
        return []
    at_fault = sorted((column for column in shift.columns if column.unsupported), key=lambda each: -each.unsupported)
    return [
        f"The predictions for {of_test_rows(shift.n_unsupported, shift.n_test)} are extrapolated from "
        f"the training values of {listing([column.name for column in at_fault], 3)}, so their error may be far larger."
    ]


def of_test_rows(n_rows: int, n_test: int) -> str:
    return f"all {n_test:,} test rows" if n_rows == n_test else f"{n_rows:,} of the {n_test:,} test rows"


def what_moved(shift: Shift) -> str:
    opening = f"The tables differ ({p_text(shift.p_value)})"
    if not shift.moved:
        return f"{opening}, though in no single column."
    # Many small columns can add up to a large share, so it is stated.
    names, share = listing([column.name for column in shift.moved]), sum(column.relevance for column in shift.moved)
    which = "that column gives" if len(shift.moved) == 1 else "those columns give"
    return f"{opening} in {names}. In training, {which} {share:.0%} of the features' power to predict the target."
