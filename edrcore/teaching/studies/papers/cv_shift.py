"""Kouw & Loog's experiment: which ridge penalty does validation choose when the target is wider or narrower?

One feature. The source's classes are N(-1, 1) and N(+1, 1). The target has the same means and another standard
deviation, and the source's posterior labels both. Ridge is fitted to ±1 labels, with the intercept penalised.

Our remedy, "imputed", fits a logistic regression to the validation rows and scores each penalty against its predictions
on the unlabelled target rows. That model is exactly right here, so a second case, `wrong_model`, swaps the classes far
from zero, where the source has few rows and a wide target has many.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from edrcore.arrays import Floats
from edrcore.methods.weights.estimate import weights_from_encoded
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.study import StudyResults
from edrcore.teaching.studies.papers.penalties import WEIGHTED, Ridges, choices_of

SPREADS = (0.1, 0.5, 1.0, 2.0, 3.0, 4.0)
PENALTIES = np.arange(0.0, 501.0, 5.0)  # the paper's, which the study keeps
N_ROWS = 100  # each of training, validation and target
QUICK_REPEATS = 30
SWAP_BEYOND = 2.5
IMPUTER_C = 100.0  # next to no penalty: just enough to stay finite should the classes separate


@dataclass(frozen=True, eq=False)
class Domains:
    """One draw. `x` and `y` have a row each for training, validation and the target. Labels are ±1."""

    wrong_model: bool
    x: Floats
    y: Floats
    imputer: LogisticRegression
    curves: pd.DataFrame


def draw_cases(target_sd: float, seed: int, repeat: int = 0, penalties: Floats | None = None) -> list[Domains]:
    """The paper's case and the wrong-model one. They differ in their labels alone, so they share their weights."""
    # Every spread uses the same random numbers, so that a slider stretches one sample and comparisons are paired.
    rng = np.random.default_rng([seed, repeat])
    x = rng.choice([-1.0, 1.0], (3, N_ROWS)) + np.array([[1.0], [1.0], [target_sd]]) * rng.standard_normal((3, N_ROWS))
    luck = rng.random(x.shape)
    train, validation, target = np.stack([x, np.ones_like(x)], axis=2)
    weights = {"unweighted": None, "nearest": voronoi_weights(x[1], x[2]), "true": exact_weights(x[1], target_sd)}
    for name in sorted({*WEIGHTED} - {*weights}):
        weights[name] = weights_from_encoded(validation[:, :1], target[:, :1], name, rng)

    def case(wrong_model: bool) -> Domains:
        y = np.where(luck < positive_chance(x, wrong_model), 1.0, -1.0)
        y_train, y_validation, y_target = y[:, :, None]
        ridges = Ridges(train, y_train, penalties)
        imputer = LogisticRegression(C=IMPUTER_C).fit(validation[:, :1], y[1])
        expected = 2 * imputer.predict_proba(target[:, :1])[:, 1:] - 1
        errors = ridges.errors(validation, y_validation, weights) | ridges.errors(target, y_target, {"target": None})
        errors |= ridges.errors(target, expected, {"imputed": None})
        errors["imputed"] += np.mean(1 - expected**2)  # the labels' own variance, which only lifts the curve
        return Domains(wrong_model, x, y, imputer, ridges.curves(errors))

    return [case(wrong_model=False), case(wrong_model=True)]


def cases_plan(target_sd: float, repeats: int, seed: int) -> Plan[list[Domains], tuple[list[Domains], ...]]:
    """Several draws at one spread, each over the whole path of penalties."""
    return Plan([partial(draw_cases, target_sd, seed, repeat) for repeat in range(repeats)], tuple)


def cv_shift_plan(repeats: int, seed: int, spreads: Sequence[float] = SPREADS) -> Plan[pd.DataFrame, StudyResults]:
    """The study: for each case, a table with a row for each spread and selector."""
    return Plan([partial(_choices, spreads, seed, repeat) for repeat in range(repeats)], _summarise)


def positive_chance(x: Floats, wrong_model: bool) -> Floats:
    return expit(np.where(wrong_model & (np.abs(x) > SWAP_BEYOND), -2 * x, 2 * x))


def exact_weights(x: Floats, target_sd: float) -> Floats:
    def log_density(sd: float) -> Floats:
        return np.logaddexp(-(((x - 1) / sd) ** 2) / 2, -(((x + 1) / sd) ** 2) / 2)

    return len(x) * softmax(log_density(target_sd) - log_density(1.0))


def voronoi_weights(x: Floats, target_x: Floats) -> Floats:
    """The paper's nearest-neighbour weights: one more than the number of target rows that are nearest to each row."""
    return np.bincount(np.abs(target_x[:, None] - x).argmin(axis=1), minlength=len(x)).astype(float) + 1


def _choices(spreads: Sequence[float], seed: int, repeat: int) -> pd.DataFrame:
    return pd.concat(
        choices_of([case.curves]).assign(target_sd=spread, wrong_model=case.wrong_model)
        for spread in spreads
        for case in draw_cases(spread, seed, repeat, PENALTIES)
    )


def _summarise(parts: Sequence[pd.DataFrame]) -> StudyResults:
    right, wrong = (
        choices.groupby(["target_sd", "selector"], sort=False, as_index=False).agg(
            mean_lambda=("penalty", "mean"), se_lambda=("penalty", "sem"), excess_mse=("excess_mse", "mean")
        )
        for _, choices in pd.concat(parts).groupby("wrong_model")
    )
    return StudyResults(right, more={"wrong_model": wrong})
