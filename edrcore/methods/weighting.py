"""What a learner is told about the test rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.imputation import Imputation


@dataclass(frozen=True, eq=False)
class Weighting:
    """How the training rows are made to resemble the test rows."""

    weights: Floats  # (n,), with mean 1
    projection: Floats | None = None  # (D, K), on which the weights were estimated
    ratio: Callable[[Floats], Floats] | None = None  # from other encoded rows to their weights, up to a factor
    coef: Floats | None = None  # (D + 1, C): the weighted model on the projection, if a search has fitted it
    imputation: Imputation | None = None  # of the test rows' labels, for the learners that fit to them

    def flat(self) -> "Weighting":
        return replace(self, weights=np.ones(len(self.weights)), ratio=None, coef=None)
