"""The rivals that our models are compared with. Given all but its last argument, each is a `Method`."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.methods.learners.base import Fitting, Weighting
from edrcore.methods.learners.own import Own
from edrcore.methods.learners.projected import Projected
from edrcore.methods.learners.recipe import Fit
from edrcore.methods.learners.ridge import Ridge
from edrcore.methods.losses import is_classification
from edrcore.methods.solver.starts import sliced_directions
from edrcore.methods.solver.subspaces import random_basis
from edrcore.methods.target import Target
from edrcore.methods.weights.estimate import weights_from_encoded
from edrcore.methods.weights.kernel import mean_one


def importance_weighted(estimator: str, fitting: Fitting) -> Fit:
    """IW: the linear model, with weights that are estimated on all features."""
    sample = fitting.sample
    weighting = Weighting(weights_from_encoded(sample.train, sample.test, estimator, fitting.rng("weights")))
    return Fit(Ridge().fit(fitting, weighting), weighting)


def random_projection(n_components: int, fitting: Fitting) -> Fit:
    """RP(K): weights and model on K random directions."""
    return _on(random_basis(fitting.sample.train.shape[1], n_components, fitting.rng("random projection")), fitting)


def sliced_regression(n_components: int, fitting: Fitting) -> Fit:
    """SIR(K): weights and model on the first K directions of sliced inverse regression."""
    sample = fitting.sample
    directions = sliced_directions(sample.train, sample.y, is_classification(sample.loss))
    return _on(np.linalg.qr(directions[:, :n_components])[0], fitting)


def subgroup_only(in_subgroup: np.ndarray | None, fitting: Fitting) -> Fit:
    """SUB: the linear model, fitted to the subgroup's own training rows."""
    if in_subgroup is None or in_subgroup.sum() < 2:
        raise InputError("Fewer than 2 training rows are in the subgroup.")
    weighting = Weighting(mean_one(in_subgroup.astype(float)))
    return Fit(Ridge().fit(fitting, weighting), weighting)


def plain_boosting(target: Target, fitting: Fitting) -> Fit:
    """scikit-learn's gradient boosting with its default settings and no weights: what an analyst would try first."""
    booster = HistGradientBoostingRegressor() if target.classes is None else HistGradientBoostingClassifier()
    return Fit(Own(booster, target).fit(fitting, None))


def _on(projection: Floats, fitting: Fitting) -> Fit:
    train, test = fitting.sample.train @ projection, fitting.sample.test @ projection
    weighting = Weighting(weights_from_encoded(train, test, "ulsif", fitting.rng("weights")), projection)
    return Fit(Projected().fit(fitting, weighting), weighting)
