"""The bounds that the training rows show for a numeric target, such as zero for a count or a price.

A range that merely happens to stop short of 0 or 100 shows nothing. Values must pile up on a bound, or their spread
must shrink towards it.
"""

import numpy as np
from scipy.stats import spearmanr

from edrcore.arrays import Floats, sample_rows
from edrcore.methods.forest import ExtraTrees
from edrcore.methods.losses import Squared
from edrcore.methods.sample import Sample
from edrcore.methods.solver.ridge import Validation
from edrcore.methods.solver.starts import promising_columns
from edrcore.methods.target import NO_BOUNDS, Bounds

CEILINGS = (1.0, 100.0)  # of a share and of a percentage
MAX_ROWS = 1500
SIGNIFICANCE = 0.001
# The spread grows as the distance from the bound to this power, or more. It is 1/2 for counts, and 1 for prices.
MIN_POWER = 0.2


def shown_bounds(train: Floats, y: Floats, rng: np.random.Generator) -> Bounds:
    """`train` holds the encoded rows, and `y` (n,) the target in the user's units."""
    if y.max() <= 0 and y.min() < 0:
        low, high = shown_bounds(train, -y, rng)
        return -high, -low + 0.0  # adding zero turns -0.0 into 0.0
    values, counts = np.unique(y, return_counts=True)
    low = float(values[0]) if _is_pile(values, counts) else NO_BOUNDS[0]
    high = float(values[-1]) if _is_pile(values[::-1], counts[::-1]) else NO_BOUNDS[1]
    ceiling = next((top for top in CEILINGS if top / 2 < y.max() <= top), None) if np.isinf(high) else None
    if y.min() < 0 or len(values) < 3 or (np.isfinite(low) and ceiling is None):
        return low, high
    rows = sample_rows(len(y), MAX_ROWS, rng)
    predicted = _held_out_predictions(train[rows], y[rows], rng)
    sizes = np.abs(y[rows] - predicted)
    top = high if ceiling is None else ceiling
    # Each end is judged on the rows nearer to it. A share's spread shrinks at both, so each then needs less proof.
    upper = predicted > top / 2
    ends = (sizes[~upper], predicted[~upper]), (sizes[upper], top - predicted[upper])
    at_both = _shrinks(sizes, np.minimum(predicted, top - predicted)) and all(_shrinks(*end, 0.1) for end in ends)
    if ceiling is not None and (at_both or _shrinks(*ends[1])):
        high = ceiling
    if np.isinf(low) and (at_both or _shrinks(*ends[0]) or _shrinks(sizes, predicted)):
        low = 0.0
    return low, high


def _is_pile(values: Floats, counts: np.ndarray) -> bool:
    """Whether the first of the sorted values holds more rows than a tail that thins out would leave there."""
    if len(values) < 2 or counts[0] < max(5, 0.01 * counts.sum()):
        return False
    # A count has more ones and twos than zeros, yet many zeros and nothing beyond them show that it stops there.
    return bool(counts[0] >= 3 * counts[1:4].mean() or (values[0] == 0 and counts[0] >= 0.05 * counts.sum()))


def _held_out_predictions(train: Floats, y: Floats, rng: np.random.Generator) -> Floats:
    """From a forest, alone or on a linear model's residuals, so that a poor fit at one end is not taken for spread."""
    centre, scale = y.mean(), y.std() or 1.0
    coded = ((y - centre) / scale)[:, None]
    X = train[:, promising_columns(train - train.mean(axis=0), coded)]
    validation = Validation(Sample(X, coded, X, Squared()), rng)
    linear = validation.fit(np.ones(len(y))).held_out_scores
    features, offsets = np.hstack([X, linear]), np.hstack([linear, np.zeros_like(linear)])
    predicted = offsets.copy()
    for held in validation.folds:
        forest = ExtraTrees.fit(features[~held], (coded - offsets)[~held], 8, min_leaf=4, max_features=20, rng=rng)
        predicted[held] += forest.predict(features[held])
    return centre + scale * predicted[:, np.abs(predicted - coded).sum(axis=0).argmin()]


def _shrinks(sizes: Floats, distances: Floats, significance: float = SIGNIFICANCE) -> bool:
    """Whether residuals of these sizes are clearly smaller where the prediction lies nearer a bound."""
    if len(sizes) < 20 or not (np.ptp(sizes) > 0 and np.ptp(distances) > 0):
        return False
    near, _, far = np.array_split(np.argsort(distances), 3)
    nearer = max(float(np.median(distances[near])) / max(float(np.median(distances[far])), 1e-300), 0.01)
    is_steep = sizes[near].mean() <= nearer**MIN_POWER * sizes[far].mean()
    return bool(is_steep and spearmanr(distances, sizes, alternative="greater").pvalue < significance)
