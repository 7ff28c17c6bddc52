"""Scoring methods on fresh draws of the data, with paired intervals.

A mean over draws is uncertain twice over. The draws are few, which their spread measures. And when they come from one
table, and so score the same rows again and again, those rows are only a sample too, which no number of draws averages
away. That second part is the sum of squares of each row's influence on the mean (for AUC, DeLong's variance).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from edrcore.arrays import Floats, Ints, sample_rows
from edrcore.assess.estimates import LEVEL, Interval
from edrcore.assess.metrics import Metric, error_and_influence
from edrcore.errors import InputError
from edrcore.methods.fitting import Fitting
from edrcore.methods.target import RegressionLoss, Target
from edrcore.model.encoding import encode
from edrcore.tables.names import counted
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.engine.methods import Lineup, Run, by_method
from edrcore.teaching.studies.engine.scorers import FitTask, Scorer, Scores, subgroup_weights

MAX_ROWS = 5000  # of each table in a draw


@dataclass(frozen=True, eq=False)
class Trial(Run):
    """The methods' predictions for one draw's labelled test rows."""

    target: Target
    y: np.ndarray
    ids: np.ndarray | None  # tell a row that other draws score too; None when every row is new
    weights: Floats | None = None  # the rows' survey weights

    def scored(self, name: str, metric: Metric) -> tuple[float, Floats]:
        """A method's error, and each row's influence on it."""
        if name not in self.fits:
            return np.nan, np.zeros(len(self.y))
        weights = np.ones(len(self.y)) if self.weights is None else self.weights
        return error_and_influence(metric, self.target, self.fits[name].predictions, self.y, weights)


@dataclass(frozen=True, eq=False)
class OnFreshDraws(Scorer):
    """How each method does on average over data like these. Every lineup sees the same draws."""

    draw: Callable[[int], Problem]
    repeats: int
    seed: int
    loss: RegressionLoss = "squared"
    set_aside: bool = False  # as in the paper: score on a third of the test rows, and show the fits only the others
    level: float = LEVEL

    def tasks(self, lineup: Lineup) -> list[FitTask]:
        return [partial(self._trial, lineup, repeat) for repeat in range(self.repeats)]

    def scores(self, runs: Sequence[Run]) -> Scores:
        trials = [run for run in runs if isinstance(run, Trial) and run.fits]
        basis = f"Scored with the test labels of {counted(len(trials), 'fresh draw')}"
        return Scores(Repeats(trials, self.level), {name: name for name in by_method(trials)}, basis)

    def _trial(self, lineup: Lineup, repeat: int) -> Run:
        seed = int(np.random.SeedSequence([self.seed, repeat]).generate_state(1)[0])
        try:
            problem = scored = seen = thinned(self.draw(seed), self.seed, MAX_ROWS)
            if self.set_aside:
                rows = np.random.default_rng(seed).permutation(len(problem.X_test))
                scored, seen = (_with_test_rows(problem, part) for part in np.split(rows, [len(rows) // 3]))
            tables = encode(seen, self.loss)
            encoded = tables.schema.encode(scored.X_test)
        except InputError as error:  # such as a draw that holds one class only
            return Run({}, {"Every method": str(error)})
        given = {name: weights[tables.origins] for name, weights in subgroup_weights(problem).items()}
        run = lineup.run(Fitting(tables.sample, seed), tables.target, encoded, given)
        ids = None if scored.test_ids is None else scored.test_ids.to_numpy()
        return Trial(run.fits, run.failures, tables.target, np.asarray(scored.y_test), ids, scored.test_weight)


class Repeats:
    """Over the trials that can be scored. An interval's ends are NaN until there are two."""

    def __init__(self, trials: Sequence[Trial], level: float = LEVEL) -> None:
        self.trials, self.level = trials, level
        self._scored = cache(lambda name, metric: [trial.scored(name, metric) for trial in trials])

    def each_error(self, name: str, metric: Metric) -> pd.Series:
        return pd.Series([error for error, _ in self._scored(name, metric)], dtype=float).dropna()

    def loss(self, name: str, metric: Metric) -> Interval:
        mean = self._mean(self._scored(name, metric))
        return replace(mean, low=float(np.maximum(mean.low, 0)))

    def difference(self, name: str, other: str, metric: Metric) -> Interval:
        pairs = zip(self._scored(name, metric), self._scored(other, metric), strict=True)
        return self._mean([(one[0] - two[0], one[1] - two[1]) for one, two in pairs])

    def _mean(self, scored: Sequence[tuple[float, Floats]]) -> Interval:
        usable = [(*each, trial.ids) for each, trial in zip(scored, self.trials, strict=True) if np.isfinite(each[0])]
        if len(usable) < 2:
            return Interval(usable[0][0] if usable else np.nan, np.nan, np.nan)
        values, influences, ids = zip(*usable, strict=True)
        mean, tail = float(np.mean(values)), (1 + self.level) / 2
        margin = stdtrit(len(values) - 1, tail) * np.std(values, ddof=1) / np.sqrt(len(values))
        if ids[0] is not None:
            rows = pd.factorize(np.concatenate(ids), use_na_sentinel=False)[0]
            influence = np.bincount(rows, np.concatenate(influences)) / len(values)
            margin = np.hypot(margin, stdtrit(max(len(influence) - 1, 1), tail) * np.linalg.norm(influence))
        return Interval(mean, float(mean - margin), float(mean + margin))


def thinned(problem: Problem, seed: int, at_most: int) -> Problem:
    """The problem with at most this many rows in each table."""
    rng = np.random.default_rng(seed)
    train, test = (sample_rows(len(table), at_most, rng) for table in (problem.X, problem.X_test))
    return _with_test_rows(_taking(problem, train, "X", "y", "groups", "in_subgroup", "sample_weight"), test)


def _with_test_rows(problem: Problem, rows: Ints) -> Problem:
    return _taking(problem, rows, "X_test", "y_test", "test_ids", "test_weight")


def _taking(problem: Problem, rows: Ints, *fields: str) -> Problem:
    taken: dict[str, Any] = {name: each.take(rows) for name in fields if (each := getattr(problem, name)) is not None}
    return replace(problem, **taken)
