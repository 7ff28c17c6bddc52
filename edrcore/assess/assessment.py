"""A model set against some rows. Nothing here depends on the measure of error, so a report in any measure is quick."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints, replicated, resampled, sample_rows
from edrcore.assess.bias import remaining_divergence
from edrcore.assess.estimates import LEVEL, Evaluation
from edrcore.assess.expected import ExpectedErrors, change_for, estimate_for
from edrcore.assess.intervals import half_widths, interval_ends
from edrcore.assess.known_labels import KnownLabels
from edrcore.assess.own import OwnPredictions
from edrcore.assess.rivals import Rival, find_rivals
from edrcore.assess.shift import Shift, check_shift
from edrcore.assess.variance import Variance, check_variance
from edrcore.methods.learners.base import Fit
from edrcore.methods.sample import by_class
from edrcore.methods.solver.search import MAX_SEARCH_ROWS
from edrcore.methods.target import Predicted
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, UNWEIGHTED
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.model.adaptation import Adaptation
from edrcore.model.encoding import replace_strays, table_hash
from edrcore.model.model import Model
from edrcore.model.stuck import StuckColumn
from edrcore.model.support import TOLERATED, RowSupport
from edrcore.progress import Progress, part_of, silent
from edrcore.tables.dataset import Dataset
from edrcore.tables.schema.weights import checked_weights

MIN_EFFECTIVE_ROWS = 15
FLAT_SHARE = 0.95  # of the rows: with this effective sample size, the weights do next to nothing
MAX_UNSUPPORTED = 1 / 3  # of the test rows


@dataclass(frozen=True, eq=False)
class Assessment:
    model: Model
    dataset: Dataset
    rows: Floats  # the dataset, encoded
    by_fits: Mapping[str, Predicted]  # those rows' predictions, by each of the model's fits
    support: RowSupport
    stuck: tuple[StuckColumn, ...]
    shift: Shift
    variance: Variance
    rivals: tuple[Rival, ...]
    weights: Floats  # the rows' survey weights, which are all 1 if there are none
    divergence: float  # that the projection leaves out
    own: OwnPredictions | None = None
    adaptation: Adaptation | None = None
    same_rule: bool = False  # the user knows that y follows the same rule in both tables
    flag: tuple[int, float] | None = None  # a class's position, and the chance from which a row is predicted to have it
    other_columns: tuple[pd.DataFrame, pd.DataFrame] | None = None  # of the training table and of these rows

    def but(self, **changes: Any) -> "Assessment":
        """Like `replace`, keeping the slow results that neither labels nor the assumption about the rule can change."""
        kept = {"noise", "extrapolated", "table_of_features", "_estimate"} & vars(self).keys()
        if changes.keys() == {"dataset"}:  # the same rows with other labels
            kept |= {"predicted", "change"}
        if changes.keys() <= {"same_rule", "flag"}:
            kept |= {"predicted", "labels"}
        other = replace(self, **changes)
        vars(other).update({name: getattr(self, name) for name in kept})
        return other

    @property
    def fits(self) -> Mapping[str, Fit]:
        return self.model.fits if self.adaptation is None else {**self.model.fits, ADAPTED: self.adaptation.fit}

    @cached_property
    def predicted(self) -> dict[str, Predicted]:
        """Each model's predictions for every row."""
        ours = dict(self.by_fits)
        if self.adaptation is not None:
            ours[ADAPTED] = self.adaptation.fit.predicted(self.rows)
        return ours if self.own is None else ours | {OWN: self.own.test}

    @cached_property
    def labels(self) -> KnownLabels:
        return KnownLabels.of(self.model, self.dataset, self.rows, self.weights, self.adaptation)

    @property
    def everyone(self) -> Ints:
        """The positions of the rows that count."""
        return np.flatnonzero(self.weights)

    def standing_for(self, positions: Ints) -> Ints:
        """Those positions, each repeated in proportion to its survey weight."""
        return positions[replicated(self.weights[positions], len(positions))]

    @cached_property
    def change(self) -> float:
        """The size of change in the rule that the ranges allow for."""
        predicted = self.predicted[UNWEIGHTED].values[self.standing_for(self.everyone)]
        return change_for(self.model, predicted, self.same_rule)

    @cached_property
    def errors(self) -> ExpectedErrors:
        errors = self._errors(self._estimate, self.labels, self.everyone)
        if self.own is None:
            return errors
        labelled = self.labels.among(self.own.test)
        held_out = {} if self.own_is_in_sample else {OWN: self.own.train}
        return errors.including(held_out, {} if labelled is None else {OWN: labelled})

    def errors_within(self, positions: Ints) -> ExpectedErrors:
        """The same for some of the rows."""
        estimate = replace(self._estimate_within(positions), predictions=self.errors.estimate.predictions)
        return self._errors(estimate, replace(self.labels, measured=self.errors.measured).within(positions), positions)

    def _errors(self, estimate: Evaluation, labels: KnownLabels, positions: Ints) -> ExpectedErrors:
        stand_in, noise = UNWEIGHTED if self.adaptation is None else self.adaptation.base, None
        if labels.measured is not None and len(others := np.setdiff1d(positions, labels.positions)):
            noise = self.noise[self.standing_for(others)]
        return ExpectedErrors(estimate, labels.measured, stand_in, self.change, noise)

    @cached_property
    def table_of_features(self) -> pd.DataFrame:
        return self.model.schema.apply(self.dataset.X).reset_index(drop=True)

    @cached_property
    def noise(self) -> Floats:
        """The size of error to expect in each row, up to a factor."""
        return self.model.noise(UNWEIGHTED, self.rows, self.predicted[UNWEIGHTED].values)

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
        if self.flag is not None:
            (at, threshold), chances = self.flag, by_class(predicted.values)
            others = np.where(np.arange(chances.shape[1]) == at, -1, chances).argmax(axis=1)
            predicted = Predicted(predicted.values, np.where(chances[:, at] >= threshold, at, others))
        table = model.target.table(predicted)
        if model.target.classes is None:
            ours = UNWEIGHTED if name == OWN else name
            adaptation = self.adaptation if name == ADAPTED else None
            base = adaptation.base if adaptation else ours
            noise = self.noise if base == UNWEIGHTED else model.noise(base, self.rows, self.predicted[base].values)
            half = half_widths(model, adaptation or ours, noise, self.extrapolated, LEVEL, self.same_rule)
            table[["low", "high"]] = interval_ends(model, predicted.values, half, self.fits[ours].bounds)
        at_fault = np.array([*model.schema.columns, None], object)[self.support.column]
        return table.assign(**{"in support": self.support.supported, "column at fault": at_fault})

    @cached_property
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
        return self._estimate_within(self.everyone)

    def _estimate_within(self, positions: Ints) -> Evaluation:
        n_rows, positions = round(effective_sample_size(self.weights[positions])), self.standing_for(positions)
        # Means of the sorted rows, rather than a sample, so that a few wild rows keep their weight.
        parts = np.arange(len(positions)) * min(len(positions), 1000) // len(positions)
        extrapolated = np.bincount(parts, np.sort(self.extrapolated[positions])) / np.bincount(parts)
        if self.contradicted:
            extrapolated = np.hypot(extrapolated, self.rivals[0].disagreement / self.model.target.scale)
        some = positions[sample_rows(len(positions), MAX_SEARCH_ROWS, self.model.rng("estimate"))]
        weights = self.model.loss_weights(self.rows[some], self.predicted[REWEIGHTED].values[some])
        estimate = estimate_for(self.model, weights, n_rows)
        return replace(estimate, extrapolated=extrapolated, can_rank=not self.unreliable)


