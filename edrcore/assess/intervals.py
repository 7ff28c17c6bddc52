"""An interval for each row's value: conformal, on held-out residuals divided by the size to expect there.

With weights that make the held-out rows stand for the test rows, it covers its level's share of the test rows, provided
that the rule for y is the same there (Tibshirani et al. 2019). With labelled test rows it needs no such assumption.
"""

import numpy as np

from edrcore.arrays import Floats
from edrcore.assess.expected import estimate_for
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.model.adaptation import Adaptation
from edrcore.model.model import Model


def half_widths(model: Model, variant: str | Adaptation, rows: Floats, extrapolated: Floats, level: float) -> Floats:
    """For encoded rows, in the coded target's units. `extrapolated` is how far each may be off for lack of support."""
    name = variant if isinstance(variant, str) else variant.base
    fit, scale = model.fits[name], model.held_out.scales[name]
    if isinstance(variant, str):
        weights = model.held_out.weights + estimate_for(model, model.sample.test, model.n_test).weights
        factor = conformal_factor(scale.scores, weights, level)
    else:
        labelled = variant.sample
        sizes = np.abs(labelled.y - variant.held_out.values)[:, 0]
        factor = conformal_factor(
            sizes / scale(labelled.train, fit.predict(labelled.train)), np.ones(len(sizes)), level
        )
    return factor * np.hypot(scale(rows, fit.predict(rows)), extrapolated / 2)


def interval_ends(model: Model, predicted: Floats, half: Floats, bounds: tuple[float, float]) -> Floats:
    """(n, 2), in the user's units. A prediction that crosses a bound, as the user's own may, stays in its interval."""
    ends = (predicted + half[:, None] * [-1, 1]).clip(
        np.minimum(bounds[0], predicted), np.maximum(bounds[1], predicted)
    )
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
