"""Wang & Rudin's two synthetic examples (section 4).

y = 0.2|X1| + |X2| + noise. Training has X1 and X2 on (-1, 1) and the test has them on (0, 1), so a line fitted to
the training rows sees a V and learns nothing. The other features are shifted too, but say nothing about y. Example 2
differs in one way: its training rows have X2 = ±X1.
"""

import numpy as np
import pandas as pd

from edrcore.arrays import Floats
from edrcore.data.problem import Problem
from edrcore.errors import InputError

NUISANCE_LEAN = 0.9  # share of a nuisance feature's mass on its population's own side of zero


def expected_target(X: Floats) -> Floats:
    return 0.2 * np.abs(X[:, 0]) + np.abs(X[:, 1])


def draw_features(number: int, n_rows: int, rng: np.random.Generator, *, test: bool, n_nuisance: int = 10) -> Floats:
    relevant = rng.uniform(0 if test else -1, 1, (n_rows, 2))
    if number == 2 and not test:
        relevant[:, 1] = relevant[:, 0] * rng.choice([-1, 1], n_rows)
    positive = rng.random((n_rows, n_nuisance)) < (NUISANCE_LEAN if test else 1 - NUISANCE_LEAN)
    return np.hstack([relevant, rng.random((n_rows, n_nuisance)) * np.where(positive, 1, -1)])


def make_example(
    number: int = 1,
    n_rows: int = 200,
    *,
    noise: float = 0.1,
    n_nuisance: int = 10,
    n_test: int | None = None,
    random_state: int = 0,
) -> Problem:
    """Example 1 or 2 with `n_rows` training rows, as many labelled test rows, and noise of standard deviation `noise`."""
    if number not in (1, 2):
        raise InputError(f"There is no Example {number}. Choose 1 or 2.")
    rng = np.random.default_rng(random_state)
    names = [f"X{i + 1}" for i in range(2 + n_nuisance)]

    def draw(size: int, test: bool) -> tuple[pd.DataFrame, pd.Series]:
        X = draw_features(number, size, rng, test=test, n_nuisance=n_nuisance)
        y = expected_target(X) + noise * rng.standard_normal(size)
        return pd.DataFrame(X, columns=names), pd.Series(y, name="y")

    X, y = draw(n_rows, test=False)
    X_test, y_test = draw(n_test or n_rows, test=True)
    return Problem(X, y, X_test, "regression", y_test)
