"""The projection that needs no search: the unweighted model's own direction. A search has to beat it.

The objective scores each projection under that projection's own weights, so its values cannot be compared fairly. A
column that did not move has flat weights and pays nothing for them, and other weights favour the easy rows (Lemma
3.2). So the search's winner meets the unweighted direction under one set of weights: the winner's own.
"""

from dataclasses import replace

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.solver.linear import fit_linear, scores_of
from edrcore.methods.solver.objective import ScoredProjection
from edrcore.methods.solver.search import Search
from edrcore.methods.solver.subspaces import completed, orthonormal
from edrcore.methods.weights.kernel import effective_sample_size

CLEAR_LEAD = 2  # standard errors of the paired difference in loss
FULL_PRICE_ROWS = 10  # with which λ counts as it does in the objective
PRIOR_ROWS = 3  # that hold the weighted fit to the unweighted one


def choose_projection(found: Search, unweighted: Floats, held_out_scores: Floats) -> ScoredProjection:
    """The search's winner if it clearly beats the unweighted model's direction, and otherwise that direction.

    `unweighted` holds that model's coefficients, and `held_out_scores` its scores for the search's training rows.
    """
    objective, sample, k = found.objective, found.objective.sample, found.best.projection.shape[1]
    # With several classes, the model has several directions, of which those that vary the most come first.
    leading = np.linalg.svd(held_out_scores - held_out_scores.mean(axis=0), full_matrices=False)[2]
    leading = leading[: min(k, max(len(leading) - 1, 1))]
    slopes = unweighted[:-1] @ leading.T
    if (own := orthonormal(slopes)) is None:
        return found.best
    basis = completed(own, found.best.projection, k)
    floor, spare = objective.tuned(basis), basis[:, len(leading) :]

    # A direction flatters the rows that it was fitted to, so the weighted fit along it takes held-out coordinates.
    design = np.hstack([(held_out_scores - unweighted[-1]) @ leading.T, sample.train @ spare])
    prior = np.vstack([leading, np.zeros((spare.shape[1], leading.shape[1])), unweighted[-1]])

    def fit_along(weights: Floats) -> tuple[Floats, Floats]:
        penalty = PRIOR_ROWS / effective_sample_size(weights)
        coef = fit_linear(design, sample.y, weights, sample.loss, penalty, prior, prior)
        return coef, sample.loss.value(scores_of(design, coef), sample.y)

    (coef, to_beat), best = fit_along(floor.weights), found.best
    shares, units = best.weights / best.weights.sum(), sample.units
    fitted = scores_of(sample.train @ best.projection, best.coef)
    losses = best.optimism(units) * sample.loss.value(fitted, sample.y)
    excess = losses - to_beat
    standard_error = np.linalg.norm(np.bincount(units, shares * (excess - shares @ excess)))
    # The variance that λ stands for falls with the number of rows, and so does its price here.
    price = (best.variance_term - floor.variance_term) * FULL_PRICE_ROWS / sample.n_independent
    leads_clearly = shares @ excess + price + CLEAR_LEAD * standard_error < 0
    # That lead may come only from having been fitted to these weights, so it must outlast a refit to them.
    if leads_clearly and shares @ losses < shares @ fit_along(best.weights)[1]:
        return best
    on_basis = np.vstack([basis.T @ np.hstack([slopes, spare]) @ coef[:-1], coef[-1]])
    return replace(floor, coef=on_basis, loss_term=float(np.average(to_beat, weights=floor.weights)), n_free=0)
