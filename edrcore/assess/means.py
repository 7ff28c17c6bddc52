"""The target's mean over the test rows, or a class's share of them.

The estimate is doubly robust: the mean prediction, plus the weighted mean of the held-out residuals. It is right if
either the model or the weights are. Like the error's, its range allows for the usual change, and labels narrow it.
"""

import numpy as np
from scipy.special import ndtri

from edrcore.arrays import Floats, Ints
from edrcore.assess.assessment import Assessment
from edrcore.assess.estimates import LEVEL, Interval
from edrcore.assess.expected import TRAINING_WORTH
from edrcore.assess.metrics import mean_and_influence
from edrcore.assess.ranges import MEAN_DRIFT, updated
from edrcore.methods.sample import by_class
from edrcore.methods.target import Target
from edrcore.methods.variants import REWEIGHTED, UNWEIGHTED
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.tables.schema.values import label

NORMAL_REACH = float(ndtri((1 + LEVEL) / 2))
NEGATIVE_AND_POSITIVE = (("0", "1"), ("no", "yes"), ("false", "true"))


def columns_of(target: Target, coded: Floats) -> Floats:
    """A column of numbers in the user's units, or one of shares for each class."""
    return coded * target.scale + target.centre if target.classes is None else by_class(coded)


def training_means(assessment: Assessment, members: np.ndarray | None = None) -> Floats:
    model = assessment.model
    return columns_of(model.target, model.y_mean[None] if members is None else model.sample.y[members]).mean(axis=0)


def default_event(assessment: Assessment) -> int:
    """The position of the class that a user looks for: the positive one, or else training's rarest."""
    classes = assessment.model.target.classes
    names = [] if classes is None else [label(each).casefold() for each in classes.tolist()]
    if (pair := tuple(sorted(names))) in NEGATIVE_AND_POSITIVE:
        return names.index(pair[1])
    return int(training_means(assessment).argmin())


def means(
    assessment: Assessment,
    positions: Ints,
    *,
    use_labels: bool = True,
    members: np.ndarray | None = None,
    offset: Floats | None = None,
) -> list[Interval]:
    """One for each column of `columns_of`, over the test rows at `positions`.

    For a segment, `members` marks its training rows, and `offset` is how far the whole table's labels moved the mean.
    """
    model, target, survey = assessment.model, assessment.model.target, assessment.weights[positions]
    estimate, known = assessment.errors.estimate, assessment.labels.within(positions)
    predicted, other = (columns_of(target, assessment.predicted[name].values) for name in (REWEIGHTED, UNWEIGHTED))
    residuals = columns_of(target, model.sample.y) - columns_of(target, estimate.predictions[REWEIGHTED].values)
    weights, n_rows = model.held_out.weights * (1 if members is None else members + 0.02), effective_sample_size(survey)
    noise = np.average(assessment.noise[positions] ** (2 if target.classes is None else 1), weights=survey)
    typical = np.average(model.noise(UNWEIGHTED) ** (2 if target.classes is None else 1), weights=estimate.weights)
    extrapolated = np.average(assessment.extrapolated[positions], weights=survey) * target.scale
    found = []
    for at in range(predicted.shape[1]):
        level, spread = mean_and_influence(predicted[positions, at], survey)
        correction, influence = mean_and_influence(residuals[:, at], weights)
        variance = np.average(residuals[:, at] ** 2, weights=estimate.weights) * noise / typical
        # Rows with survey weights stand for a population. Others are the population, and their features are known.
        sampling = estimate.standard_error(influence) ** 2 + variance / n_rows + spread @ spread * (np.ptp(survey) > 0)
        doubt = np.hypot(extrapolated, level + correction - np.average(other[positions, at], weights=survey)) / 2
        low, high = target.bounds if target.classes is None else (0, 1)
        # A rare or skewed target drifts by a share of its mean, which is far less than its residuals' spread.
        room = max(min(each - low, high - each) for each in (level + correction, training_means(assessment)[at]))
        drift = MEAN_DRIFT * assessment.change * min(np.sqrt(variance), room)
        half = np.sqrt(NORMAL_REACH**2 * sampling + doubt**2 + drift**2)
        centre = correction + (0 if offset is None else offset[at])
        residual = Interval(centre, centre - half, centre + half)
        if use_labels and (measured := known.measured) is not None and variance > 0:
            real = measured.y.astype(float) if target.classes is None else measured.y == target.classes[at]
            seen = real - columns_of(target, measured.predictions[REWEIGHTED].values)[:, at]
            residual = _given_labels(
                residual, seen, measured.weights, variance, measured.coverage, n_rows, bool(np.ptp(survey))
            )
        found.append(Interval(*np.clip(list(vars(residual + level).values()), low, high).tolist()))
    return found


def _given_labels(
    prior: Interval,
    seen: Floats,
    weights: Floats,
    usual_variance: float,
    coverage: float,
    n_rows: float,
    is_survey: bool,
) -> Interval:
    """The mean residual. The labelled rows' own share of it is known, unless the rows only stand for others."""
    mean, n_labels = float(np.average(seen, weights=weights)), effective_sample_size(weights)
    # Mostly training's variance, as a few labels of a rare or skewed target are often all alike.
    own = np.average((seen - mean) ** 2, weights=weights)
    variance = max(own, (TRAINING_WORTH * usual_variance + n_labels * own) / (TRAINING_WORTH + n_labels))
    if coverage >= 1 and not is_survey:
        return Interval(mean, mean, mean)
    deviation = np.sqrt(variance * (1 / n_labels + (0 if is_survey else 1 / (n_rows * (1 - coverage)))))
    rest = updated(prior, lambda each: -(((each - mean) / deviation) ** 2) / 2, mean, deviation)
    return rest if is_survey else rest * (1 - coverage) + coverage * mean
