"""Every check on one fit. None of it depends on the measure of error, so a report in any measure is quick."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from edrcore.assess.bias import remaining_divergence
from edrcore.assess.rivals import Rival, find_rivals
from edrcore.assess.shift import Shift, check_shift
from edrcore.assess.variance import Variance, check_variance
from edrcore.evaluation.estimates import Evaluation
from edrcore.methods.weights.kernel import mean_one
from edrcore.model import Model
from edrcore.progress import Progress, part_of
from edrcore.tables.schema.encoding import Table
from edrcore.training import Training

MIN_EFFECTIVE_ROWS = 15
FLAT_SHARE = 0.95  # of the rows: with this effective sample size, the weights do next to nothing
MAX_UNSUPPORTED = 1 / 3  # of the test rows


@dataclass(frozen=True, eq=False)
class Evidence:
    model: Model
    evaluation: Evaluation  # without test labels
    shift: Shift
    variance: Variance
    rivals: tuple[Rival, ...]
    divergence: float  # that the projection leaves out
    measured: Evaluation | None = None  # on the labels that the model was adapted to
    scored: Evaluation | None = None  # on test labels that were given for scoring only

    def __getstate__(self) -> tuple[dict[str, Any], dict[Hashable, Any]]:
        """A report that comes back from a worker process brings the held-out fits, which a pickled model leaves out."""
        return self.__dict__, self.model.training.worked_out

    def __setstate__(self, state: tuple[dict[str, Any], dict[Hashable, Any]]) -> None:
        self.__dict__.update(state[0])
        self.model.training.__dict__["worked_out"] = state[1]

    @property
    def lacks_support(self) -> bool:
        return self.shift.n_unsupported > MAX_UNSUPPORTED * self.shift.n_test

    @property
    def contradicted(self) -> bool:
        return bool(self.rivals) and self.rivals[0].contradicts

    @property
    def too_few_rows(self) -> bool:
        return self.variance.ess * self.independent_share < MIN_EFFECTIVE_ROWS

    @property
    def independent_share(self) -> float:
        """Below 1 where training has copies of a row. Rows of one person do differ, so they count in part."""
        sample = self.model.training.sample
        return float(np.sqrt(sample.n_independent / len(sample.y)))

    @property
    def flat_weights(self) -> bool:
        return self.variance.ess > FLAT_SHARE * self.variance.n_rows

    @property
    def unreliable(self) -> bool:
        return self.shift.detected and (self.lacks_support or self.contradicted or self.too_few_rows)


def gather(training: Training, X_test: Table, progress: Progress) -> Evidence:
    sample, rng = training.sample, training.rng("diagnostics")
    training.held_out(part_of(progress, 0, 0.8))
    weights, rows = mean_one(training.weighting.weights[training.rows]), training.support.check(X_test)
    shift = check_shift(sample, weights, training.support, rows, rng)
    progress(0.88)
    variance, rivals = check_variance(training, training.full_weights), find_rivals(training)
    progress(0.95)
    divergence = remaining_divergence(sample, weights, rng)
    evidence = Evidence(Model(training), training.evaluation, shift, variance, rivals, divergence)

    # Means of the sorted rows, rather than a sample, so that a few wild rows keep their weight.
    unvouched = np.array([part.mean() for part in np.array_split(np.sort(rows.amount), min(len(rows.amount), 1000))])
    if shift.detected and evidence.contradicted:
        unvouched = np.hypot(unvouched, rivals[0].disagreement / training.coding.target.scale)
    return replace(
        evidence, evaluation=replace(training.evaluation, unvouched=unvouched, can_rank=not evidence.unreliable)
    )
