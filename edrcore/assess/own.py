"""The predictions of a model that the user already has."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from edrcore.assess.estimates import Evaluation
from edrcore.errors import InputError
from edrcore.methods.target import Predicted, labels_of
from edrcore.model.model import Model
from edrcore.tables.schema.own_predictions import described_class

UNEXPLAINED_GAIN = 1.5
ALL_BUT_EXACT = 0.005  # of our squared error


@dataclass(frozen=True, eq=False)
class OwnPredictions:
    train: Predicted  # for the rows of the model's sample
    test: Predicted

    @classmethod
    def read(
        cls, given: tuple[ArrayLike, ArrayLike], model: Model, n_test: int, described: Hashable | None = None
    ) -> "OwnPredictions":
        """Probabilities are those of the class `described`, or else of the one that the training labels show."""
        train, test = map(labels_of, given)
        if (len(train), len(test)) != (model.n_train, n_test) or pd.isna(train).any() or pd.isna(test).any():
            raise InputError("own_predictions needs a prediction for each row of X, and one for each row of X_test.")
        coded = _coded(np.concatenate([train[model.sampled_rows], test]), model, described)
        return cls(*map(Predicted, np.split(coded, [len(model.sampled_rows)])))

    def look_in_sample(self, estimate: Evaluation, name: str, ours: Predicted) -> bool:
        """Whether they seem to come from a fit to the training rows. `ours` are `name`'s for the test rows.

        A better model lowers the squared error by about the square of its distance from the worse one. One that merely
        remembers its training targets seems to gain far more than its distance on the test rows allows.
        """
        y = estimate.target.encode(estimate.y)
        own_error, our_error = (
            np.average(((each.values - y) ** 2).sum(axis=1), weights=estimate.weights)
            for each in (self.train, estimate.predictions[name])
        )
        distance = ((self.test.values - ours.values) ** 2).sum(axis=1).mean()
        is_unexplained = own_error < 0.8 * our_error and our_error - own_error > UNEXPLAINED_GAIN * distance
        return bool(own_error < ALL_BUT_EXACT * our_error or is_unexplained)


def _coded(values: np.ndarray, model: Model, described: Hashable | None) -> np.ndarray:
    target = model.target
    if target.classes is None:
        if not np.isfinite(numbers := pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)).all():
            raise InputError("own_predictions must be finite numbers, as the target is a number.")
        return target.encode(numbers)
    if described is None and (values[:, None] == target.classes).any(axis=1).all():
        return target.encode(values)
    if len(target.classes) != 2 or values.dtype.kind != "f" or not 0 <= values.min() <= values.max() <= 1:
        raise InputError("own_predictions must be training's classes or, for two classes, the probability of one.")
    if described is None:
        described = described_class(values[: len(model.sample.y)], target.labels(model.sample.y))
    return (values if described == target.classes[1] else 1 - values)[:, None]
