"""Final models on all features."""

import numpy as np

from edrcore.arrays import Floats
from edrcore.solver.linear import fit_linear, scores_of
from edrcore.solver.sample import Sample

PENALTY_GRID = np.logspace(1, -4, 11)
MAX_VALIDATION_ROWS = 5000


def validated_fit(sample: Sample, weights: Floats, rng: np.random.Generator) -> Floats:
    """The weighted fit on every column of `sample.train`, with its ridge penalty chosen by weighted validation."""
    X, y, loss = sample.train, sample.y, sample.loss
    held_out = np.zeros(len(PENALTY_GRID))
    for held in sample.folds(5, rng):
        if not weights[~held].any():
            continue
        coef = None
        for i, penalty in enumerate(PENALTY_GRID):
            coef = fit_linear(X[~held], y[~held], weights[~held], loss, penalty, coef)
            held_out[i] += weights[held] @ loss.value(scores_of(X[held], coef), y[held])
    return fit_linear(X, y, weights, loss, PENALTY_GRID[held_out.argmin()])


def widen(projection: Floats, coef: Floats) -> Floats:
    """Coefficients on the projected rows, restated on the features."""
    return np.vstack([projection @ coef[:-1], coef[-1]])
