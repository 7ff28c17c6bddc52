"""The default linear model (`refit="auto"`): the line that best fits imputed labels on the test rows.

Weights and imputation fail in different ways: weights when few training rows resemble the test, imputation when it has
to extrapolate. A few hundred rows can seldom tell which is failing, so each test row's label is the average of the two.
The weighted line gives way only where curves explain nearly all of y.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from edrcore.methods.learners.base import Fitting, Weighting
from edrcore.methods.learners.imputation import impute
from edrcore.methods.learners.ridge import Line, Ridge
from edrcore.methods.losses import is_classification
from edrcore.methods.solver.krylov import fit_ridge
from edrcore.methods.solver.ridge import Validated
from edrcore.methods.weights.kernel import mean_one

ANCHOR_SHARE = 0.15  # of the final fit, given to the training rows, for directions in which the test rows do not vary


@dataclass(frozen=True)
class Imputed:
    besides_weights: ClassVar[str] = "imputation"

    def fit(self, fitting: Fitting, weighting: Weighting | None) -> Line:
        if weighting is None:
            return Ridge().fit(fitting, None)
        part, loss = fitting.validation.part, fitting.sample.loss
        weights = mean_one(weighting.weights[fitting.validation.rows])
        imputation, weighted = impute(fitting, weighting.guides), weighted_line(fitting, weighting)
        line, test = Line(weighted.coef, loss), imputation.test
        trust = 1 - imputation.precision
        imputed = imputation.labels + trust / 2 * (line.predict(test) - imputation.labels)

        anchor = trust * ANCHOR_SHARE
        shares = np.r_[np.full(len(test), (1 - anchor) / len(test)), weights * anchor / len(weights)]
        labels = np.vstack([imputed, line.predict(part.train)])
        # The penalty of a standard normal prior on each coefficient.
        noise = 0.5 if is_classification(loss) else np.mean(weights * loss.value(weighted.held_out_scores, part.y))
        penalty = trust * noise / len(weighting.weights) + 1e-10
        return Line(fit_ridge(np.vstack([test, part.train]), labels, shares, loss, penalty, weighted.coef), loss)


def weighted_line(fitting: Fitting, weighting: Weighting) -> Validated:
    """Shrunk towards the unweighted fit rather than zero, so that it falls back to it (Reddi et al. 2015)."""
    if (weighting.weights == 1).all():
        return fitting.ridge
    return fitting.shared(weighting, lambda: fitting.validation.fit(weighting.weights, towards=fitting.ridge))
