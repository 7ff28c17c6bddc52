"""From a sample to the projection, and the weights, that a learner is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.curves import straight_design
from edrcore.methods.fitting import Fitting
from edrcore.methods.imputation import Imputation, impute
from edrcore.methods.solver.linear import fit_linear, scores_of
from edrcore.methods.solver.objective import ScoredProjection
from edrcore.methods.solver.search import MAX_SEARCH_ROWS, Search, SearchSettings, search
from edrcore.methods.solver.subspaces import canonical, orthonormal, similarity
from edrcore.methods.weighting import Weighting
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


@dataclass(frozen=True, eq=False)
class Reweighting:
    """One search, and the two weightings that come of it. Each step is taken when it is first needed."""

    fitting: Fitting
    settings: SearchSettings
    progress: Progress = silent

    @cached_property
    def search(self) -> Search:
        fitting = self.fitting
        return search(fitting.thinned[1], self.settings, fitting.ridge.coef, fitting.rng("search"), self.progress)

    @cached_property
    def imputation(self) -> Imputation:
        return impute(self.fitting, tuple(canonical(self.search.best.projection).T[:MAX_GUIDES]))

    @cached_property
    def chosen(self) -> ScoredProjection:
        """The objective's winner, unless another candidate's weights clearly give a better model for the test rows.

        The objective judges each projection under that projection's own weights, so it can dodge the shift: a column
        that did not move has flat weights and pays nothing. Here all are judged on one set of imputed test labels.
        """
        found = self.search
        if not self.fitting.sample.shifted or found.best.projection.shape[0] == found.best.projection.shape[1]:
            return found.best
        judge = _Judge(self.fitting, found, self.imputation)
        to_beat = CLEARLY_BETTER * judge.error(found.best)
        if to_beat <= judge.floor:
            return found.best
        candidates = _distinct_results(found)[1:]
        for curve in self.imputation.additive.curves[:2]:
            # The curved direction takes the place of the winner's last one.
            basis = orthonormal(np.column_stack([found.best.projection[:, :-1], curve.direction]))
            if basis is not None and similarity(basis, found.best.projection) < SAME_SPAN:
                candidates.append(found.objective.evaluate(basis, found.objective.tune(basis)))
        errors = [judge.error(candidate) for candidate in candidates]
        return candidates[int(np.argmin(errors))] if errors and min(errors) < to_beat else found.best

    def weighting(self, on_projection: bool) -> Weighting:
        """The paper's model, on the projection alone, keeps the objective's winner and imputes nothing."""
        candidate, sample = self.search.best if on_projection else self.chosen, self.fitting.sample
        ratio = ProjectedRatio(candidate.projection, self.search.ratio(candidate))
        weights = mean_one(ratio(sample.train)) if sample.shifted else np.ones(len(sample.y))
        imputation = self.imputation if sample.shifted and not on_projection else None
        return Weighting(weights, canonical(candidate.projection), ratio, candidate.tuning.penalty, imputation)


class _Judge:
    """The squared test error of the linear model that a candidate's weights give, going by the imputed labels."""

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

    def error(self, candidate: ScoredProjection) -> float:
        penalty = 10 * self.noise / effective_sample_size(candidate.weights) + 1e-9
        coef = fit_linear(self.train, self.sample.y, candidate.weights, self.sample.loss, penalty, tolerance=1e-4)
        return self.floor + float(((self.sample.loss.mean(scores_of(self.test, coef)) - self.labels) ** 2).mean())


def _distinct_results(found: Search) -> list[ScoredProjection]:
    distinct = [found.best]
    results = (restart.result for restart in found.restarts if restart.result is not None)
    for result in sorted(results, key=lambda each: each.criterion):
        if all(similarity(result.projection, other.projection) < SAME_SPAN for other in distinct):
            distinct.append(result)
    return distinct
