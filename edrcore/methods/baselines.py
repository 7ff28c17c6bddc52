"""The weightings that the paper's rivals use."""

import numpy as np
from numpy.typing import ArrayLike

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.methods.fitting import Fitting
from edrcore.methods.losses import is_classification
from edrcore.methods.sample import class_numbers
from edrcore.methods.solver.starts import leading_directions
from edrcore.methods.solver.subspaces import random_basis
from edrcore.methods.weighting import Weighting
from edrcore.methods.weights.estimate import weights_from_encoded
from edrcore.methods.weights.kernel import mean_one

N_SLICES = 10


def on_all_features(fitting: Fitting, estimator: str) -> Weighting:
    """IW: ordinary importance weighting."""
    return Weighting(weights_from_encoded(fitting.sample.train, fitting.sample.test, estimator, fitting.rng("weights")))


def on_random_directions(fitting: Fitting, n_components: int) -> Weighting:
    """RP(K)."""
    return _on(random_basis(fitting.sample.train.shape[1], n_components, fitting.rng("random projection")), fitting)


def on_sliced_directions(fitting: Fitting, n_components: int) -> Weighting:
    """SIR(K): the first K directions of sliced inverse regression."""
    sample = fitting.sample
    directions = sliced_directions(sample.train, sample.y, is_classification(sample.loss))
    return _on(np.linalg.qr(directions[:, :n_components])[0], fitting)


def sliced_directions(X: Floats, y: Floats, classes: bool) -> Floats:
    """Sliced inverse regression (Li 1991): all D directions, the most informative first."""
    if classes:
        slices = class_numbers(y)
    else:
        slices = np.searchsorted(np.quantile(y[:, 0], np.linspace(0, 1, N_SLICES + 1)[1:-1]), y[:, 0])
    X = X - X.mean(axis=0)
    means = np.array([X[slices == s].mean(axis=0) * np.sqrt(np.mean(slices == s)) for s in np.unique(slices)])
    return leading_directions(means.T @ means, X)


def fixed(weights: ArrayLike, fitting: Fitting) -> Weighting:
    """Weights from elsewhere. Those of SUB are 1 for the subgroup's own training rows, and 0 for the others."""
    weights, n_rows = np.asarray(weights, float), len(fitting.sample.y)
    if weights.shape != (n_rows,) or not np.isfinite(weights).all() or weights.min() < 0:
        raise InputError(f"Weights must be {n_rows:,} finite numbers, 0 or more: one for each training row.")
    if np.count_nonzero(weights) < 2:
        raise InputError("Fewer than 2 training rows have any weight.")
    return Weighting(mean_one(weights))


def _on(projection: Floats, fitting: Fitting) -> Weighting:
    train, test = fitting.sample.train @ projection, fitting.sample.test @ projection
    return Weighting(weights_from_encoded(train, test, "ulsif", fitting.rng("weights")), projection)
