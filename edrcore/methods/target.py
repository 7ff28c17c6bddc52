"""The target's coding: a standardised number, or class indicators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import median_abs_deviation
from sklearn.utils.validation import column_or_1d

from edrcore.arrays import Floats, Ints
from edrcore.errors import InputError
from edrcore.methods.losses import Absolute, Huber, Logistic, Loss, Multinomial, Squared
from edrcore.methods.sample import by_class, class_numbers
from edrcore.tables.limits import MAX_CLASSES, MAX_TARGET, check_target_scale
from edrcore.tables.names import counted
from edrcore.tables.problem import Task

RegressionLoss = Literal["squared", "absolute", "huber"]
Bounds = tuple[float, float]

NO_BOUNDS: Bounds = (-np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class Predicted:
    """One model's coded predictions for some rows."""

    values: Floats  # (n, C)
    decisions: Ints | None = None  # each row's class, where the model has its own rule for choosing one
    # In place of `values` for ranking the rows, where those come from several fits that each have their own level.
    ranks: Floats | None = None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: np.ndarray) -> "Predicted":
        return replace(self, **{name: each[rows] for name, each in vars(self).items() if each is not None})

    @property
    def class_numbers(self) -> Ints:
        return class_numbers(self.values) if self.decisions is None else self.decisions

    @property
    def ranking(self) -> Floats:
        return self.values if self.ranks is None else self.ranks

    @classmethod
    def stacked(cls, parts: Sequence["Predicted"]) -> "Predicted":
        decides = any(part.decisions is not None for part in parts)
        decisions = np.concatenate([part.class_numbers for part in parts]) if decides else None
        ranks = np.vstack([part.ranking for part in parts]) if any(part.ranks is not None for part in parts) else None
        return cls(np.vstack([part.values for part in parts]), decisions, ranks)


@dataclass(frozen=True, eq=False)
class Target:
    """Codes y as an (n, C) array. A model's predictions take the same form, with probabilities for indicators."""

    loss: Loss
    classes: np.ndarray | None = None
    centre: float = 0.0
    scale: float = 1.0
    bounds: Bounds = NO_BOUNDS  # that y cannot cross, in the user's units
    bounds_stated: bool = False  # by the user, rather than shown by the data

    @classmethod
    def fit(cls, y: np.ndarray, task: Task, loss: RegressionLoss = "squared", bounds: object = None) -> "Target":
        if pd.isna(y).any():
            raise InputError(f"The target is missing (NaN) in {pd.isna(y).sum()} rows. Drop those rows.")
        if task == "classification":
            classes = _classes_of(y)
            return cls(Logistic() if len(classes) == 2 else Multinomial(), classes)
        values = _numbers_of(y)
        stated = (NO_BOUNDS, False) if bounds is None else (_checked_bounds(bounds, values), True)
        if loss == "squared":
            return cls(Squared(), None, float(values.mean()), float(values.std()) or 1.0, *stated)
        scale = median_abs_deviation(values, scale="normal") or values.std() or 1.0
        return cls(Huber() if loss == "huber" else Absolute(), None, float(np.median(values)), float(scale), *stated)

    @property
    def task(self) -> Task:
        return "regression" if self.classes is None else "classification"

    @property
    def coded_bounds(self) -> Bounds:
        low, high = ((bound - self.centre) / self.scale for bound in self.bounds)
        return low, high

    def knows(self, y: np.ndarray) -> np.ndarray:
        """False for each label of a class that training lacks."""
        return np.ones(len(y), bool) if self.classes is None else (y[:, None] == self.classes).any(axis=1)

    def encode(self, y: ArrayLike) -> Floats:
        if self.classes is None:
            return ((np.asarray(y, float) - self.centre) / self.scale)[:, None]
        indicators = (np.asarray(y)[:, None] == self.classes).astype(float)
        return indicators[:, 1:] if len(self.classes) == 2 else indicators

    def labels(self, coded: Floats | Predicted) -> np.ndarray:
        """The inverse of `encode`: numbers in the user's units, or classes."""
        predicted = coded if isinstance(coded, Predicted) else Predicted(coded)
        if self.classes is not None:
            return self.classes[predicted.class_numbers]
        coded = predicted.values
        values = coded[:, 0] * self.scale + self.centre
        for bound, coded_bound in zip(self.bounds, self.coded_bounds, strict=True):
            values[coded[:, 0] == coded_bound] = bound  # rounding would make a count of 0 into -1e-16
        return values

    def table(self, predicted: Predicted) -> pd.DataFrame:
        """The column "prediction", then "probability <class>" for each class."""
        columns = {"prediction": self.labels(predicted)}
        if self.classes is not None:
            names = (f"probability {label}" for label in self.classes)
            columns |= dict(zip(names, by_class(predicted.values).T, strict=True))
        return pd.DataFrame(columns)


def labels_of(y: ArrayLike | None) -> np.ndarray:
    if y is None:
        raise InputError("Fitting requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple | pd.Series | pd.DataFrame | pd.api.extensions.ExtensionArray):
        y = pd.DataFrame(y).to_numpy()  # NumPy would make a missing value among words the class "nan"
        y = y[:, 0] if y.shape[1] == 1 else y
    try:
        return column_or_1d(y, warn=True)
    except ValueError as error:
        raise InputError(f"Give y as one column. {error}") from None


def _checked_bounds(bounds: Any, values: Floats) -> Bounds:
    try:
        low, high = (absent if end is None else float(end) for end, absent in zip(bounds, NO_BOUNDS, strict=True))
    except (TypeError, ValueError):
        low = high = np.nan
    if not low < high:
        raise InputError(f"bounds is {bounds!r}. Give (low, high), with low below high, and None for an open end.")
    if len(outside := values[(values < low) | (values > high)]):
        raise InputError(
            f"The training target is outside the bounds {low:g} to {high:g} in {counted(len(outside), 'row')}, as at "
            f"{outside[0]:g}. Correct those rows, or widen the bounds."
        )
    return low, high


def _classes_of(y: np.ndarray) -> np.ndarray:
    try:
        classes = np.unique(y)
    except TypeError:
        raise InputError("The class labels mix text and numbers. Make them all one or the other.") from None
    if len(classes) < 2:
        raise InputError(f"The training rows hold one class only ({classes[0]}). Add rows of another class.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The target has {len(classes)} distinct values, and the limit is {MAX_CLASSES} classes. "
            "If it is continuous, use regression."
        )
    return classes


def _numbers_of(y: np.ndarray) -> Floats:
    if y.dtype.kind in "mM":  # NumPy would count them in the dtype's own unit, such as microseconds
        raise InputError("The target holds dates or durations. Convert it to a number, such as days.")
    try:
        values = y.astype(float)
    except (TypeError, ValueError):
        raise InputError("The target is not numeric, so it cannot be regressed. Use classification.") from None
    if np.abs(values).max() >= MAX_TARGET:
        raise InputError("The target contains infinity, or numbers too large to work with. Drop those rows.")
    check_target_scale(values)
    return values
