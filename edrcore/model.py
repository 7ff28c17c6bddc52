"""The fitted model: one of a training's predictors, perhaps adapted to labels, applied to the user's tables."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from edrcore.arrays import Floats, sample_rows
from edrcore.errors import InputError
from edrcore.evaluation.row_intervals import Calibration
from edrcore.evaluation.two_samples import clearest_difference
from edrcore.labels.adaptation import MIN_LABELS, Adaptation
from edrcore.labels.correction import Corrector
from edrcore.labels.given import given_labels
from edrcore.methods.coding import Coding
from edrcore.methods.groups import copy_numbers, row_hashes
from edrcore.methods.learners.base import Predictor
from edrcore.methods.learners.recipe import REWEIGHTED
from edrcore.methods.target import labels_of
from edrcore.tables.names import counted, quote
from edrcore.tables.problem import Note
from edrcore.tables.schema.encoding import Table
from edrcore.training import Training

MIN_BATCH = 50  # fewer rows than this are not a population
ANOTHER_POPULATION = {"min_distance": 0.3, "significance": 1e-5}
UNFAIR_SAMPLE = {"min_distance": 0.15, "significance": 0.01}
IMPORTANCE_ROWS, MAX_SHUFFLED = 300, 50


@dataclass(frozen=True, eq=False)
class Model:
    training: Training
    name: str = REWEIGHTED  # which of the training's predictors it is, or was adapted from
    adaptation: Adaptation | None = None

    @property
    def coding(self) -> Coding:
        return self.training.coding

    @property
    def base(self) -> Predictor:
        return self.training.predictors[self.name]

    @property
    def predictor(self) -> Predictor:
        return self.base if self.adaptation is None else self.adaptation.predictor

    def predictions(self, X: Table) -> pd.DataFrame:
        """The column "prediction", then "probability <class>" for each class."""
        return self.coding.target.table(self.predictor.predict(self.coding.rows(X)))

    def intervals(self, X: Table, level: float) -> Floats:
        """The low and the high end for each row, in the user's units."""
        training, target, rows = self.training, self.coding.target, self.coding.rows(X)
        before = self.base.predict(rows)
        predicted = before if self.adaptation is None else self.predictor.predict(rows)
        size, unvouched = training.miss_size(self.name)(rows, before), training.support.check(X).amount
        half = self._calibration.factor(level) * np.hypot(size, unvouched / 2)
        centre = target.labels(predicted)
        ends = centre[:, None] + target.scale * half[:, None] * [-1, 1]
        # A linear prediction may itself cross a bound, and then its interval is left to hold it.
        low, high = target.bounds if self.adaptation is None else self.adaptation.bounds(target)
        return ends.clip(np.minimum(low, centre)[:, None], np.maximum(high, centre)[:, None])

    def adapted(self, X: Table, y: ArrayLike) -> "Model":
        """Labels from an earlier adaptation still count, unless the same row is labelled again.

        A row is known by its features, so one that other test rows equal is always taken for a new one.
        """
        training, rows, labels = self.training, self.coding.rows(X), labels_of(y)
        if len(labels) != len(rows):
            raise InputError(f"There are {len(rows)} rows and {len(labels)} labels. Give one label for each row.")
        known, coded = given_labels(labels, self.coding, getattr(X, "index", None) if hasattr(X, "iloc") else None)
        rows = rows[known]
        if self.adaptation is not None:
            earlier = self.adaptation.labelled
            hashes, among_test = row_hashes(earlier.train), pd.Index(row_hashes(training.sample.test))
            kept = ~np.isin(hashes, row_hashes(rows)) | np.isin(hashes, among_test[among_test.duplicated()])
            rows, coded = np.vstack([earlier.train[kept], rows]), np.vstack([earlier.y[kept], coded])
        if len(rows) < MIN_LABELS:
            raise InputError(f"Only {counted(len(rows), 'row')} labelled. Label at least {MIN_LABELS}.")
        sample = training.sample
        # A bound that a label crosses does not hold for these rows.
        low, high = sample.bounds
        bounds = low if coded.min() >= low else -np.inf, high if coded.max() <= high else np.inf
        groups = copy_numbers(rows, coded, self.coding.encoder.sources)
        labelled = replace(sample, train=rows, y=coded, test=rows, groups=groups, shifted=False, bounds=bounds)
        population = np.vstack(
            [sample.test[sample_rows(len(sample.test), 1000, training.rng("population"))], rows[:30]]
        )
        corrector = Corrector(self.base, population, training.support.shares, sample.loss, bounds)
        return replace(self, adaptation=Adaptation(labelled, corrector, training.recipe.learner, training.seed))

    def other_population(self, rows: Floats) -> str | None:
        """A warning if these encoded rows are clearly neither like the test rows nor the training rows themselves."""
        training = self.training
        tailored = self.name == REWEIGHTED or self.adaptation is not None
        if not (tailored and training.sample.shifted) or len(rows) < MIN_BATCH:
            return None
        column = clearest_difference(training.sample.test, rows, **ANOTHER_POPULATION)
        if column is None or np.isin(row_hashes(rows[:: 1 + len(rows) // 200]), training.hashes).mean() > 0.9:
            return None
        return (
            "These rows come from another population than the X_test that the model was fitted for: they differ in "
            f"{quote(self.coding.encoder.sources[column])}. Refit with them as X_test, or use model.unweighted_."
        )

    @cached_property
    def label_notes(self) -> tuple[Note, ...]:
        if self.adaptation is None or not self.training.sample.shifted:
            return ()
        test, labelled = (
            np.hstack([rows, self.base.predict(rows)])
            for rows in (self.training.sample.test, self.adaptation.labelled.train)
        )
        if (column := clearest_difference(test, labelled, **UNFAIR_SAMPLE)) is None:
            return ()
        sources = self.coding.encoder.sources
        what = quote(sources[column]) if column < len(sources) else "their predictions"
        finding = f"The labelled rows do not look like a fair sample of the test rows: they differ in {what}."
        return (Note(f"{finding} What they measure may not hold for the others. Label rows chosen at random.", True),)

    @cached_property
    def importances(self) -> pd.Series:
        """Each input column's share of how far the predictions move when one column is shuffled among training rows."""
        training, support, rng = self.training, self.training.support, self.training.rng("importances")
        rows = training.sample.train[sample_rows(len(training.rows), IMPORTANCE_ROWS, rng)]
        predicted, shuffled = self.predictor.predict(rows), rng.permutation(rows)
        order = np.argsort(-support.relevance, kind="stable")
        # In a wide table the least relevant columns are shuffled together, and share the result.
        sets = [each for each in (*order[:MAX_SHUFFLED, None], order[MAX_SHUFFLED:]) if len(each)]
        moved = np.zeros(len(order))
        for columns in sets:
            changed = self.predictor.predict(np.where(np.isin(support.source, columns), shuffled, rows))
            moved[columns] = np.abs(changed - predicted).mean() / len(columns)
        return pd.Series(moved / (moved.sum() or 1), self.coding.encoder.columns, name="importance")

    @cached_property
    def _calibration(self) -> Calibration:
        if self.adaptation is None:
            return self.training.calibration(self.name)
        rows, y = self.adaptation.labelled.train, self.adaptation.labelled.y
        size = self.training.miss_size(self.name)(rows, self.base.predict(rows))
        return Calibration(np.abs(y - self.adaptation.held_out)[:, 0] / size, np.ones(len(y)))
