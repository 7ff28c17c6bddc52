"""The methods that are compared. Each turns one encoded sample into weights and a linear model."""

from dataclasses import dataclass, replace
from time import thread_time

import numpy as np

from edrcore.analysis import Settings
from edrcore.arrays import Floats
from edrcore.core.losses import is_classification
from edrcore.core.sample import Sample
from edrcore.errors import InputError
from edrcore.estimators import DEFAULT_LAM
from edrcore.learners.base import Fitting, Weighting
from edrcore.learners.imputed import Imputed
from edrcore.learners.projected import Projected
from edrcore.learners.recipe import Recipe
from edrcore.learners.ridge import Line, Ridge
from edrcore.solver.search import SearchSettings, choose_lam
from edrcore.solver.starts import sliced_directions
from edrcore.solver.subspaces import random_basis
from edrcore.weights.estimate import METHODS as WEIGHTINGS
from edrcore.weights.estimate import weights_from_encoded
from edrcore.weights.kernel import mean_one

BASELINE = "unweighted"
LABELS = {
    BASELINE: "No weighting (UW)",
    "default": "Our default",
    "jp": "The paper's JP({k})",
    "recipe": "JP({k}) from random starts",
    **{name: f"IW: {weighting.label}" for name, weighting in WEIGHTINGS.items()},
    "rp": "Random projection, RP({k})",
    "sir": "Sliced regression, SIR({k})",
    "subgroup": "Subgroup only (SUB)",
}


@dataclass(frozen=True, eq=False)
class Fit:
    predictor: Line
    weights: Floats
    projection: Floats | None = None
    seconds: float = 0.0  # of processor time; shared steps count for the first method that needs them


def label(method: str, n_components: int | str) -> str:
    return LABELS[method].format(k=n_components)


def fit_methods(
    methods: tuple[str, ...], sample: Sample, settings: Settings, in_subgroup: np.ndarray | None = None
) -> tuple[dict[str, Fit], dict[str, str]]:
    """The fits, and the reason for each failure. Every method starts from the same seed, so that they pair well."""
    fits: dict[str, Fit] = {}
    failures, fitting = {}, Fitting(sample, settings.random_state)
    for method in methods:
        began = thread_time()
        try:
            found = _fit(method, fitting, settings, in_subgroup)
            if not np.isfinite(found.predictor.coef).all():
                raise ArithmeticError("The fit did not give finite coefficients.")
        except Exception as error:  # whatever goes wrong in one method, the others still count
            failures[method] = str(error) or type(error).__name__
        else:
            fits[method] = replace(found, seconds=thread_time() - began)
    return {method: fits[method] for method in methods if method in fits}, failures


def _fit(method: str, fitting: Fitting, settings: Settings, in_subgroup: np.ndarray | None) -> Fit:
    sample = fitting.sample
    k, width = settings.n_components, sample.train.shape[1]
    if method == BASELINE:
        return Fit(Ridge().fit(fitting, None), np.ones(len(sample.y)))
    if method in WEIGHTINGS:
        weights = weights_from_encoded(sample.train, sample.test, method, fitting.rng("weights"))
        return Fit(Ridge().fit(fitting, Weighting(weights)), weights)
    if method == "subgroup":
        if in_subgroup is None or in_subgroup.sum() < 2:
            raise InputError("Fewer than 2 training rows are in the subgroup.")
        weights = mean_one(in_subgroup.astype(float))
        return Fit(Ridge().fit(fitting, Weighting(weights)), weights)
    if k > width:
        raise InputError(f"K is {k}, but there are only {width} feature(s) after encoding.")
    if method in ("rp", "sir"):
        if method == "rp":
            projection = random_basis(width, k, fitting.rng("random projection"))
        else:
            projection = np.linalg.qr(sliced_directions(sample.train, sample.y, is_classification(sample.loss))[:, :k])[
                0
            ]
        weights = weights_from_encoded(
            sample.train @ projection, sample.test @ projection, "ulsif", fitting.rng("weights")
        )
        return Fit(Projected().fit(fitting, Weighting(weights, projection)), weights, projection)
    lam = DEFAULT_LAM if settings.lam == "cv" else settings.lam
    search = SearchSettings(k, lam, settings.n_restarts, "random" if method == "recipe" else settings.starts)
    if settings.lam == "cv":
        chosen = fitting.shared(("lam", search), lambda: choose_lam(fitting.thinned[1], search, fitting.rng("lam")))
        search = replace(search, lam=chosen)
    recipe = Recipe(Imputed() if method == "default" else Projected(), search)
    line, weighting = recipe.reweighted(fitting).predictor, recipe.weighting(fitting)
    assert isinstance(line, Line)
    return Fit(line, weighting.weights, weighting.projection)
