"""The methods that are compared, by name, and fitting several of them to one sample."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from edrcore.arrays import Floats, sample_rows
from edrcore.assess.wording import OWN
from edrcore.errors import InputError
from edrcore.labels.findings import ADAPTED
from edrcore.methods.learners import baselines
from edrcore.methods.learners.base import Fitting, Learner
from edrcore.methods.learners.recipe import LINEAR, OTHERS, Fit, Method, Recipe
from edrcore.methods.learners.ridge import Line
from edrcore.methods.solver.search import SearchSettings
from edrcore.methods.target import Target
from edrcore.methods.weights.estimate import METHODS as WEIGHTINGS
from edrcore.methods.weights.kernel import effective_sample_size

BASELINE = "unweighted"
LABELS = {
    BASELINE: "Linear, unweighted (UW)",
    "default": "Our linear default",
    "all": "All features, weighted",
    "jp": "The paper's JP({k})",
    "recipe": "JP({k}) from random starts",
    "flexible": "Flexible, reweighted",
    "flexible_unweighted": "Flexible, unweighted",
    "boosting": "Plain boosting",
    OWN: "Your own model",
    ADAPTED: "Adapted to your labels",
    **{name: f"IW: {weighting.label}" for name, weighting in WEIGHTINGS.items()},
    "rp": "Random projection, RP({k})",
    "sir": "Sliced regression, SIR({k})",
    "subgroup": "Subgroup only (SUB)",
}
# What the Fit page offers: for each reweighted model, its learner and the name of its unweighted twin.
PAIRS: dict[str, tuple[Learner, str]] = {
    "default": (LINEAR["auto"], BASELINE),
    "all": (LINEAR["all"], BASELINE),
    "jp": (LINEAR["projected"], BASELINE),
    "flexible": (OTHERS["flexible"], "flexible_unweighted"),
}
PROJECTING = {*PAIRS, "recipe", "rp", "sir"}


def label(method: str, n_components: int | str) -> str:
    return LABELS[method].format(k=n_components)


def pair_of(learner: Learner) -> tuple[str, str]:
    """The names of a learner's reweighted and unweighted models."""
    return next((name, twin) for name, (each, twin) in PAIRS.items() if each == learner)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What is kept of one method's fit."""

    predictions: Floats  # coded
    weights: Floats  # on the rows that it was fitted to
    projection: Floats | None = None
    coef: Floats | None = None  # of a linear model

    @classmethod
    def of(cls, fit: Fit, n_train: int, rows: Floats) -> "Outcome":
        coef = fit.predictor.coef if isinstance(fit.predictor, Line) else None
        if fit.weighting is None:
            return cls(fit.predictor.predict(rows), np.ones(n_train), None, coef)
        return cls(fit.predictor.predict(rows), fit.weighting.weights, fit.weighting.projection, coef)

    @property
    def ess(self) -> float:
        return effective_sample_size(self.weights)


@dataclass(frozen=True, eq=False)
class Batch:
    outcomes: dict[str, Outcome]
    failures: dict[str, str]  # each one's reason


@dataclass(frozen=True)
class Lineup:
    """Some methods, with the search that those which need one share."""

    names: tuple[str, ...]
    search: SearchSettings
    n_train: int | None = None  # fit to only this many of the training rows

    def run(self, fitting: Fitting, target: Target, rows: Floats, in_subgroup: np.ndarray | None = None) -> Batch:
        """Fit each method, and predict `rows`. They all start from the same seed, so that they pair well."""
        if self.n_train is not None and self.n_train < len(fitting.sample.y):
            kept = sample_rows(len(fitting.sample.y), self.n_train, fitting.rng("sample size"))
            fitting = Fitting(fitting.sample.take(kept), fitting.seed)
            in_subgroup = None if in_subgroup is None else in_subgroup[kept]
        methods, outcomes, failures = self._methods(target, in_subgroup), {}, {}
        k, width = self.search.n_components, fitting.sample.train.shape[1]
        for name in self.names:
            try:
                if name in PROJECTING and k > width:  # a draw may lack a rare category
                    raise InputError(f"K is {k}, but there are only {width} feature(s) after encoding.")
                outcome = Outcome.of(methods[name](fitting), len(fitting.sample.y), rows)
                if not np.isfinite(outcome.predictions).all():
                    raise ArithmeticError("The fit did not give finite predictions.")
            except Exception as error:  # whatever goes wrong in one method, the others still count
                failures[name] = str(error) or type(error).__name__
            else:
                outcomes[name] = outcome
        return Batch(outcomes, failures)

    def _methods(self, target: Target, in_subgroup: np.ndarray | None) -> dict[str, Method]:
        search = self.search
        return {
            **{name: Recipe(learner, search).reweighted for name, (learner, _) in PAIRS.items()},
            **{twin: Recipe(learner, search).unweighted for learner, twin in PAIRS.values()},
            "recipe": Recipe(LINEAR["projected"], replace(search, starts="random")).reweighted,
            **{name: partial(baselines.importance_weighted, name) for name in WEIGHTINGS},
            "rp": partial(baselines.random_projection, search.n_components),
            "sir": partial(baselines.sliced_regression, search.n_components),
            "subgroup": partial(baselines.subgroup_only, in_subgroup),
            "boosting": partial(baselines.plain_boosting, target),
        }
