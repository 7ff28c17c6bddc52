"""From a sample to the projection, and the weights, that a learner is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edrcore.methods.curves import straight_design
from edrcore.methods.fitting import Fitting
from edrcore.methods.imputation import Imputation, impute
from edrcore.methods.solver.floor import choose_projection
from edrcore.methods.solver.linear import fit_linear, scores_of
from edrcore.methods.solver.objective import ScoredProjection
from edrcore.methods.solver.ridge import widen
from edrcore.methods.solver.search import MAX_SEARCH_ROWS, Search, SearchSettings, search
from edrcore.methods.solver.subspaces import SAME_SPAN, canonical, orthonormal, similarity
from edrcore.methods.weighting import Weighting
from edrcore.methods.weights.kernel import effective_sample_size, mean_one
from edrcore.progress import Progress, silent

CLEARLY_BETTER = 0.6  # times the error with the paper's model's weights
MAX_GUIDES = 3


@dataclass(frozen=True, eq=False)
class Reweighting:
    """One search, and the two weightings that come of it. Each step is taken when it is first needed."""

    fitting: Fitting
    settings: SearchSettings
    progress: Progress = silent

    @cached_property
    def search(self) -> Search:
        fitting = self.fitting
        return search(fitting.thinned[1], self.settings, fitting.rng("search"), self.progress)

    @cached_property
    def projected(self) -> ScoredProjection:
        """The projection for the paper's model. Its own recipe, from random starts, keeps the objective's winner."""
        fitting, (rows, sample) = self.fitting, self.fitting.thinned
        if self.settings.starts == "random" or self.settings.n_components == sample.train.shape[1]:
            return self.search.best
        ridge = fitting.ridge
        held_out = fitting.validation.held_out(rows, scores_of(sample.train, ridge.coef), ridge.held_out_scores)
        return choose_projection(self.search, ridge.coef, held_out)

    @cached_property
    def imputation(self) -> Imputation:
        guides = canonical(self.projected.projection).T[:MAX_GUIDES] if self.projected is self.search.best else ()
        return impute(self.fitting, tuple(guides))

    @cached_property
    def chosen(self) -> ScoredProjection:
        """The projection for a model on all features, which gains most from weights along a curve in y.

        The paper's model can pass over that direction, as on it alone the columns that act linearly would be lost.
        """
        kept, objective = self.projected, self.search.objective
        if not self.fitting.sample.shifted or kept.projection.shape[0] == kept.projection.shape[1]:
            return kept
        judge = _Judge(self.fitting, self.search, self.imputation)
        to_beat = CLEARLY_BETTER * judge.error(kept)
        if to_beat <= judge.noise:
            return kept
        candidates = [restart.result for restart in self.search.restarts if restart.result is not None]
        for curve in self.imputation.additive.curves[:2]:
            # The curved direction takes the place of the last one.
            basis = orthonormal(np.column_stack([kept.projection[:, :-1], curve.direction]))
            if basis is not None and similarity(basis, kept.projection) < SAME_SPAN:
                candidates.append(objective.tuned(basis))
        errors = [judge.error(candidate) for candidate in candidates]
        if not errors or min(errors) >= to_beat:
            return kept
        return objective.tuned(candidates[int(np.argmin(errors))].projection)  # a hopeless start has yet to be

    def weighting(self, on_projection: bool) -> Weighting:
        """The paper's model, on the projection alone, imputes nothing."""
        found, sample = self.projected if on_projection else self.chosen, self.fitting.sample
        ratio = self.search.ratio(found)
        weights = mean_one(ratio(sample.train)) if sample.shifted else np.ones(len(sample.y))
        imputation = self.imputation if sample.shifted and not on_projection else None
        return Weighting(weights, canonical(found.projection), ratio, widen(found.projection, found.coef), imputation)


class _Judge:
    """The squared test error of the linear model that a candidate's weights give, going by the imputed labels."""

    def __init__(self, fitting: Fitting, found: Search, imputation: Imputation) -> None:
        self.sample, self.labels = found.objective.sample, imputation.labels[:MAX_SEARCH_ROWS]
        self.train, self.test = (
            straight_design(rows, imputation.additive.columns, scores_of(rows, fitting.ridge.coef))
            for rows in (self.sample.train, imputation.test[:MAX_SEARCH_ROWS])
        )
        self.noise = float(((imputation.additive.held_out - fitting.validation.part.y) ** 2).mean())

    def error(self, candidate: ScoredProjection) -> float:
        penalty = 10 * self.noise / effective_sample_size(candidate.weights) + 1e-9
        coef = fit_linear(self.train, self.sample.y, candidate.weights, self.sample.loss, penalty, tolerance=1e-4)
        return self.noise + float(((self.sample.loss.mean(scores_of(self.test, coef)) - self.labels) ** 2).mean())
