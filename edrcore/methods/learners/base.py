"""What a learner is, and what it gives."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

import numpy as np
from scipy.optimize import brentq

from edrcore.arrays import Floats
from edrcore.methods.fitting import Fitting
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.losses import Squared
from edrcore.methods.target import NO_BOUNDS, Bounds, Predicted, RegressionLoss
from edrcore.methods.weighting import Weighting


class Predictor(Protocol):
    def predict(self, rows: Floats) -> Floats:
        """From encoded rows (n, D) to the coded target (n, C): a standardised number, or class probabilities."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted predictor, kept within what its training rows can support."""

    predictor: Predictor
    weights: Floats = field(repr=False)  # of the training rows
    reach: Floats | None = None  # (2, D): the least and the greatest value of each column that the predictor is shown
    bounds: Bounds = NO_BOUNDS  # of the coded target

    @property
    def coef(self) -> Floats | None:
        return self.predictor.coef if isinstance(self.predictor, LinearModel) else None

    def within_reach(self, rows: Floats) -> Floats:
        return rows if self.reach is None else rows.clip(*self.reach)

    def predict(self, rows: Floats) -> Floats:
        return self.predictor.predict(self.within_reach(rows)).clip(*self.bounds)

    def predicted(self, rows: Floats) -> Predicted:
        """With the classes, if the predictor has a `decide` of its own."""
        decide = getattr(self.predictor, "decide", None)
        return Predicted(self.predict(rows), decide and decide(self.within_reach(rows)))


class Learner(ABC):
    """A way of fitting the final model. `methods.registry` lists them."""

    label: ClassVar[str]  # in a comparison, where {k} stands for the number of directions
    description: ClassVar[str]  # completes "The reweighted model is ..."
    losses: ClassVar[tuple[RegressionLoss, ...]] = ("squared", "absolute", "huber")
    # What it takes from the test rows even when the weights are flat, in words for a verdict; empty if nothing.
    besides_weights: ClassVar[str] = ""
    # Whether it is fitted on the projection alone. Other learners may take their weights from another one.
    on_projection: ClassVar[bool] = False

    @abstractmethod
    def predictors(self, fitting: Fitting, weightings: Sequence[Weighting | None]) -> Sequence[Predictor]:
        """One for each weighting, so that they can share their work. None asks for a fit that ignores the test rows."""

    def fit(self, fitting: Fitting, *weightings: Weighting | None) -> list[Fit]:
        flat = np.ones(len(fitting.sample.y))
        return [
            self._limited(predictor, fitting, flat if weighting is None else weighting.weights)
            for predictor, weighting in zip(self.predictors(fitting, weightings), weightings, strict=True)
        ]

    def predicted(self, fits: Mapping[str, Fit], rows: Floats) -> dict[str, Predicted]:
        """From the fits that one call of `fit` gave, which can share this work too."""
        return {name: fit.predicted(rows) for name, fit in fits.items()}

    def _limited(self, predictor: Predictor, fitting: Fitting, weights: Floats) -> Fit:
        sample = fitting.sample
        if isinstance(predictor, LinearModel) and isinstance(sample.loss, Squared):
            predictor = _keeping_its_mean(predictor, sample.train, weights, sample.bounds)
        return Fit(predictor, weights, fitting.reach, sample.bounds)


def _keeping_its_mean(model: LinearModel, rows: Floats, weights: Floats, bounds: Bounds) -> LinearModel:
    """Raising negative predictions to zero would inflate their total, so the intercept gives back what that adds."""
    predicted = model.predict(rows)[:, 0]
    mean, width = np.average(predicted, weights=weights), np.ptp(predicted)
    if not bounds[0] < mean < bounds[1] or (predicted == predicted.clip(*bounds)).all():
        return model
    change = brentq(lambda by: np.average((predicted + by).clip(*bounds), weights=weights) - mean, -width, width)
    return LinearModel(np.vstack([model.coef[:-1], model.coef[-1] + change]), model.loss)
