"""The default linear model (`refit="auto"`): the one that best fits imputed labels on the test rows.

Weights and imputation fail in different ways: weights when few training rows resemble the test, imputation when it has
to extrapolate. A few hundred rows can seldom tell which is failing, so each test row's label is the average of the two.
The weighted model gives way only where curves explain nearly all of y.
"""

from collections.abc import Sequence

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.fitting import Fitting
from edrcore.methods.learners.base import Learner
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.losses import is_classification
from edrcore.methods.solver.krylov import fit_ridge
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.ridge import Validated
from edrcore.methods.weighting import Weighting
from edrcore.methods.weights.kernel import mean_one

ANCHOR_SHARE = 0.15  # of the final fit, given to the training rows, for directions in which the test rows do not vary


class Imputed(Learner):
    label = "Our linear default"
    description = (
        "automatic (our default, not the paper's), a linear model on all features, "
        "fitted to what the weighted model and a forest predict for the test rows"
    )
    besides_weights = "fitting to estimated test labels"

    def predictors(self, fitting: Fitting, weightings: Sequence[Weighting | None]) -> list[LinearModel]:
        return [imputed_model(fitting, each, weighted_ridge(fitting, each)) for each in weightings]


def weighted_ridge(fitting: Fitting, weighting: Weighting | None) -> Validated:
    """Shrunk towards the unweighted fit rather than zero, so that it falls back to it (Reddi et al. 2015)."""
    if weighting is None or (weighting.weights == 1).all():
        return fitting.ridge
    return fitting.validation.fit(weighting.weights, towards=fitting.ridge)


def imputed_model(fitting: Fitting, weighting: Weighting | None, weighted: Validated) -> LinearModel:
    part, loss = fitting.validation.part, fitting.sample.loss
    model = LinearModel(weighted.coef, loss)
    if weighting is None or (imputation := weighting.imputation) is None:
        return model
    weights, test = mean_one(weighting.weights[fitting.validation.rows]), imputation.test
    trust = 1 - imputation.precision
    change = _change_on_test(weighted.coef - fitting.ridge.coef, part.train, weights, test)
    by_weights = loss.mean(scores_of(test, fitting.ridge.coef) + change)
    imputed = imputation.labels + trust / 2 * (by_weights - imputation.labels)

    anchor = trust * ANCHOR_SHARE
    shares = np.r_[np.full(len(test), (1 - anchor) / len(test)), weights * anchor / len(weights)]
    labels = np.vstack([imputed, model.predict(part.train)])
    # The penalty of a standard normal prior on each coefficient.
    noise = 0.5 if is_classification(loss) else np.mean(weights * loss.value(weighted.held_out_scores, part.y))
    penalty = trust * noise / len(weighting.weights) + 1e-10
    return LinearModel(fit_ridge(np.vstack([test, part.train]), labels, shares, loss, penalty, weighted.coef), loss)


def _change_on_test(coef: Floats, train: Floats, weights: Floats, test: Floats) -> Floats:
    """How far weighting moves the test rows' scores, given how far it moved the coefficients.

    The weights balance only the projection. Along other directions the test rows may lie far off, where a small change
    in a slope is a large one in the scores. So the change keeps the mean that it has on the weighted training rows, and
    at most their spread.
    """
    seen, change = scores_of(train, coef), scores_of(test, coef)
    mean = np.average(seen, 0, weights)
    spread = np.sqrt(np.average((seen - mean) ** 2, 0, weights))
    return mean + (change - change.mean(axis=0)) * np.minimum(1, spread / (change.std(axis=0) + 1e-300))
