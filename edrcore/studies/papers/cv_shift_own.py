"""Kouw & Loog's comparison on a user's own tables.

A repeat halves a sample of the training rows, fits ridge to one half and scores its penalties on the other. Classes
become ±1 columns, one against the rest. The test rows play the target; their labels, if any, only score the choices.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from edrcore.arrays import Floats, Ints, sample_rows
from edrcore.data.problem import Note, Problem
from edrcore.data.schema.encoding import Encoder
from edrcore.errors import InputError
from edrcore.studies.engine.plan import Plan
from edrcore.studies.papers.cv_shift import QUICK_REPEATS, check_repeats
from edrcore.studies.papers.cv_shift_curves import (
    Curves,
    as_curves,
    estimated_weights,
    fit_ridges,
    imputed_error,
    squared_errors,
    validation_errors,
)
from edrcore.weights.estimate import MIN_ROWS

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
class _Sample:
    """The encoded rows that every repeat shares. `Y_test` holds the labels of the rows `X_test[labelled]`."""

    X: Floats
    Y: Floats
    groups: Ints
    X_test: Floats
    labelled: Ints
    Y_test: Floats


def own_cv_shift_plan(
    problem: Problem, repeats: int = QUICK_REPEATS, random_state: int = 0
) -> Plan[Curves, OwnCvShiftResult]:
    """One task for each random halving. With `repeats=1` it is quick enough to run for the curves alone."""
    check_repeats(repeats)
    sample = _sample(problem, np.random.default_rng(random_state))
    tasks = [partial(_run_repeat, sample, random_state, repeat) for repeat in range(repeats)]
    return Plan(tasks, partial(_combine, _notes(problem, sample)))


def _sample(problem: Problem, rng: np.random.Generator) -> _Sample:
    if len(problem.X) < MIN_TRAIN_ROWS or len(problem.X_test) < MIN_ROWS:
        raise InputError(
            f"Comparing ridge penalties needs at least {MIN_TRAIN_ROWS} training rows and {MIN_ROWS} test rows, "
            f"but there are {len(problem.X)} and {len(problem.X_test)}. Add more rows."
        )
    train, test = sample_rows(len(problem.X), MAX_TRAIN_ROWS, rng), sample_rows(len(problem.X_test), MAX_TEST_ROWS, rng)
    groups = np.arange(len(train)) if problem.groups is None else _group_numbers(problem.groups.iloc[train])
    encoder = Encoder.fit(problem.X.iloc[train])
    y_test = problem.y.iloc[:0] if problem.y_test is None else problem.y_test.iloc[test]
    return _Sample(
        X=encoder.transform(problem.X.iloc[train]),
        Y=_outputs(problem, problem.y.iloc[train]),
        groups=groups,
        X_test=encoder.transform(problem.X_test.iloc[test]),
        labelled=np.flatnonzero(y_test.notna()),
        Y_test=_outputs(problem, y_test.dropna()),
    )


def _group_numbers(groups: pd.Series) -> Ints:
    numbers = pd.factorize(groups, use_na_sentinel=False)[0]
    if np.bincount(numbers).max() > len(numbers) // 2 - MIN_ROWS + 1:
        raise InputError(
            "One id covers about half of the training rows or more, so they cannot be halved by id. "
            "Choose another id column, or none."
        )
    return numbers


def _outputs(problem: Problem, y: pd.Series) -> Floats:
    if problem.task == "regression":
        return y.to_numpy(float)[:, None]
    classes = np.asarray(problem.y.unique(), object)
    return np.where(y.to_numpy(object)[:, None] == (classes[:1] if len(classes) == 2 else classes), 1.0, -1.0)


def _notes(problem: Problem, sample: _Sample) -> tuple[Note, ...]:
    tables = ("training", sample.X, problem.X), ("test", sample.X_test, problem.X_test)
    notes = [
        Note(f"This uses a random {len(used):,} of the {len(every):,} {name} rows.")
        for name, used, every in tables
        if len(used) < len(every)
    ]
    if len(sample.labelled):
        notes.append(Note(f"Only the real error uses test labels, those of {len(sample.labelled):,} test rows."))
    return tuple(notes)


def _run_repeat(sample: _Sample, random_state: int, repeat: int) -> Curves:
    rng = np.random.default_rng([random_state, repeat, 1])
    order = rng.permutation(sample.groups.max() + 1)[sample.groups]
    held = order >= np.sort(order)[len(order) // 2]
    # Centring on the fitted half leaves the intercept unpenalised.
    x_mean, y_mean = sample.X[~held].mean(axis=0), sample.Y[~held].mean(axis=0)
    X, Y, X_test = sample.X - x_mean, sample.Y - y_mean, sample.X_test - x_mean

    penalties = PENALTIES_PER_ROW * (len(X) // 2)
    ridges = fit_ridges(X[~held], Y[~held], penalties)
    errors = validation_errors(squared_errors(ridges, X[held], Y[held]), estimated_weights(X[held], X_test, rng))
    errors["imputed"] = imputed_error(ridges, X_test, *_impute(X[held], Y[held], X_test))
    if len(sample.labelled):
        errors["target"] = squared_errors(ridges, X_test[sample.labelled], sample.Y_test - y_mean).mean(axis=1)
    return as_curves(penalties, errors, log_spaced=True)


def _impute(X: Floats, Y: Floats, X_test: Floats) -> tuple[Floats, float]:
    """Expected test labels and their variance, from a line that levels off at the labels' range as a logistic does."""
    line = RidgeCV(PENALTIES_PER_ROW[::5] * len(X)).fit(X, Y)
    expected = line.predict(X_test).reshape(len(X_test), -1)
    return np.clip(expected, Y.min(axis=0), Y.max(axis=0)), -line.best_score_


def _combine(notes: tuple[Note, ...], parts: Sequence[Curves]) -> OwnCvShiftResult:
    choices = pd.concat([curves.choices.assign(repeat=i) for i, curves in enumerate(parts)], ignore_index=True)
    return OwnCvShiftResult(parts[0], choices, notes)
