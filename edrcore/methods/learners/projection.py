"""From the search's candidates to the projection, and the weights, that a learner is given."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.learners.base import Fitting, Weighting
from edrcore.methods.learners.curves import straight_design
from edrcore.methods.learners.imputation import Imputation, impute
from edrcore.methods.solver.linear import fit_linear, scores_of
from edrcore.methods.solver.objective import Assessment
from edrcore.methods.solver.search import MAX_SEARCH_ROWS, Search, SearchSettings, search
from edrcore.methods.solver.subspaces import canonical, orthonormal, similarity
from edrcore.methods.weights.kernel import effective_sample_size, mean_one
from edrcore.methods.weights.ulsif import KernelRatio
from edrcore.progress import Progress, silent

CLEARLY_BETTER = 0.6  # times the error of the objective's winner
SAME_SPAN = 0.98
MAX_GUIDES = 3


@dataclass(frozen=True, eq=False)
class ProjectedRatio:
    projection: Floats
    ratio: KernelRatio

    def __call__(self, rows: Floats) -> Floats:
        return self.ratio(rows @ self.projection)


def searched(fitting: Fitting, settings: SearchSettings, progress: Progress = silent) -> Search:
    def run() -> Search:
        return search(fitting.thinned[1], settings, fitting.ridge.coef, fitting.rng("search"), progress)

    return fitting.shared(settings, run)


def weighting_of(fitting: Fitting, found: Search, candidate: Assessment) -> Weighting:
    ratio = ProjectedRatio(candidate.projection, found.ratio(candidate))
    sample = fitting.sample
    weights = mean_one(ratio(sample.train)) if sample.shifted else np.ones(len(sample.y))
    return Weighting(weights, canonical(candidate.projection), ratio, candidate.tuning.penalty, _guides(found))


def choose_candidate(fitting: Fitting, found: Search) -> Assessment:
    """The objective's winner, unless another candidate's weights clearly give a better line for the test rows.

    The objective judges each projection under that projection's own weights, so it can dodge the shift: a column that
    did not move has flat weights and pays nothing. Here every candidate is judged on one set of imputed test labels.
    """
    if not fitting.sample.shifted or found.best.projection.shape[0] == found.best.projection.shape[1]:
        return found.best
    imputation = impute(fitting, _guides(found))
    judge = _Judge(fitting, found, imputation)
    to_beat = CLEARLY_BETTER * judge.error(found.best)
    if to_beat <= judge.floor:
        return found.best
    candidates = _distinct_results(found)[1:]
    for curve in imputation.additive.curves[:2]:
        # The curved direction takes the place of the winner's last one.
        basis = orthonormal(np.column_stack([found.best.projection[:, :-1], curve.direction]))
        if basis is not None and similarity(basis, found.best.projection) < SAME_SPAN:
            candidates.append(found.objective.evaluate(basis, found.objective.tune(basis)))
    errors = [judge.error(candidate) for candidate in candidates]
    return candidates[int(np.argmin(errors))] if errors and min(errors) < to_beat else found.best


class _Judge:
    """The squared error on the test rows of the line that a candidate's weights give, going by the imputed labels."""

    def __init__(self, fitting: Fitting, found: Search, imputation: Imputation) -> None:
        self.sample, self.labels = found.objective.sample, imputation.labels[:MAX_SEARCH_ROWS]
        self.train, self.test = (
            straight_design(rows, imputation.additive.columns, scores_of(rows, fitting.ridge.coef))
            for rows in (self.sample.train, imputation.test[:MAX_SEARCH_ROWS])
        )
        noise = ((imputation.additive.held_out - fitting.validation.part.y) ** 2).mean()
        # Where the imputing models disagree, as they do far from the training rows, small differences mean nothing.
        doubt = ((imputation.additive.predict(imputation.test[:MAX_SEARCH_ROWS]) - self.labels) ** 2).mean()
        self.noise, self.floor = float(noise), float(noise + doubt)

    def error(self, candidate: Assessment) -> float:
        penalty = 10 * self.noise / effective_sample_size(candidate.weights) + 1e-9
        coef = fit_linear(self.train, self.sample.y, candidate.weights, self.sample.loss, penalty, tolerance=1e-4)
        return self.floor + float(((self.sample.loss.mean(scores_of(self.test, coef)) - self.labels) ** 2).mean())


def _distinct_results(found: Search) -> list[Assessment]:
    distinct = [found.best]
    results = (restart.result for restart in found.restarts if restart.result is not None)
    for result in sorted(results, key=lambda each: each.criterion):
        if all(similarity(result.projection, other.projection) < SAME_SPAN for other in distinct):
            distinct.append(result)
    return distinct


def _guides(found: Search) -> tuple[Floats, ...]:
    return tuple(canonical(found.best.projection).T[:MAX_GUIDES])
