"""A model set against some rows. Nothing here depends on the measure of error, so a report in any measure is quick."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, sample_rows
from edrcore.assess.bias import remaining_divergence
from edrcore.assess.estimates import LEVEL, Evaluation
from edrcore.assess.expected import ExpectedErrors, estimate_for
from edrcore.assess.intervals import half_widths, interval_ends
from edrcore.assess.known_labels import KnownLabels
from edrcore.assess.own import OwnPredictions
from edrcore.assess.rivals import Rival, find_rivals
from edrcore.assess.shift import Shift, check_shift
from edrcore.assess.variance import Variance, check_variance
from edrcore.methods.learners.base import Fit
from edrcore.methods.solver.search import MAX_SEARCH_ROWS
from edrcore.methods.target import Predicted
from edrcore.methods.variants import ADAPTED, OWN, UNWEIGHTED
from edrcore.methods.weights.kernel import mean_one
from edrcore.model.adaptation import Adaptation
from edrcore.model.encoding import replace_strays
from edrcore.model.model import Model
from edrcore.model.stuck import StuckColumn
from edrcore.model.support import TOLERATED, RowSupport
from edrcore.progress import Progress, part_of, silent
from edrcore.tables.dataset import Dataset

MIN_EFFECTIVE_ROWS = 15
FLAT_SHARE = 0.95  # of the rows: with this effective sample size, the weights do next to nothing
MAX_UNSUPPORTED = 1 / 3  # of the test rows


@dataclass(frozen=True, eq=False)
class Assessment:
    model: Model
    dataset: Dataset
    rows: Floats  # the dataset, encoded
    support: RowSupport
    stuck: tuple[StuckColumn, ...]
    shift: Shift
    variance: Variance
    rivals: tuple[Rival, ...]
    divergence: float  # that the projection leaves out
    own: OwnPredictions | None = None
    adaptation: Adaptation | None = None

    @property
    def fits(self) -> Mapping[str, Fit]:
        return self.model.fits if self.adaptation is None else {**self.model.fits, ADAPTED: self.adaptation.fit}

    @cached_property
    def predicted(self) -> dict[str, Predicted]:
        """Each model's predictions for every row."""
        ours = {name: fit.predicted(self.rows) for name, fit in self.fits.items()}
        return ours if self.own is None else ours | {OWN: self.own.test}

    @cached_property
    def labels(self) -> KnownLabels:
        return KnownLabels.of(self.model, self.dataset, self.rows, self.adaptation)

    @cached_property
    def errors(self) -> ExpectedErrors:
        stand_in = UNWEIGHTED if self.adaptation is None else self.adaptation.base
        errors = ExpectedErrors(self._estimate, self.labels.measured, stand_in)
        if self.own is None:
            return errors
        labelled = self.labels.among(self.own.test)
        held_out = {} if self.own_is_in_sample else {OWN: self.own.train}
        return errors.including(held_out, {} if labelled is None else {OWN: labelled})

    @cached_property
    def own_is_in_sample(self) -> bool:
        own, ours = self.own, self.model.fits
        return own is not None and any(own.look_in_sample(self._estimate, name, self.predicted[name]) for name in ours)

    def table(self, name: str) -> pd.DataFrame:
        """One model's result for each row.

        Its columns are "prediction"; then "probability <class>" for each class, or "low" and "high"; then "in support"
        and "column at fault". The user's own predictions get the unweighted model's widths.
        """
        model, predicted = self.model, self.predicted[name]
        table = model.target.table(predicted)
        if model.target.classes is None:
            ours = UNWEIGHTED if name == OWN else name
            half = half_widths(
                model, (name == ADAPTED and self.adaptation) or ours, self.rows, self.extrapolated, LEVEL
            )
            table[["low", "high"]] = interval_ends(model, predicted.values, half, self.fits[ours].bounds)
        at_fault = np.array([*model.schema.columns, None], object)[self.support.column]
        return table.assign(**{"in support": self.support.supported, "column at fault": at_fault})

    @property
    def extrapolated(self) -> Floats:
        return np.hypot(self.support.amount, self.model.hidden_by(self.stuck))

    @property
    def is_stuck(self) -> bool:
        """Whether the predictions rely on a stuck column."""
        return self.model.hidden_by(self.stuck) > TOLERATED * self.model.support.noise

    @property
    def lacks_support(self) -> bool:
        return self.shift.n_unsupported > MAX_UNSUPPORTED * self.shift.n_test

    @property
    def contradicted(self) -> bool:
        return self.shift.detected and bool(self.rivals) and self.rivals[0].contradicts

    @property
    def too_few_rows(self) -> bool:
        return self.variance.ess * self.independent_share < MIN_EFFECTIVE_ROWS

    @property
    def independent_share(self) -> float:
        """Below 1 where training has copies of a row. Rows of one person do differ, so they count in part."""
        return float(np.sqrt(self.model.sample.n_independent / len(self.model.sample.y)))

    @property
    def flat_weights(self) -> bool:
        return self.variance.ess > FLAT_SHARE * self.variance.n_rows

    @property
    def unreliable(self) -> bool:
        return self.is_stuck or (self.shift.detected and (self.lacks_support or self.contradicted or self.too_few_rows))

    @cached_property
    def _estimate(self) -> Evaluation:
        # Means of the sorted rows, rather than a sample, so that a few wild rows keep their weight.
        parts = np.array_split(np.sort(self.extrapolated), min(len(self.rows), 1000))
        extrapolated = np.array([part.mean() for part in parts])
        if self.contradicted:
            extrapolated = np.hypot(extrapolated, self.rivals[0].disagreement / self.model.target.scale)
        estimate = estimate_for(self.model, self.rows, len(self.rows))
        return replace(estimate, extrapolated=extrapolated, can_rank=not self.unreliable)


def assess(model: Model, dataset: Dataset, progress: Progress = silent) -> Assessment:
    """The rows need not be those that the model was fitted for."""
    rows, rng = model.encode(dataset.X), model.rng("diagnostics")
    some = rows[sample_rows(len(rows), MAX_SEARCH_ROWS, model.rng("judged rows"))]
    replace_strays(model.schema.encoder, model.sample.train, some)
    sample, weights = replace(model.sample, test=some), mean_one(model.weights[model.sampled_rows])
    model.hold_out(part_of(progress, 0, 0.8))
    support, stuck = model.check_support(dataset.X, rows), tuple(model.stuck_columns(dataset.X, rows))
    shift = check_shift(sample, weights, model.support, support, rng)
    progress(0.88)
    variance, rivals = check_variance(model), find_rivals(model, some)
    progress(0.95)
    divergence = remaining_divergence(sample, weights, rng)
    return Assessment(model, dataset, rows, support, stuck, shift, variance, rivals, divergence)
