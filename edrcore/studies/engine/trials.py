"""The unit of work in every comparison and study: some methods fitted on one replicate."""

from dataclasses import dataclass, field, replace

import numpy as np

from edrcore.analysis import Settings
from edrcore.arrays import Floats, sample_rows
from edrcore.core.coding import Coding, encode
from edrcore.core.target import Target
from edrcore.data.problem import Problem
from edrcore.errors import InputError
from edrcore.studies.engine.methods import Fit, fit_methods
from edrcore.studies.engine.replicates import Source, seed_of, with_training_rows
from edrcore.weights.kernel import effective_sample_size


@dataclass(frozen=True, eq=False)
class Outcome:
    scores: Floats  # on the replicate's scored rows
    ess: float
    seconds: float
    projection: Floats | None


@dataclass(frozen=True, eq=False)
class Trial:
    target: Target
    y: np.ndarray
    ids: np.ndarray | None
    n_train: int
    outcomes: dict[str, Outcome]
    failures: dict[str, str]


@dataclass(frozen=True, eq=False)
class Design:
    """What is fitted, and on what. Designs with one source and seed see the same replicates."""

    source: Source
    methods: tuple[str, ...]
    settings: Settings
    n_train: int | None = None  # use only this many of a replicate's training rows
    labels: dict[str, object] = field(default_factory=dict)  # name the design in a table of results

    def run(self, repeat: int) -> Trial | str:
        """The trial, or the reason that this replicate is of no use, such as its holding one class only."""
        seed = seed_of(self.settings.random_state, repeat)
        try:
            replicate = self.source.replicate(repeat, self.settings.random_state)
            problem = replicate.problem
            if self.n_train is not None:
                rows = sample_rows(len(problem.X), self.n_train, np.random.default_rng(seed))
                problem = with_training_rows(problem, rows)
            coding, fits, failures = fit_all(problem, self.methods, replace(self.settings, random_state=seed))
            scored = coding.rows(replicate.X)
        except InputError as error:
            return str(error)
        outcomes = {
            method: Outcome(
                fit.predictor.predict(scored), effective_sample_size(fit.weights), fit.seconds, fit.projection
            )
            for method, fit in fits.items()
        }
        return Trial(coding.target, replicate.y, replicate.ids, len(problem.X), outcomes, failures)


def fit_all(
    problem: Problem, methods: tuple[str, ...], settings: Settings
) -> tuple[Coding, dict[str, Fit], dict[str, str]]:
    coding, sample = encode(problem, settings.loss)
    in_subgroup = None if problem.in_subgroup is None else problem.in_subgroup.to_numpy(bool)
    return coding, *fit_methods(methods, sample, settings, in_subgroup)