def assess(
    model: Model, dataset: Dataset, progress: Progress = silent, by_fits: Mapping[str, Predicted] | None = None
) -> Assessment:
    """The rows need not be those that the model was fitted for. A saved analysis already has `by_fits`."""
    rows, rng = model.encode(dataset.X), model.rng("diagnostics")
    survey = checked_weights(dataset.weights, len(rows), "test table")
    if survey is None and model.test_weights and model.test_weights[0] == table_hash(model.schema.apply(dataset.X)):
        survey = model.test_weights[1]
    survey = np.ones(len(rows)) if survey is None else survey
    # As many rows as the weights are worth, or their repeats would make any difference look significant.
    drawn = resampled(survey, round(effective_sample_size(survey)))
    some = rows[drawn[sample_rows(len(drawn), MAX_SEARCH_ROWS, model.rng("judged rows"))]]
    replace_strays(model.schema.encoder, model.sample.train, some)
    sample, weights = replace(model.sample, test=some), model.weights
    model.hold_out(part_of(progress, 0, 0.8))
    support, stuck = model.check_support(dataset.X, rows), tuple(model.stuck_columns(dataset.X, rows))
    shift = check_shift(sample, weights, model.support, support[survey > 0], rng)
    progress(0.88)
    variance, rivals = check_variance(model), find_rivals(model, some)
    progress(0.95)
    divergence = remaining_divergence(sample, weights, rng)
    by_fits = by_fits or model.learner.predicted(model.fits, rows)
    return Assessment(model, dataset, rows, by_fits, support, stuck, shift, variance, rivals, survey, divergence)
