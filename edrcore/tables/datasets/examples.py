"""Wang & Rudin's two synthetic examples (section 4), and three variants of the first.

y = 0.2|X1| + |X2| + noise. Training has X1 and X2 on (-1, 1) and the test has them on (0, 1), so a linear model
of the training rows sees a V and learns nothing. The other features are shifted too, but say nothing about y. Example 2
differs in one way: its training rows have X2 = ±X1.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.tables.problem import Problem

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
    """One of Wang & Rudin's two synthetic examples, in which y = 0.2|X1| + |X2| + noise.

    Training has X1 and X2 between -1 and 1, and the test rows have them between 0 and 1.

    Parameters
    ----------
    number : {1, 2}, default=1
        In Example 1 a projection helps. In Example 2 training has X2 = ±X1, so two projections tie.
    n_rows : int, default=200
        Training rows.
    noise : float, default=0.1
        Its standard deviation.
    n_nuisance : int, default=10
        Further columns, which are shifted too but say nothing about y.
    n_test : int, optional
        Test rows; by default as many as training rows.
    random_state : int, default=0

    Returns
    -------
    data : Problem
        With `X`, `y`, `X_test` and `y_test`.

    Examples
    --------
    >>> from edrcore import make_example
    >>> make_example(1, n_rows=50).X_test.shape
    (50, 12)
    """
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


def _no_shift(n_rows: int, *, noise: float = 0.1, random_state: int = 0) -> Problem:
    both = make_example(1, n_rows, noise=noise, n_test=2 * n_rows, random_state=random_state)
    assert both.y_test is not None
    X_test, y_test = both.X_test[n_rows:].reset_index(drop=True), both.y_test[n_rows:].reset_index(drop=True)
    return Problem(both.X_test[:n_rows], both.y_test[:n_rows], X_test, both.task, y_test)


def _no_overlap(n_rows: int, *, noise: float = 0.1, random_state: int = 0) -> Problem:
    """The test rows have X2 on (1, 2), where no training row is, and where y turns down again."""
    problem = make_example(1, n_rows, noise=noise, random_state=random_state)
    return replace(problem, X_test=problem.X_test.assign(X2=2 - problem.X_test["X2"]))


def _changed_rule(n_rows: int, *, noise: float = 0.1, random_state: int = 0) -> Problem:
    """Example 1's features exactly, but in the test population y falls with X2."""
    problem = make_example(1, n_rows, noise=noise, random_state=random_state)
    assert problem.y_test is not None
    return replace(problem, y_test=problem.y_test + 1 - 2 * problem.X_test["X2"].to_numpy())


@dataclass(frozen=True)
class Example:
    title: str
    make: Callable[..., Problem]  # make(n_rows, noise=..., random_state=...)


EXAMPLES = {
    "1": Example("Example 1: a projection helps", partial(make_example, 1)),
    "2": Example("Example 2: two projections tie", partial(make_example, 2)),
    "no-overlap": Example("No overlap", _no_overlap),
    "changed-rule": Example("The rule for y changes", _changed_rule),
    "no-shift": Example("No shift", _no_shift),
}
