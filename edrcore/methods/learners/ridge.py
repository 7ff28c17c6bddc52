"""The weighted linear model on all features (`refit="all"`)."""

from dataclasses import dataclass
from typing import ClassVar

from edrcore.arrays import Floats
from edrcore.methods.learners.base import Fitting, Weighting
from edrcore.methods.losses import Loss
from edrcore.methods.solver.linear import scores_of


@dataclass(frozen=True, eq=False)
class Line:
    """A linear predictor, or for classes a logistic one."""

    coef: Floats  # (D + 1, C) on the encoded columns; the last row is the intercept
    loss: Loss

    def predict(self, rows: Floats) -> Floats:
        return self.loss.mean(scores_of(rows, self.coef))


@dataclass(frozen=True)
class Ridge:
    besides_weights: ClassVar[str] = ""

    def fit(self, fitting: Fitting, weighting: Weighting | None) -> Line:
        fitted = fitting.ridge if weighting is None else fitting.validation.fit(weighting.weights)
        return Line(fitted.coef, fitting.sample.loss)
