"""Kouw & Loog's comparison on a user's own tables.

A repeat halves a sample of the training rows, fits ridge to one half and scores its penalties on the other. Classes
become columns of 0 and 1. The test rows play the target; their labels, if any, only score the choices.
"""

from functools import partial

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints, sample_rows
from edrcore.errors import InputError
from edrcore.methods.sample import Sample
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.ridge import Validation
from edrcore.methods.weights.estimate import MIN_ROWS, weights_from_encoded
from edrcore.model.encoding import encode
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.engine.draws import thinned
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.papers.penalties import WEIGHTED, Ridges

MAX_ROWS = 1_000  # of each table, and of the labelled test rows

Labelled = tuple[Floats, Floats, Floats | None]  # encoded test rows, their coded labels and any survey weights


def halvings_plan(problem: Problem, labels: pd.Series, repeats: int, seed: int) -> Plan[pd.DataFrame, tuple]:
    """The curves of each random halving. `labels` are indexed by position among the test rows."""
    tables, labelled = encode(thinned(problem, seed, MAX_ROWS)), None
    if tables.sample.groups is not None:
        _check_halvable(tables.sample.groups)
    if len(labels := labels.iloc[sample_rows(len(labels), MAX_ROWS, np.random.default_rng(seed))]):
        survey = None if problem.test_weight is None else problem.test_weight[labels.index]
        labelled = tables.schema.encode(problem.X_test.iloc[labels.index]), tables.target.encode(labels), survey
    halving = partial(_curves, tables.sample, labelled, tables.target.scale, seed)
    return Plan([partial(halving, repeat) for repeat in range(repeats)], tuple)


def _check_halvable(groups: Ints) -> None:
    sizes = np.sort(np.unique(groups, return_counts=True)[1])
    if sizes[-1] > len(groups) / 2 or sizes[: len(sizes) // 2].sum() < MIN_ROWS:
        raise InputError(
            "A few ids, or copies of a few rows, cover most of the training rows, so they cannot be halved by id. "
            "Choose another group column or none, or add rows."
        )


def _curves(sample: Sample, labelled: Labelled | None, scale: float, seed: int, repeat: int) -> pd.DataFrame:
    rng = np.random.default_rng([seed, repeat, 1])
    held = sample.folds(2, rng)[0]
    # Centring on the fitted half leaves the intercept unpenalised.
    x_mean, y_mean = sample.train[~held].mean(axis=0), sample.y[~held].mean(axis=0)
    X, Y, X_test = sample.train - x_mean, sample.y - y_mean, sample.test - x_mean
    ridges = Ridges(X[~held], Y[~held])
    weights = {name: weights_from_encoded(X[held], X_test, name, rng) for name in WEIGHTED}
    expected, noise = _impute(sample.take(held), rng)
    errors = ridges.errors(X[held], Y[held], {"unweighted": None, **weights})
    errors |= ridges.errors(X_test, expected - y_mean, {"imputed": None})
    errors["imputed"] += noise
    if labelled is not None:
        rows, y, survey = labelled
        errors |= ridges.errors(rows - x_mean, y - y_mean, {"target": survey})
    return ridges.curves(errors) * scale**2


def _impute(half: Sample, rng: np.random.Generator) -> tuple[Floats, float]:
    """Expected test labels and their variance. A number levels off at the labels' range, as a logistic model does."""
    model = Validation(half, rng).fit(np.ones(len(half.y)))
    expected = half.loss.mean(scores_of(half.test, model.coef)).clip(half.y.min(axis=0), half.y.max(axis=0))
    return expected, float(np.mean((half.loss.mean(model.held_out_scores) - half.y) ** 2))
