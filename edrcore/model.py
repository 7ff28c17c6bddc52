"""Between the user's tables and the solver's numbers: the target's coding, and linear models in the user's terms."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import median_abs_deviation
from sklearn.utils.validation import column_or_1d

from edrcore.arrays import Floats, Ints
from edrcore.data.limits import MAX_CLASSES, MAX_DISTANCE, MAX_TARGET, MIN_TEST_ROWS, MIN_TRAIN_ROWS
from edrcore.data.names import listing
from edrcore.data.problem import Task
from edrcore.data.schema.encoding import Encoder, Table
from edrcore.errors import InputError
from edrcore.solver.linear import scores_of
from edrcore.solver.losses import Huber, Logistic, Loss, Multinomial, Squared
from edrcore.solver.sample import Sample

RegressionLoss = Literal["squared", "huber"]


@dataclass(frozen=True, eq=False)
class Target:
    """Codes y as the solver's (n, C) array: a standardised number, or class indicators."""

    loss: Loss
    classes: np.ndarray | None = None
    centre: float = 0.0
    scale: float = 1.0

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
            return cls(Huber(), None, float(np.median(values)), float(scale))
        return cls(Squared(), None, float(values.mean()), float(values.std()) or 1.0)

    def encode(self, y: ArrayLike) -> Floats:
        if self.classes is None:
            return ((np.asarray(y, float) - self.centre) / self.scale)[:, None]
        indicators = (np.asarray(y)[:, None] == self.classes).astype(float)
        return indicators[:, 1:] if len(self.classes) == 2 else indicators

    def labels(self, coded: Floats) -> np.ndarray:
        """The inverse of `encode`."""
        if self.classes is None:
            return coded[:, 0] * self.scale + self.centre
        return self.classes[coded.argmax(axis=1) if coded.shape[1] > 1 else (coded[:, 0] > 0.5).astype(int)]

    def predictions(self, scores: Floats) -> np.ndarray:
        return self.labels(self.loss.mean(scores))

    def probabilities(self, scores: Floats) -> Floats:
        """One column for each class."""
        p = self.loss.mean(scores)
        return np.hstack([1 - p, p]) if p.shape[1] == 1 else p


@dataclass(frozen=True, eq=False)
class LinearModel:
    encoder: Encoder
    target: Target
    coef: Floats  # (D + 1, C) on the encoded columns; the last row is the intercept

    def scores(self, X: Table) -> Floats:
        return scores_of(self.encoder.transform(X), self.coef)

    def predictions(self, X: Table) -> pd.DataFrame:
        """The column "prediction", then "probability <class>" for each class."""
        scores = self.scores(X)
        table = pd.DataFrame({"prediction": self.target.predictions(scores)})
        if self.target.classes is not None:
            table[[f"probability {label}" for label in self.target.classes]] = self.target.probabilities(scores)
        return table

    def sample(self, X: Table, y: ArrayLike, X_test: Table, groups: ArrayLike | None) -> Sample:
        """The tables, coded as they were for this model."""
        labels = labels_of(y)
        train, test = _matrices(self.encoder, X, len(labels), X_test)
        return Sample(train, self.target.encode(labels), test, self.target.loss, _codes_of(groups, len(train)))

    def in_user_units(self) -> tuple[Floats, Floats]:
        """Slopes (C, D) and intercepts (C,): units of the target, or log-odds, per unit of each column."""
        slopes = self.coef[:-1].T * self.target.scale / self.encoder.scale
        return slopes, self.coef[-1] * self.target.scale + self.target.centre - slopes @ self.encoder.mean


def encode(
    X: Table,
    y: ArrayLike,
    X_test: Table | None,
    task: Task,
    loss: RegressionLoss = "squared",
    groups: ArrayLike | None = None,
) -> tuple[Encoder, Target, Sample]:
    labels = labels_of(y)
    encoder = Encoder.fit(X)
    train, test = _matrices(encoder, X, len(labels), X_test)
    target = Target.fit(labels, task, loss)
    return (
        encoder,
        target,
        Sample(train, target.encode(labels), test, target.loss, _codes_of(groups, len(train)), X_test is not None),
    )


def fingerprint(sample: Sample) -> Floats:
    """A few means that tell these tables from others, and the training rows from the same in another order."""
    ramp = np.linspace(0, 1, len(sample.y)) / len(sample.y)
    return np.r_[len(sample.y), ramp @ sample.train, ramp @ sample.y, sample.test.mean(axis=0)]


def _matrices(encoder: Encoder, X: Table, n_labels: int, X_test: Table | None) -> tuple[Floats, Floats]:
    train = encoder.transform(X)
    test = train if X_test is None else encoder.transform(X_test)
    if n_labels != len(train):
        raise InputError(f"X has {len(train)} rows and y has {n_labels}. Give one target for each row.")
    if len(train) < MIN_TRAIN_ROWS:
        raise InputError(f"Too few training rows (n_samples = {len(train)}). Give at least {MIN_TRAIN_ROWS}.")
    if len(test) < MIN_TEST_ROWS:
        raise InputError(f"Too few test rows ({len(test)}) to describe a population. Give at least {MIN_TEST_ROWS}.")
    if (far := np.maximum(test.max(axis=0), -test.min(axis=0)) > MAX_DISTANCE).any():
        raise InputError(
            f"Test values of {listing(np.array(encoder.sources)[far])} are too far from the training values to work "
            "with. If they are codes for missing, empty those cells."
        )
    return train, test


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


def _codes_of(groups: ArrayLike | None, n_rows: int) -> Ints | None:
    if groups is None:
        return None
    codes = pd.factorize(np.ravel(groups), use_na_sentinel=False)[0]
    if len(codes) != n_rows:
        raise InputError(f"X has {n_rows} rows and groups has {len(codes)}. Give one group for each row.")
    return codes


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
    return values
