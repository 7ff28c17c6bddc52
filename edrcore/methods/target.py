"""The target's coding: a standardised number, or class indicators."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import median_abs_deviation
from sklearn.utils.validation import column_or_1d

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.methods.losses import Huber, Logistic, Loss, Multinomial, Squared
from edrcore.methods.sample import by_class, class_numbers
from edrcore.tables.limits import MAX_CLASSES, MAX_TARGET, check_target_scale
from edrcore.tables.problem import Task

RegressionLoss = Literal["squared", "huber"]

CEILINGS = (1.0, 100.0)  # of a share and of a percentage
PILED_SHARE = 0.05  # of the rows at the very end of the range, which shows that the scale stops there


@dataclass(frozen=True, eq=False)
class Target:
    """Codes y as an (n, C) array. A model's predictions take the same form, with probabilities for indicators."""

    loss: Loss
    classes: np.ndarray | None = None
    centre: float = 0.0
    scale: float = 1.0
    bounds: tuple[float, float] = (-np.inf, np.inf)  # in the user's units

    @classmethod
    def fit(cls, y: np.ndarray, task: Task, loss: RegressionLoss = "squared") -> "Target":
        if pd.isna(y).any():
            raise InputError(f"The target is missing (NaN) in {pd.isna(y).sum()} rows. Drop those rows.")
        if task == "classification":
            classes = _classes_of(y)
            return cls(Logistic() if len(classes) == 2 else Multinomial(), classes)
        values = _numbers_of(y)
        if loss == "huber":
            scale = median_abs_deviation(values, scale="normal") or values.std() or 1.0
            return cls(Huber(), None, float(np.median(values)), float(scale), _bounds_of(values))
        return cls(Squared(), None, float(values.mean()), float(values.std()) or 1.0, _bounds_of(values))

    @property
    def task(self) -> Task:
        return "regression" if self.classes is None else "classification"

    @property
    def coded_bounds(self) -> tuple[float, float]:
        low, high = ((bound - self.centre) / self.scale for bound in self.bounds)
        return low, high

    def encode(self, y: ArrayLike) -> Floats:
        if self.classes is None:
            return ((np.asarray(y, float) - self.centre) / self.scale)[:, None]
        indicators = (np.asarray(y)[:, None] == self.classes).astype(float)
        return indicators[:, 1:] if len(self.classes) == 2 else indicators

    def labels(self, coded: Floats) -> np.ndarray:
        """The inverse of `encode`: numbers in the user's units, or the likeliest classes."""
        if self.classes is not None:
            return self.classes[class_numbers(coded)]
        values = coded[:, 0] * self.scale + self.centre
        for bound, coded_bound in zip(self.bounds, self.coded_bounds, strict=True):
            values[coded[:, 0] == coded_bound] = bound  # rounding would make a count of 0 into -1e-16
        return values

    def table(self, coded: Floats) -> pd.DataFrame:
        """The column "prediction", then "probability <class>" for each class."""
        columns = {"prediction": self.labels(coded)}
        if self.classes is not None:
            columns |= dict(zip((f"probability {label}" for label in self.classes), by_class(coded).T, strict=True))
        return pd.DataFrame(columns)


def labels_of(y: ArrayLike) -> np.ndarray:
    if y is None:
        raise InputError("Fitting requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple | pd.Series | pd.DataFrame | pd.api.extensions.ExtensionArray):
        y = pd.DataFrame(y).to_numpy()  # NumPy would make a gap among words the class "nan"
        y = y[:, 0] if y.shape[1] == 1 else y
    try:
        return column_or_1d(y, warn=True)
    except ValueError as error:
        raise InputError(f"Give y as one column. {error}") from None


def _bounds_of(values: Floats) -> tuple[float, float]:
    """Zero for a target of one sign, the top of a share or a percentage, and an end at which values pile up."""
    least, most = float(values.min()), float(values.max())
    low, high = 0.0 if least >= 0 else -np.inf, 0.0 if most <= 0 else np.inf
    if least >= 0:
        high = next((top for top in CEILINGS if 0.95 * top <= most <= top and _crowds(values, top)), high)
    piled = max(PILED_SHARE * len(values), 5)
    if len(np.unique(values)) > 1 / PILED_SHARE * 2:  # or every value would be a pile
        low, high = (end if (values == end).sum() >= piled else bound for end, bound in ((least, low), (most, high)))
    return low, high


def _crowds(values: Floats, top: float) -> bool:
    """A tail that merely happens to end near 100 thins out before it."""
    return bool(np.mean(values > 0.9 * top) >= PILED_SHARE)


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
