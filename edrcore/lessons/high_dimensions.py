"""Lesson 2: Example 1 with more and more features that are shifted but say nothing about y."""

from dataclasses import dataclass, replace

import numpy as np

from edrcore.analysis import Settings, analyse
from edrcore.arrays import Floats
from edrcore.data.datasets.examples import NUISANCE_LEAN, make_example
from edrcore.data.problem import Problem
from edrcore.lessons.view import N_ROWS, View, along_feature, compare, rows
from edrcore.model import encode
from edrcore.progress import Progress, silent
from edrcore.solver.linear import scores_of
from edrcore.solver.refit import validated_fit
from edrcore.weights.kernel import effective_sample_size, mean_one

COUNTS = (0, 1, 2, 3, 5, 10, 20)


@dataclass(frozen=True, eq=False)
class Width:
    n_irrelevant: int
    all_features: View  # uLSIF and a ridge model on every feature
    projected: View  # the paper's method
    exact_rows: float  # effective rows under the true density ratio on every feature
    unweighted_error: float

    @property
    def reading(self) -> str:
        full, projected = self.all_features, self.projected
        count = {0: "no irrelevant features", 1: "1 irrelevant feature"}.get(
            self.n_irrelevant, f"{self.n_irrelevant} irrelevant features"
        )
        return (
            f"With {count}, weights on all features leave about {rows(full.effective_rows)} of {N_ROWS} (ideal ones "
            f"would leave {self.exact_rows:.0f}) and weights on one direction leave {projected.effective_rows:.0f}; "
            f"the direction’s test error, {projected.error:.2f}, is {compare(projected.error, full.error)} the "
            f"{full.error:.2f} from all features (no weights: {self.unweighted_error:.2f})."
        )


def widths(seed: int, progress: Progress = silent) -> tuple[Width, ...]:
    """One draw, cut to each of `COUNTS`, so that nothing changes but the columns."""
    widest = make_example(1, N_ROWS, n_nuisance=max(COUNTS), random_state=seed)
    found = []
    for count in COUNTS:
        kept = widest.X.columns[: 2 + count]
        found.append(_width(replace(widest, X=widest.X[kept], X_test=widest.X_test[kept]), seed))
        progress(len(found) / len(COUNTS))
    return tuple(found)


def exact_ratio(X: Floats) -> Floats:
    """Example 1's test density over its training density."""
    odds = NUISANCE_LEAN / (1 - NUISANCE_LEAN)
    return 4 * (X[:, :2] > 0).all(axis=1) * np.where(X[:, 2:] > 0, odds, 1 / odds).prod(axis=1)


def _width(problem: Problem, seed: int) -> Width:
    analysis = analyse(problem, Settings(refit="projected", random_state=seed))
    _, target, sample = encode(problem.X, problem.y, problem.X_test, problem.task)
    coef = validated_fit(sample, analysis.full_weights, np.random.default_rng(seed))
    return Width(
        problem.X.shape[1] - 2,
        along_feature(problem, "X2", analysis.full_weights, target.predictions(scores_of(sample.test, coef))),
        along_feature(problem, "X2", analysis.estimator.weights_, analysis.predictions["prediction"].to_numpy()),
        effective_sample_size(mean_one(exact_ratio(problem.X.to_numpy()))),
        analysis.scores[0].unweighted,
    )
