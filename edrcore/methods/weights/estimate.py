"""Importance weights: every density-ratio estimator behind one function."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats, generator
from edrcore.errors import InputError
from edrcore.methods.outliers import pull_in_strays
from edrcore.methods.weights.classifier import classifier
from edrcore.methods.weights.gaussian import gaussian
from edrcore.methods.weights.kernel import mean_one
from edrcore.methods.weights.kliep import kliep
from edrcore.methods.weights.kmm import kmm
from edrcore.methods.weights.lsif import lsif
from edrcore.methods.weights.nearest import nearest
from edrcore.methods.weights.ulsif import ulsif
from edrcore.tables.schema.encoding import Table
from edrcore.tables.schema.schema import Schema

MIN_ROWS = 3  # one for each validation fold


@dataclass(frozen=True)
class Method:
    """`function(train, test, rng)` takes standardised columns and returns the training rows' ratios, up to a factor."""

    function: Callable[[Floats, Floats, np.random.Generator], Floats]
    label: str


METHODS = {
    "ulsif": Method(ulsif, "Least squares (uLSIF)"),
    "lsif": Method(lsif, "Sparse least squares (LSIF)"),
    "kliep": Method(kliep, "Likelihood (KLIEP)"),
    "kmm": Method(kmm, "Mean matching (KMM)"),
    "nearest": Method(nearest, "Nearest neighbours"),
    "gaussian": Method(gaussian, "Two Gaussians"),
    "classifier": Method(classifier, "Train-or-test classifier"),
}


def importance_weights(X_train: Table, X_test: Table, method: str = "ulsif", random_state: int | None = 0) -> Floats:
    """Weights that make the training rows resemble the test rows, estimated on all columns.

    Parameters
    ----------
    X_train, X_test : arrays or tables
        With the same columns, in any units. A column that is constant in training is left out: no weights can move it.
    method : str, default="ulsif"
        "ulsif", "lsif", "kliep", "kmm", "nearest", "gaussian" or "classifier". Each chooses its own settings.
    random_state : int, RandomState or None, default=0

    Returns
    -------
    weights : ndarray of shape (n_training_rows,)
        At least 0, with mean 1. They are all 1 where no shift shows.

    Examples
    --------
    >>> from edrcore import importance_weights, make_example
    >>> data = make_example(1, n_nuisance=0)
    >>> weights = importance_weights(data.X, data.X_test)
    >>> print(round(weights.mean(), 6), (weights * data.X["X2"]).mean() > 0.3)
    1.0 True
    """
    schema = Schema.fit(X_train)
    rng = generator(random_state)
    return weights_from_encoded(schema.encode(X_train), schema.encode(X_test), method, rng)


def weights_from_encoded(train: Floats, test: Floats, method: str, rng: np.random.Generator) -> Floats:
    """`importance_weights` for finite float matrices."""
    if method not in METHODS:
        raise InputError(f"There is no weighting method called {method!r}. Choose one of: {', '.join(METHODS)}.")
    if min(len(train), len(test)) < MIN_ROWS:
        raise InputError(
            f"Weights need at least {MIN_ROWS} training rows and {MIN_ROWS} test rows, "
            f"but there are {len(train)} and {len(test)}. Add more rows."
        )
    varies = np.ptp(train, axis=0) > 0
    if not varies.any():
        return np.ones(len(train))
    train, test = train[:, varies].astype(float, copy=False), test[:, varies].astype(float, copy=False)
    largest = np.max([extreme for rows in (train, test) for extreme in (rows.max(axis=0), -rows.min(axis=0))], axis=0)
    if not np.isfinite(largest).all():
        raise InputError("Some test values are too large to work with. If they are codes for missing, empty them.")
    for rows in (train, test):  # powers of two change no digit, and keep the squares below within range
        np.ldexp(rows, -np.frexp(largest)[1], out=rows)
    pull_in_strays(train, test)
    # Halfway between the populations, so that neither the larger table nor the narrower one sets the unit.
    centre = (train.mean(axis=0) + test.mean(axis=0)) / 2
    train -= centre
    test -= centre
    scale = np.sqrt(sum(np.einsum("ij,ij->j", rows, rows) / len(rows) for rows in (train, test)) / 2)
    train /= scale
    test /= scale
    return mean_one(METHODS[method].function(train, test, rng))
