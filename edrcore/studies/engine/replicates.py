"""Where repeats come from: fresh draws when the data source can make them, and resamples of one problem otherwise."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.arrays import Ints, sample_rows
from edrcore.core.coding import encode
from edrcore.data.limits import MIN_TEST_ROWS
from edrcore.data.problem import Note, Problem
from edrcore.errors import InputError

MAX_ROWS = 5000  # of each table
MIN_RESAMPLED_ROWS = 15
N_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Replicate:
    """A problem to fit, which holds no test labels, and the labelled rows on which the fits are scored."""

    problem: Problem
    X: pd.DataFrame
    y: np.ndarray
    ids: np.ndarray | None  # tell a row that other replicates score too; None when every row is new


@dataclass(frozen=True, eq=False)
class Draws:
    """Fresh problems from `draw(seed)`."""

    draw: Callable[[int], Problem]
    set_aside: bool = False  # as in the paper: score on a third of the test rows, and show the fits only the others

    def replicate(self, repeat: int, seed: int) -> Replicate:
        own_seed = seed_of(seed, repeat)
        problem = thinned(self.draw(own_seed), seed)
        scored = seen = np.arange(len(problem.X_test))
        if self.set_aside:
            scored, seen = np.split(np.random.default_rng(own_seed).permutation(seen), [len(seen) // 3])
        ids = None if problem.test_ids is None else problem.test_ids.to_numpy()[scored]
        assert problem.y_test is not None
        unlabelled = replace(problem, X_test=problem.X_test.iloc[seen], y_test=None, test_ids=None)
        return Replicate(unlabelled, problem.X_test.iloc[scored], problem.y_test.to_numpy()[scored], ids)


@dataclass(frozen=True, eq=False)
class Resamples:
    """Repeated 5-fold: each repeat leaves out a fifth of the training rows, so no row is ever drawn twice.

    Fits are scored on the labelled test rows or, when there are none, on the fifth that was left out.
    """

    problem: Problem

    def __post_init__(self) -> None:
        if len(self.problem.X) < MIN_RESAMPLED_ROWS:
            raise InputError(
                f"{len(self.problem.X)} training rows are too few to resample. Give at least {MIN_RESAMPLED_ROWS}."
            )

    def replicate(self, repeat: int, seed: int) -> Replicate:
        whole = self.problem
        sample = encode(whole)[1]
        folds = sample.folds(N_FOLDS, np.random.default_rng([seed, repeat // N_FOLDS]))
        held = folds[repeat % len(folds)]
        problem = replace(with_training_rows(whole, np.flatnonzero(~held)), y_test=None)
        if has_labels(whole):
            assert whole.y_test is not None
            X, y, rows = whole.X_test, whole.y_test, np.flatnonzero(whole.y_test.notna())
        else:
            X, y, rows = whole.X, whole.y, np.flatnonzero(held)
        return Replicate(problem, X.iloc[rows], y.iloc[rows].to_numpy(), rows)


Source = Draws | Resamples


def source_for(problem: Problem, draw: Callable[[int], Problem] | None, seed: int) -> Source:
    problem = thinned(problem, seed)
    return Draws(draw) if draw is not None and has_labels(problem) else Resamples(problem)


def seed_of(seed: int, repeat: int) -> int:
    return int(np.random.SeedSequence([seed, repeat]).generate_state(1)[0])


def has_labels(problem: Problem) -> bool:
    return problem.y_test is not None and problem.y_test.count() >= MIN_TEST_ROWS


def thinned(problem: Problem, seed: int) -> Problem:
    """The problem with at most `MAX_ROWS` rows in each table."""
    rng = np.random.default_rng(seed)
    train, test = (sample_rows(len(table), MAX_ROWS, rng) for table in (problem.X, problem.X_test))
    return replace(
        with_training_rows(problem, train),
        X_test=problem.X_test.iloc[test],
        y_test=_take(problem.y_test, test),
        test_ids=_take(problem.test_ids, test),
    )


def size_notes(problem: Problem) -> tuple[Note, ...]:
    if max(len(problem.X), len(problem.X_test)) <= MAX_ROWS:
        return ()
    return (Note(f"To keep it quick, this uses a random sample of up to {MAX_ROWS:,} rows of each table."),)


def with_training_rows(problem: Problem, rows: Ints) -> Problem:
    return replace(
        problem,
        X=problem.X.iloc[rows],
        y=problem.y.iloc[rows],
        groups=_take(problem.groups, rows),
        in_subgroup=_take(problem.in_subgroup, rows),
    )


def _take(column: pd.Series | None, rows: Ints) -> pd.Series | None:
    return None if column is None else column.iloc[rows]
