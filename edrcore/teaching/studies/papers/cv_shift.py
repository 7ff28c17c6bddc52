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
from edrcore.errors import InputError
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.papers.cv_shift_curves import (
    Curves,
    as_curves,
    estimated_weights,
    fit_ridges,
    imputed_error,
    squared_errors,
    validation_errors,
)

SPREADS = (0.1, 0.5, 1.0, 2.0, 3.0, 4.0)
PENALTIES = np.arange(0.0, 501.0, 5.0)
N_ROWS = 100  # each of training, validation and target
FULL_REPEATS = 400
QUICK_REPEATS = 30
SWAP_BEYOND = 2.5
IMPUTER_C = 100.0  # next to no penalty: just enough to stay finite should the classes separate


@dataclass(frozen=True, eq=False)
class CvShiftSample:
    """One draw. The source arrays hold the training rows and then the validation rows. Labels are ±1."""

    wrong_model: bool
    source_x: Floats
    source_y: Floats
    target_x: Floats
    target_y: Floats
    imputer: LogisticRegression
    curves: Curves

    def true_chance(self, x: Floats) -> Floats:
        return positive_chance(x, self.wrong_model)

    def imputed_chance(self, x: Floats) -> Floats:
        return self.imputer.predict_proba(x[:, None])[:, 1]


@dataclass(frozen=True, eq=False)
class CvShiftResult:
    """`choices` has the columns of `Curves.choices`, and repeat, target_sd and wrong_model."""

    choices: pd.DataFrame

    @property
    def repeats(self) -> int:
        return self.choices["repeat"].nunique()

    @property
    def table(self) -> pd.DataFrame:
        """The paper's set-up: one row for each spread and selector."""
        return self._summary(wrong_model=False)

    @property
    def wrong_model_table(self) -> pd.DataFrame:
        return self._summary(wrong_model=True)

    def choices_at(self, target_sd: float, wrong_model: bool = False) -> pd.DataFrame:
        return self.choices[(self.choices["target_sd"] == target_sd) & (self.choices["wrong_model"] == wrong_model)]

    def _summary(self, wrong_model: bool) -> pd.DataFrame:
        case = self.choices[self.choices["wrong_model"] == wrong_model]
        return case.groupby(["target_sd", "selector"], sort=False, as_index=False).agg(
            mean_lambda=("penalty", "mean"), se_lambda=("penalty", "sem"), excess_mse=("excess_mse", "mean")
        )


def cv_shift_sample(target_sd: float, random_state: int = 0, *, wrong_model: bool = False) -> CvShiftSample:
    """The first repeat of the study with this seed, at one spread."""
    _check_spreads([target_sd])
    return _draw_cases(target_sd, random_state, repeat=0)[wrong_model]


def cv_shift_plan(
    repeats: int = FULL_REPEATS, spreads: Sequence[float] = SPREADS, random_state: int = 0
) -> Plan[pd.DataFrame, CvShiftResult]:
    """One task for each repeat, covering every spread and both cases."""
    check_repeats(repeats)
    _check_spreads(spreads)
    distinct = tuple(dict.fromkeys(map(float, spreads)))
    return Plan([partial(_run_repeat, distinct, random_state, repeat) for repeat in range(repeats)], _combine)


def run_cv_shift(
    repeats: int = FULL_REPEATS, random_state: int = 0, spreads: Sequence[float] = SPREADS
) -> CvShiftResult:
    return cv_shift_plan(repeats, spreads, random_state).run()


def positive_chance(x: Floats, wrong_model: bool) -> Floats:
    return expit(np.where(wrong_model & (np.abs(x) > SWAP_BEYOND), -2 * x, 2 * x))


def exact_weights(x: Floats, target_sd: float) -> Floats:
    def log_density(sd: float) -> Floats:
        return np.logaddexp(-(((x - 1) / sd) ** 2) / 2, -(((x + 1) / sd) ** 2) / 2)

    return len(x) * softmax(log_density(target_sd) - log_density(1.0))


def voronoi_weights(x: Floats, target_x: Floats) -> Floats:
    """The paper's nearest-neighbour weights: one more than the number of target rows that are nearest to each row."""
    return np.bincount(np.abs(target_x[:, None] - x).argmin(axis=1), minlength=len(x)).astype(float) + 1


def check_repeats(repeats: int) -> None:
    if repeats < 1:
        raise InputError(f"A study cannot have {repeats} repeats. Ask for at least 1.")


def _check_spreads(spreads: Sequence[float]) -> None:
    if len(spreads) == 0 or not all(0 < spread < np.inf for spread in spreads):
        raise InputError("The target's spread is a standard deviation. Give at least one, each a number above 0.")


def _draw_cases(target_sd: float, random_state: int, repeat: int) -> list[CvShiftSample]:
    """The paper's case and the wrong-model one. They differ in their labels alone, so they share their weights."""
    # Every spread uses the same random numbers, so that a slider stretches one sample and comparisons are paired.
    rng = np.random.default_rng([random_state, repeat])
    spreads = np.array([[1.0], [1.0], [target_sd]])
    x = rng.choice([-1.0, 1.0], (3, N_ROWS)) + spreads * rng.standard_normal((3, N_ROWS))
    luck = rng.random(x.shape)
    train, validation, target = np.stack([x, np.ones_like(x)], axis=2)
    weights = estimated_weights(validation[:, :1], target[:, :1], rng, ("gaussian", "kliep", "kmm", "ulsif"))
    weights |= {"nearest": voronoi_weights(x[1], x[2]), "true": exact_weights(x[1], target_sd)}

    def case(wrong_model: bool) -> CvShiftSample:
        y = np.where(luck < positive_chance(x, wrong_model), 1.0, -1.0)
        y_train, y_validation, y_target = y[:, :, None]
        ridges = fit_ridges(train, y_train, PENALTIES)
        imputer = LogisticRegression(C=IMPUTER_C).fit(validation[:, :1], y[1])
        expected = 2 * imputer.predict_proba(target[:, :1])[:, 1:] - 1
        errors = validation_errors(squared_errors(ridges, validation, y_validation), weights)
        errors["target"] = squared_errors(ridges, target, y_target).mean(axis=1)
        errors["imputed"] = imputed_error(ridges, target, expected, noise=np.mean(1 - expected**2))
        curves = as_curves(PENALTIES, errors)
        return CvShiftSample(wrong_model, x[:2].ravel(), y[:2].ravel(), x[2], y[2], imputer, curves)

    return [case(wrong_model=False), case(wrong_model=True)]


def _run_repeat(spreads: Sequence[float], random_state: int, repeat: int) -> pd.DataFrame:
    return pd.concat(
        sample.curves.choices.assign(repeat=repeat, target_sd=spread, wrong_model=sample.wrong_model)
        for spread in spreads
        for sample in _draw_cases(spread, random_state, repeat)
    )


def _combine(parts: Sequence[pd.DataFrame]) -> CvShiftResult:
    return CvShiftResult(pd.concat(parts, ignore_index=True))
