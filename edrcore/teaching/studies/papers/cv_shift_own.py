"""Kouw & Loog's comparison on a user's own tables.

A repeat halves a sample of the training rows, fits ridge to one half and scores its penalties on the other. Classes
become columns of 0 and 1. The test rows play the target; their labels, if any, only score the choices.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints, sample_rows
from edrcore.errors import InputError
from edrcore.methods.sample import Sample
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.ridge import Validation
from edrcore.methods.weights.estimate import MIN_ROWS
from edrcore.model.encoding import encode
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.replicates import with_training_rows
from edrcore.teaching.studies.papers.cv_shift import QUICK_REPEATS, check_repeats
from edrcore.teaching.studies.papers.cv_shift_curves import (
    Curves,
    as_curves,
    estimated_weights,
    fit_ridges,
    imputed_error,
    squared_errors,
    validation_errors,
)

# On standardised columns, a penalty equal to the number of rows about halves the coefficients.
PENALTIES_PER_ROW = np.logspace(-4, 2, 61)
MAX_TRAIN_ROWS = 1_000
MAX_TEST_ROWS = 1_000
MIN_TRAIN_ROWS = 10


@dataclass(frozen=True, eq=False)
class OwnCvShiftResult:
    """`curves` is the first repeat's. `choices` has the columns of `Curves.choices`, and repeat."""

    curves: Curves
    choices: pd.DataFrame
    notes: tuple[Note, ...]

    @property
    def repeats(self) -> int:
        return self.choices["repeat"].nunique()

    @property
    def table(self) -> pd.DataFrame:
        """Medians, since the penalties span six powers of ten. The excesses are missing without test labels."""
        return self.choices.groupby("selector", sort=False, as_index=False).agg(
            median_penalty=("penalty", "median"),
            excess_mse=("excess_mse", "mean"),
            excess_share=("excess_share", "mean"),
        )


@dataclass(frozen=True, eq=False)
class _Rows:
    """What every repeat shares. `y_test` holds the coded labels of the rows `sample.test[labelled]`."""

    sample: Sample
    labelled: Ints
    y_test: Floats
    scale: float  # of the target, in the user's units


def own_cv_shift_plan(
    problem: Problem, repeats: int = QUICK_REPEATS, random_state: int = 0
) -> Plan[Curves, OwnCvShiftResult]:
    """One task for each random halving. With `repeats=1` it is quick enough to run for the curves alone."""
    check_repeats(repeats)
    rows = _rows(problem, np.random.default_rng(random_state))
    tasks = [partial(_run_repeat, rows, random_state, repeat) for repeat in range(repeats)]
    return Plan(tasks, partial(_combine, _notes(problem, rows)))


def _rows(problem: Problem, rng: np.random.Generator) -> _Rows:
    if len(problem.X) < MIN_TRAIN_ROWS or len(problem.X_test) < MIN_ROWS:
        raise InputError(
            f"Comparing ridge penalties needs at least {MIN_TRAIN_ROWS} training rows and {MIN_ROWS} test rows, "
            f"but there are {len(problem.X)} and {len(problem.X_test)}. Add more rows."
        )
    train, test = sample_rows(len(problem.X), MAX_TRAIN_ROWS, rng), sample_rows(len(problem.X_test), MAX_TEST_ROWS, rng)
    tables = encode(replace(with_training_rows(problem, train), X_test=problem.X_test.iloc[test]))
    sample, target = tables.sample, tables.target
    if sample.groups is not None:
        _check_halvable(sample.groups)
    y_test = problem.y.iloc[:0] if problem.y_test is None else problem.y_test.iloc[test]
    return _Rows(sample, np.flatnonzero(y_test.notna()), target.encode(y_test.dropna()), target.scale)


def _check_halvable(groups: Ints) -> None:
    sizes = np.sort(np.unique(groups, return_counts=True)[1])
    if sizes[-1] > len(groups) / 2 or sizes[: len(sizes) // 2].sum() < MIN_ROWS:
        raise InputError(
            "A few ids, or copies of a few rows, cover most of the training rows, so they cannot be halved by id. "
            "Choose another group column or none, or add rows."
        )


def _notes(problem: Problem, rows: _Rows) -> tuple[Note, ...]:
    tables = ("training", rows.sample.train, problem.X), ("test", rows.sample.test, problem.X_test)
    notes = [
        Note(f"This uses a random {len(used):,} of the {len(every):,} {name} rows.")
        for name, used, every in tables
        if len(used) < len(every)
    ]
    if len(rows.labelled):
        notes.append(Note(f"Only the real error uses test labels, those of {len(rows.labelled):,} test rows."))
    return tuple(notes)


def _run_repeat(rows: _Rows, random_state: int, repeat: int) -> Curves:
    rng, sample = np.random.default_rng([random_state, repeat, 1]), rows.sample
    held = sample.folds(2, rng)[0]
    # Centring on the fitted half leaves the intercept unpenalised.
    x_mean, y_mean = sample.train[~held].mean(axis=0), sample.y[~held].mean(axis=0)
    X, Y, X_test = sample.train - x_mean, sample.y - y_mean, sample.test - x_mean

    penalties = PENALTIES_PER_ROW * (len(X) // 2)
    ridges = fit_ridges(X[~held], Y[~held], penalties)
    errors = validation_errors(squared_errors(ridges, X[held], Y[held]), estimated_weights(X[held], X_test, rng))
    expected, noise = _impute(sample.take(held), rng)
    errors["imputed"] = imputed_error(ridges, X_test, expected - y_mean, noise)
    if len(rows.labelled):
        errors["target"] = squared_errors(ridges, X_test[rows.labelled], rows.y_test - y_mean).mean(axis=1)
    return as_curves(penalties, {name: error * rows.scale**2 for name, error in errors.items()}, log_spaced=True)


def _impute(half: Sample, rng: np.random.Generator) -> tuple[Floats, float]:
    """Expected test labels and their variance. A number's line levels off at the labels' range, as a logistic does."""
    line = Validation(half, rng).fit(np.ones(len(half.y)))
    expected = half.loss.mean(scores_of(half.test, line.coef)).clip(half.y.min(axis=0), half.y.max(axis=0))
    return expected, float(np.mean((half.loss.mean(line.held_out_scores) - half.y) ** 2))


def _combine(notes: tuple[Note, ...], parts: Sequence[Curves]) -> OwnCvShiftResult:
    choices = pd.concat([curves.choices.assign(repeat=i) for i, curves in enumerate(parts)], ignore_index=True)
    return OwnCvShiftResult(parts[0], choices, notes)
