"""A fitted linear model."""

from dataclasses import dataclass

from edrcore.arrays import Floats
from edrcore.methods.losses import Loss
from edrcore.methods.solver.linear import scores_of


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A linear predictor, or for classes a logistic one."""

    coef: Floats  # (D + 1, C) on the encoded columns; the last row is the intercept
    loss: Loss

    def predict(self, rows: Floats) -> Floats:
        return self.loss.mean(scores_of(rows, self.coef))
