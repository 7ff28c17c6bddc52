"""Repeats of an experiment: fresh draws from a source of data that can make them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.arrays import Ints, sample_rows
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem

MAX_ROWS = 5000  # of each table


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


def seed_of(seed: int, repeat: int) -> int:
    return int(np.random.SeedSequence([seed, repeat]).generate_state(1)[0])


def thinned(problem: Problem, seed: int, at_most: int = MAX_ROWS) -> Problem:
    """The problem with at most this many rows in each table."""
    rng = np.random.default_rng(seed)
    train, test = (sample_rows(len(table), at_most, rng) for table in (problem.X, problem.X_test))
    return replace(
        with_training_rows(problem, train),
        X_test=problem.X_test.iloc[test],
        y_test=_take(problem.y_test, test),
        test_ids=_take(problem.test_ids, test),
    )


def size_notes(problem: Problem) -> tuple[Note, ...]:
    if max(len(problem.X), len(problem.X_test)) <= MAX_ROWS:
        return ()
    return (Note(f"To keep it quick, each draw uses a random sample of up to {MAX_ROWS:,} rows of each table."),)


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
