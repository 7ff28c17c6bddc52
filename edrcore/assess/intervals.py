"""An interval for each row's value: conformal, on held-out residuals divided by the size to expect there.

With weights that make the held-out rows stand for the test rows, it covers its level's share of the test rows, provided
that the rule for y is the same there (Tibshirani et al. 2019). By default it is widened for the usual change in that
rule. Labels rescale the held-out residuals, and take their place as they grow in number.
"""

import numpy as np

from edrcore.arrays import Floats
from edrcore.assess.expected import change_for
from edrcore.assess.ranges import ROW_GROWTH
from edrcore.methods.variants import UNWEIGHTED
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.model.adaptation import Adaptation
from edrcore.model.model import Model

TRAINING_WORTH = 30  # labels, for the shape of the residuals
SCALE_WORTH = 5  # labels, for their size


def half_widths(
    model: Model, variant: str | Adaptation, noise: Floats, extrapolated: Floats, level: float, same_rule: bool
) -> Floats:
    """In the coded target's units, for rows with this `Model.noise`, which may be off by `extrapolated` besides."""
    name = variant if isinstance(variant, str) else variant.base
    scores, weights = model.held_out.scales[name].scores, model.held_out.weights + model.test_loss_weights
    # The fit's own test rows set the allowance, so that a row's interval never depends on the rows beside it.
    growth = np.hypot(1, ROW_GROWTH * change_for(model, model.test_predictions[UNWEIGHTED].values, same_rule))
    factor, sizes = conformal_factor(scores, weights, level), np.hypot(noise, extrapolated / 2)
    if isinstance(variant, str):
        return growth * factor * sizes
    labelled, n_labels = variant.sample, len(variant.sample.y)
    expected = np.hypot(model.noise(name, labelled.train), model.support.check(labelled.train).amount / 2)
    seen = np.abs(labelled.y - variant.held_out.values[variant.usable])[:, 0] / expected
    usual = np.average(scores, weights=weights) + 1e-300
    ratio = (SCALE_WORTH * growth + seen.sum() / usual) / (SCALE_WORTH + n_labels)
    pooled = np.r_[ratio * scores, seen], np.r_[TRAINING_WORTH * weights / weights.sum(), np.ones(n_labels)]
    return conformal_factor(*pooled, level) * sizes


def interval_ends(model: Model, predicted: Floats, half: Floats, bounds: tuple[float, float]) -> Floats:
    """(n, 2), in the user's units. A prediction that crosses a bound, as the user's own may, stays in its interval."""
    low, high = np.minimum(bounds[0], predicted), np.maximum(bounds[1], predicted)
    ends = (predicted + half[:, None] * [-1, 1]).clip(low, high)
    return np.column_stack([model.target.labels(end[:, None]) for end in ends.T])


def conformal_factor(scores: Floats, weights: Floats, level: float) -> float:
    """What to multiply an expected size by, for an interval that holds `level` of the rows."""
    n_rows = effective_sample_size(weights)
    reachable = min(level, n_rows / (n_rows + 1))
    # The new row counts as one more, with an unknown residual.
    share = min(reachable * (n_rows + 1) / n_rows, 1) - 1e-12
    quantile = np.quantile(scores, max(share, 0), weights=weights, method="inverted_cdf")
    # Past the largest residual, conformal intervals are infinite. An exponential tail gives a usable one.
    return float(quantile * np.log1p(-level) / np.log1p(-reachable))
