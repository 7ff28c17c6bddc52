"""A whole fit on encoded rows: λ, the search, every row's weight and the final model."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edrcore.arrays import Floats
from edrcore.progress import Progress, part_of, silent
from edrcore.solver.blend import blended_fit
from edrcore.solver.linear import fit_linear
from edrcore.solver.refit import Validation, widen
from edrcore.solver.sample import Sample
from edrcore.solver.search import Search, SearchSettings, choose_lam, search
from edrcore.solver.subspaces import canonical
from edrcore.weights.kernel import mean_one

Refit = Literal["auto", "all", "projected"]

MAX_SEARCH_ROWS = 4000


@dataclass(frozen=True, eq=False)
class Solution:
    settings: SearchSettings  # with the λ that was used
    refit: Refit
    shifted: bool
    search: Search
    projection: Floats  # (D, K), in its canonical basis
    weights: Floats
    coef: Floats  # (D + 1, C), the final model
    projected_coef: Floats  # the paper's model, also on the features
    unweighted_coef: Floats  # the baseline


def solve(
    sample: Sample,
    settings: SearchSettings,
    refit: Refit,
    rng: np.random.Generator,
    *,
    validate_lam: bool = False,
    progress: Progress = silent,
) -> Solution:
    lam_rng, search_rng, refit_rng = rng.spawn(3)
    searched = sample.thinned(MAX_SEARCH_ROWS, rng)
    if validate_lam and sample.shifted:
        settings = replace(settings, lam=choose_lam(searched, settings, lam_rng, part_of(progress, 0, 0.9)))
        progress = part_of(progress, 0.9, 1)
    validation = Validation(sample, refit_rng)
    unweighted = validation.fit(np.ones(len(sample.y)))
    progress(0.1)
    found = search(searched, settings, unweighted.coef, search_rng, part_of(progress, 0.1, 0.8))
    best = found.best
    projected = sample.train @ best.projection
    weights = mean_one(found.ratio(sample)(projected)) if sample.shifted else np.ones(len(projected))
    projected_coef = widen(best.projection, fit_linear(projected, sample.y, weights, sample.loss, best.tuning.penalty))
    if refit == "projected":
        coef = projected_coef
    elif not sample.shifted:
        coef = unweighted.coef
    elif refit == "all":
        coef = validation.fit(weights).coef
    else:
        coef = blended_fit(validation, unweighted, weights, best.projection, refit_rng)
    progress(1)
    return Solution(
        settings,
        refit,
        sample.shifted,
        found,
        canonical(best.projection),
        weights,
        coef,
        projected_coef,
        unweighted.coef,
    )
