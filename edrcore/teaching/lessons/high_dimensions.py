"""Lesson 2: Example 1's two features, and more and more others that are shifted but say nothing about y."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from edrcore.arrays import Floats
from edrcore.methods.weights.estimate import importance_weights
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.progress import Progress, reporting, silent
from edrcore.results import Settings
from edrcore.tables.datasets.examples import make_example
from edrcore.tables.names import counted
from edrcore.tables.problem import Problem
from edrcore.teaching.lessons.view import N_ROWS, LessonFit, Side, Takeaway, View, beats, compare, rows

COUNTS = (0, 1, 2, 3, 5, 10, 20)
SETTINGS = Settings(refit="projected", n_restarts=1)  # screening finds X2 here, and a class fits thirty seeds at once
# A standard normal feature whose mean moves by SHIFT has ideal weights with a mean square of exp(SHIFT²), so this one
# halves the effective rows. The paper's irrelevant features divide them by eight, which leaves none after the second.
SHIFT = float(np.sqrt(np.log(2)))
ROWS_ALONG_X2 = N_ROWS / 2  # ideal weights on X2 alone keep the half of the rows where it is positive
CLEAR_SHARE = 0.1  # a smaller difference in where the weight lies explains nothing


@dataclass(frozen=True, eq=False)
class Width:
    n_irrelevant: int
    all_features: View  # uLSIF and a ridge model on every feature
    fit: LessonFit  # the paper's method
    projected: View
    drawn_rows: float  # effective rows of this draw, under the ideal weights on every feature

    @property
    def theory_rows(self) -> float:
        """N / E[w²] for the ideal weights on every feature. X1, X2 and each irrelevant feature halve it."""
        return N_ROWS / 2 ** (2 + self.n_irrelevant)

    @property
    def panels(self) -> tuple[Side, Side]:
        full, projected = (
            Side(title, view, f"{_share_right(view):.0%} of weight at X2 > 0")
            for title, view in (("All features", self.all_features), ("One direction", self.projected))
        )
        return full, projected

    @property
    def reading(self) -> Takeaway:
        full, projected = self.all_features, self.projected
        count = counted(self.n_irrelevant, "irrelevant feature")
        left = "less than 1 row" if self.theory_rows < 1 else rows(self.theory_rows)
        return Takeaway(
            f"With {count}, ideal weights on all features are worth {left} of {N_ROWS}. One direction "
            f"({self.fit.direction}) predicts {compare(projected.error, full.error)} all features.",
            self.fit.beside_unweighted(projected, full),
        )

    @property
    def reason(self) -> str | None:
        """Why one direction wins, if it does and the weights in the picture show why."""
        full, projected = self.all_features, self.projected
        if not beats(projected.error, full.error):
            return None
        shares = _share_right(full), _share_right(projected)
        if shares[0] + CLEAR_SHARE <= shares[1]:
            return (
                f"The weights estimated on all features leave part of the shift uncorrected. Every test row has X2 "
                f"above 0, but they put {shares[0]:.0%} of the weight there, against {shares[1]:.0%} for one direction."
            )
        if 2 * full.effective_rows <= projected.effective_rows:
            return (
                f"The weights estimated on all features leave about {rows(full.effective_rows)} to fit "
                f"{2 + self.n_irrelevant} slopes. One direction leaves {projected.effective_rows:.0f} to fit one."
            )
        return None


def widths(seed: int, progress: Progress = silent) -> tuple[Width, ...]:
    return tuple(_width(draw(count, seed), seed) for count in reporting(COUNTS, progress))


def draw(n_irrelevant: int, seed: int, n_rows: int = N_ROWS) -> Problem:
    """One seed gives the same rows at every width, so that nothing changes but the columns."""
    problem = make_example(1, n_rows, n_nuisance=0, random_state=seed)
    added = np.random.default_rng([seed, 1]).standard_normal((n_irrelevant, 2, n_rows))
    names = [f"X{number + 3}" for number in range(n_irrelevant)]
    train, test = (pd.DataFrame(each.T, columns=names) for each in (added[:, 0], added[:, 1] + SHIFT))
    return replace(problem, X=problem.X.join(train), X_test=problem.X_test.join(test))


def exact_ratio(X: Floats) -> Floats:
    """The test density over the training density."""
    return 4 * (X[:, :2] > 0).all(axis=1) * np.exp((SHIFT * X[:, 2:] - SHIFT**2 / 2).sum(axis=1))


def _width(problem: Problem, seed: int) -> Width:
    fit = LessonFit.of(problem, replace(SETTINGS, random_state=seed))
    weights = importance_weights(problem.X, problem.X_test, random_state=seed)
    train, test = ((each / problem.X.std()).to_numpy() for each in (problem.X, problem.X_test))
    ridge = RidgeCV(np.logspace(-2, 3, 11)).fit(train, problem.y, weights)
    all_features = View.of(problem, "X2", weights, ridge.predict(test))
    drawn_rows = effective_sample_size(exact_ratio(problem.X.to_numpy()))
    return Width(problem.X.shape[1] - 2, all_features, fit, fit.along("X2"), drawn_rows)


def _share_right(view: View) -> float:
    return float(np.average(view.train_x > 0, weights=view.weights))
