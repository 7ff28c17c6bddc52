"""The unit of work in a study: some methods fitted on one fresh draw."""

from dataclasses import dataclass, field

import numpy as np

from edrcore.arrays import Floats
from edrcore.assess.metrics import Metric, error_and_influence
from edrcore.errors import InputError
from edrcore.methods.fitting import Fitting
from edrcore.methods.target import RegressionLoss, Target
from edrcore.model.encoding import encode
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.engine.methods import Batch, Lineup
from edrcore.teaching.studies.engine.replicates import Draws, seed_of


@dataclass(frozen=True, eq=False)
class Trial(Batch):
    """The methods' predictions for a draw's labelled test rows."""

    target: Target
    y: np.ndarray
    ids: np.ndarray | None  # as in `Replicate`
    _scored: dict[tuple[str, Metric], tuple[float, Floats]] = field(default_factory=dict, init=False, repr=False)

    def scored(self, name: str, metric: Metric) -> tuple[float, Floats]:
        """A method's error, and each row's influence on it."""
        if (name, metric) not in self._scored:
            predictions, weights = self.outcomes[name].predictions, np.ones(len(self.y))
            self._scored[name, metric] = error_and_influence(metric, self.target, predictions, self.y, weights)
        return self._scored[name, metric]


@dataclass(frozen=True, eq=False)
class Design:
    """What is fitted, and on what. Designs with one source and seed see the same replicates."""

    source: Draws
    lineup: Lineup
    seed: int
    loss: RegressionLoss = "squared"
    labels: dict[str, object] = field(default_factory=dict)  # name the design in a table of results

    def run(self, repeat: int) -> Trial | str:
        """The trial, or the reason that this replicate is of no use, such as its holding one class only."""
        try:
            replicate = self.source.replicate(repeat, self.seed)
            tables = encode(replicate.problem, self.loss)
            scored = tables.schema.encode(replicate.X)
        except InputError as error:
            return str(error)
        fitting = Fitting(tables.sample, seed_of(self.seed, repeat))
        batch = self.lineup.run(
            fitting,
            tables.target,
            scored,
            {name: each[tables.origins] for name, each in subgroup_weights(replicate.problem).items()},
        )
        return Trial(batch.outcomes, batch.failures, tables.target, replicate.y, replicate.ids)


def subgroup_weights(problem: Problem) -> dict[str, Floats]:
    return {} if problem.in_subgroup is None else {"subgroup": problem.in_subgroup.to_numpy(float)}
