"""Lesson 2: Example 1 with more and more features that are shifted but say nothing about y."""

from dataclasses import dataclass, replace

import numpy as np

from edrcore.analysis import Settings
from edrcore.arrays import Floats
from edrcore.methods.coding import encode
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.ridge import validated_fit
from edrcore.methods.weights.estimate import importance_weights
from edrcore.methods.weights.kernel import effective_sample_size, mean_one
from edrcore.progress import Progress, silent
from edrcore.tables.datasets.examples import NUISANCE_LEAN, make_example
from edrcore.tables.names import counted
from edrcore.tables.problem import Problem
from edrcore.teaching.lessons.fitted import Fitted
from edrcore.teaching.lessons.view import (
    N_ROWS,
    Panel,
    Reading,
    View,
    against,
    along_feature,
    compare,
    direction_name,
    fit_along_feature,
    rows,
)

COUNTS = (0, 1, 2, 3, 5, 10, 20)
SETTINGS = Settings(refit="projected", n_restarts=1)  # screening finds X2 here, and a class fits thirty seeds at once


@dataclass(frozen=True, eq=False)
class Width:
    n_irrelevant: int
    all_features: View  # uLSIF and a ridge model on every feature
    projected: View  # the paper's method
    exact_rows: float  # effective rows under the true density ratio on every feature
    unweighted_error: float
    direction: str  # what the paper's method kept

    @property
    def panels(self) -> tuple[Panel, Panel]:
        return Panel.with_rows("All features", self.all_features), Panel.with_rows("One direction", self.projected)

    @property
    def reading(self) -> Reading:
        full, projected = self.all_features, self.projected
        count = counted(self.n_irrelevant, "irrelevant feature")
        outcome = compare(projected.error, full.error)
        return Reading(
            f"With {count}, one direction ({self.direction}) predicts {outcome} all features.",
            f"The test errors are {projected.error:.2f} and {full.error:.2f}{against(self.unweighted_error)} Every "
            f"test row has X2 above 0: weights on one direction put {_share_right(projected):.0%} of the weight there, "
            f"and weights on all features {_share_right(full):.0%}.",
        )

    @property
    def on_ideal_weights(self) -> str:
        """Why the curve of estimated weights need not fall as the ideal one does."""
        estimated = self.all_features.effective_rows
        ideal = f"Ideal weights on all features leave about {rows(self.exact_rows)} of {N_ROWS}"
        if estimated > 2 * self.exact_rows:
            return (
                f"{ideal}. The estimated ones leave {estimated:.0f}, but only by being smoother and correcting less of "
                "the shift, so a higher orange curve is no gain."
            )
        return f"{ideal}, and the estimated ones {estimated:.0f}."


def widths(seed: int, counts: tuple[int, ...] = COUNTS, progress: Progress = silent) -> tuple[Width, ...]:
    """One draw, cut to each of `counts`, so that nothing changes but the columns."""
    widest = make_example(1, N_ROWS, n_nuisance=max(COUNTS), random_state=seed)
    found = []
    for count in counts:
        kept = widest.X.columns[: 2 + count]
        found.append(_width(replace(widest, X=widest.X[kept], X_test=widest.X_test[kept]), seed))
        progress(len(found) / len(counts))
    return tuple(found)


def exact_ratio(X: Floats) -> Floats:
    """Example 1's test density over its training density."""
    odds = NUISANCE_LEAN / (1 - NUISANCE_LEAN)
    return 4 * (X[:, :2] > 0).all(axis=1) * np.where(X[:, 2:] > 0, odds, 1 / odds).prod(axis=1)


def _width(problem: Problem, seed: int) -> Width:
    fit = Fitted.of(problem, replace(SETTINGS, random_state=seed))
    weights = importance_weights(problem.X, problem.X_test, random_state=seed)
    coding, sample = encode(problem)
    coef = validated_fit(sample, weights, np.random.default_rng(seed))
    return Width(
        problem.X.shape[1] - 2,
        along_feature(problem, "X2", weights, coding.target.labels(scores_of(sample.test, coef))),
        fit_along_feature(problem, "X2", fit.model),
        effective_sample_size(mean_one(exact_ratio(problem.X.to_numpy()))),
        fit.unweighted_error,
        direction_name(fit.model),
    )


def _share_right(view: View) -> float:
    return float(np.average(view.train_x > 0, weights=view.weights))
