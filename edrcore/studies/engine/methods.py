"""The methods that are compared. Each turns one encoded sample into weights and a linear model."""

from dataclasses import dataclass, replace
from time import thread_time

import numpy as np

from edrcore.analysis import Settings
from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.estimators import DEFAULT_LAM
from edrcore.solver.losses import is_classification
from edrcore.solver.refit import validated_fit, widen
from edrcore.solver.sample import Sample
from edrcore.solver.search import SearchSettings
from edrcore.solver.solution import solve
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
    coef: Floats  # (D + 1, C) on the encoded columns
    weights: Floats
    projection: Floats | None = None
    seconds: float = 0.0  # of processor time; "jp" and "default" share one search, and both report all of it


def label(method: str, n_components: int | str) -> str:
    return LABELS[method].format(k=n_components)


def fit_methods(
    methods: tuple[str, ...], sample: Sample, settings: Settings, in_subgroup: np.ndarray | None = None
) -> tuple[dict[str, Fit], dict[str, str]]:
    """The fits, and the reason for each failure. Every method starts from the same seed, so that they pair well."""
    fits: dict[str, Fit] = {}
    failures = {}
    for method in methods:
        if method in fits:
            continue
        began = thread_time()
        try:
            found = _fit(method, sample, settings, in_subgroup)
            if not all(np.isfinite(fit.coef).all() for fit in found.values()):
                raise ArithmeticError("The fit did not give finite coefficients.")
        except Exception as error:  # whatever goes wrong in one method, the others still count
            failures[method] = str(error) or type(error).__name__
        else:
            fits |= {name: replace(fit, seconds=thread_time() - began) for name, fit in found.items()}
    return {method: fits[method] for method in methods if method in fits}, failures


def _fit(method: str, sample: Sample, settings: Settings, in_subgroup: np.ndarray | None) -> dict[str, Fit]:
    seed, k, width = settings.random_state, settings.n_components, sample.train.shape[1]
    if method == BASELINE:
        return {method: _weighted(sample, np.ones(len(sample.y)), seed)}
    if method in WEIGHTINGS:
        return {method: _reweighted(sample, method, seed)}
    if method == "subgroup":
        if in_subgroup is None or in_subgroup.sum() < 2:
            raise InputError("Fewer than 2 training rows are in the subgroup.")
        return {method: _weighted(sample, mean_one(in_subgroup.astype(float)), seed)}
    if k > width:
        raise InputError(f"K is {k}, but there are only {width} feature(s) after encoding.")
    if method == "rp":
        return {method: _projected(sample, random_basis(width, k, np.random.default_rng(seed)), seed)}
    if method == "sir":
        directions = sliced_directions(sample.train, sample.y, is_classification(sample.loss))
        return {method: _projected(sample, np.linalg.qr(directions[:, :k])[0], seed)}
    return _joint(sample, settings, paper_recipe=method == "recipe")


def _weighted(sample: Sample, weights: Floats, seed: int) -> Fit:
    # The stream from which `solve` draws its final folds: every method then shares them, and UW is the Fit page's.
    return Fit(validated_fit(sample, weights, np.random.default_rng(seed).spawn(3)[-1]), weights)


def _reweighted(sample: Sample, weighting: str, seed: int) -> Fit:
    weights = weights_from_encoded(sample.train, sample.test, weighting, np.random.default_rng(seed))
    return _weighted(sample, weights, seed)


def _projected(sample: Sample, projection: Floats, seed: int) -> Fit:
    fit = _reweighted(replace(sample, train=sample.train @ projection, test=sample.test @ projection), "ulsif", seed)
    return Fit(widen(projection, fit.coef), fit.weights, projection)


def _joint(sample: Sample, settings: Settings, *, paper_recipe: bool) -> dict[str, Fit]:
    lam = DEFAULT_LAM if settings.lam == "cv" else settings.lam
    starts = "random" if paper_recipe else settings.starts
    solution = solve(
        sample,
        SearchSettings(settings.n_components, lam, settings.n_restarts, starts),
        "projected" if paper_recipe else "auto",
        np.random.default_rng(settings.random_state),
        validate_lam=settings.lam == "cv",
    )
    projected = Fit(solution.projected_coef, solution.weights, solution.projection)
    if paper_recipe:
        return {"recipe": projected}
    return {"jp": projected, "default": replace(projected, coef=solution.coef)}
