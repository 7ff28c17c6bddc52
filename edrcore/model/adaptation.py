"""A model adapted to labelled test rows: corrected and, once they are many, blended with a fit on them alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from edrcore.arrays import Floats, sample_rows, stream
from edrcore.errors import InputError
from edrcore.methods.fitting import Fitting
from edrcore.methods.groups import RowIdentities, row_hashes
from edrcore.methods.learners.base import Fit, Predictor
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.losses import blend_likelihoods, is_classification
from edrcore.methods.sample import Sample, class_numbers
from edrcore.methods.target import Predicted, labels_of
from edrcore.model.correction import Correction, scores_from
from edrcore.model.held_out import Folds, room_to_learn
from edrcore.model.labels import given_labels
from edrcore.model.model import Model
from edrcore.model.populations import unfair_sample
from edrcore.model.segments import Residuals, changed_segment, cuts_of, members_of
from edrcore.tables.names import counted, listing
from edrcore.tables.schema.encoding import Table

MIN_LABELS = 5
N_TO_LABEL = 30
SEGMENTS_FROM, REFIT_FROM = 20, 60  # labels
CLEAR_SEGMENT = 0.01  # a p-value. A step in the wrong place costs more than one overlooked
SLIP = 3  # times the largest standardised residual that anything else bears out
SHARES = np.linspace(0, 1, 11)
PRIOR_AGAINST_REFIT = 3


@dataclass(frozen=True, eq=False)
class LabelledRows:
    rows: Floats  # encoded
    y: np.ndarray  # in the user's terms
    index: np.ndarray  # each row's, in the frame that it came from; None for an array's

    @classmethod
    def read(cls, model: Model, X: Table, y: ArrayLike, earlier: "LabelledRows | None" = None) -> "LabelledRows":
        """Earlier labels still count, unless the same row is labelled again.

        A row is known by its features, so one that other test rows equal is always taken for a new one.
        """
        rows, labels, index = model.encode(X), labels_of(y), X.index if isinstance(X, pd.DataFrame) else None
        if len(labels) != len(rows):
            raise InputError(f"There are {len(rows)} rows and {len(labels)} labels. Give one label for each row.")
        known, labels = given_labels(labels, model, index)
        parts = [rows[known], labels, (np.full(len(rows), None) if index is None else index.to_numpy(object))[known]]
        if earlier is not None:
            hashes, among_test = row_hashes(earlier.rows), pd.Index(row_hashes(model.sample.test))
            again = np.isin(hashes, row_hashes(parts[0])) & ~np.isin(hashes, among_test[among_test.duplicated()])
            parts = [np.concatenate([old[~again], new]) for old, new in zip(vars(earlier).values(), parts, strict=True)]
        if len(parts[0]) < MIN_LABELS:
            raise InputError(f"Only {counted(len(parts[0]), 'row')} labelled. Label at least {MIN_LABELS}.")
        return cls(*parts)

    def positions_in(self, table: Table, rows: Floats, seed: int) -> np.ndarray:
        """Where each labelled row stands in a table that is encoded as `rows`, or -1 if that cannot be told.

        Features alone cannot tell equal rows apart, so the index and the suggested order are tried first.
        """
        hashes, wanted = pd.Index(row_hashes(rows)), row_hashes(self.rows)
        guesses = [np.resize(labelling_order(len(rows), seed), len(wanted)), np.arange(len(wanted)) % len(rows)]
        if isinstance(table, pd.DataFrame) and table.index.is_unique:
            guesses.insert(0, table.index.get_indexer(pd.Index(self.index)))
        for guess in guesses:
            if (guess >= 0).all() and (hashes[guess] == wanted).all():
                return guess
        alone = np.flatnonzero(~hashes.duplicated(keep=False))
        return np.append(alone, -1)[hashes[alone].get_indexer(pd.Index(wanted))]


@dataclass(frozen=True, eq=False)
class Mixture:
    first: Predictor
    second: Predictor
    share: float  # of the second

    def predict(self, rows: Floats) -> Floats:
        first = self.first.predict(rows)
        return first + self.share * (self.second.predict(rows) - first)


@dataclass(frozen=True, eq=False)
class Adaptation:
    model: Model
    base: str  # which of its fits is corrected
    labelled: LabelledRows

    @cached_property
    def slips(self) -> np.ndarray:
        """Marks the few labels, if any, that lie far beyond both the other labels and every training row's residual."""
        model, rows = self.model, self.labelled.rows
        if model.target.classes is not None:
            return np.zeros(len(rows), bool)
        predicted = model.fits[self.base].predict(rows)
        noise = model.noise(self.base, rows, predicted)
        scores = np.abs(model.target.encode(self.labelled.y) - predicted)[:, 0] / noise
        others = np.sort(scores)[-2 - len(scores) // 20]
        return scores > SLIP * max(model.held_out.scales[self.base].scores.max(), 2 * others)

    @cached_property
    def usable(self) -> np.ndarray:
        """Marks the labels that the correction rests on. It cannot learn a class that training lacks."""
        usable = ~self.slips & self.model.target.knows(self.labelled.y)
        if usable.sum() < 2:
            classes = listing(np.asarray(self.model.target.classes))
            raise InputError(f"Hardly any label is one of training's classes, {classes}.")
        return usable

    @cached_property
    def sample(self) -> Sample:
        """Its training rows are the usable labelled test rows."""
        model = self.model
        rows = self.labelled.rows[self.usable]
        y = self.model.target.encode(self.labelled.y[self.usable])
        low, high = model.sample.bounds
        if not model.target.bounds_stated:  # one that a label crosses does not hold for these rows
            low, high = low if y.min() >= low else -np.inf, high if y.max() <= high else np.inf
        groups = RowIdentities.of(rows, y, model.schema.encoder.sources).copy_numbers()
        return Sample(rows, y, rows, model.sample.loss, groups, False, (low, high))

    @cached_property
    def fit(self) -> Fit:
        return self._adapted(Fitting(self.sample, self.model.seed))

    @cached_property
    def held_out(self) -> Predicted:
        """Each labelled row's prediction from the whole adaptation, repeated without that row's label."""
        folds, parts = Folds(self.sample, self.model.seed, self._n_folds), []
        for fitting, rows in folds:
            parts.append(self._on_one_scale(self._adapted(fitting), rows))
        if not self.usable.all():
            parts = [folds.joined(parts), self.fit.predicted(self.labelled.rows[~self.usable])]
            return Predicted.stacked(parts)[np.argsort(np.argsort(~self.usable, kind="stable"))]
        return folds.joined(parts)

    @cached_property
    def warning(self) -> str | None:
        return unfair_sample(self.model, self.model.fits[self.base], self.labelled.rows)

    @property
    def learning(self) -> float:
        """The factor by which the error may lie below the held-out one. Only a refit has much left to learn."""
        return 1.0 if len(self.sample.y) < REFIT_FROM else room_to_learn(self.fit, 1 - 1 / self._n_folds)

    @property
    def _n_folds(self) -> int:
        n_labels = len(self.sample.y)
        return 10 if n_labels < REFIT_FROM else 5 if n_labels < 500 else 3

    @cached_property
    def _population(self) -> Floats:
        test = self.model.sample.test[sample_rows(len(self.model.sample.test), 500, self.model.rng("population"))]
        return self.model.fits[self.base].within_reach(np.vstack([test, self.labelled.rows[:30]]))

    @cached_property
    def _correction(self) -> Correction:
        return Correction.of(self.model, self.base, self._population)

    def _on_one_scale(self, fit: Fit, rows: Floats) -> Predicted:
        """A fold's probabilities have a level of their own. So for AUC, each becomes the whole fit's of equal rank."""
        predicted = fit.predicted(rows)
        if self.model.target.classes is None:
            return predicted
        theirs, ours = (np.sort(each.predict(self._population[::3]), axis=0).T for each in (fit, self.fit))
        ranks = [np.interp(*each) for each in zip(predicted.values.T, theirs, ours, strict=True)]
        return replace(predicted, ranks=np.column_stack(ranks))

    def _adapted(self, fitting: Fitting) -> Fit:
        base, sample = self.model.fits[self.base], fitting.sample
        predictor = self._corrected(sample)
        has_two_classes = np.sort(np.bincount(class_numbers(sample.y), minlength=2))[-2] >= 5
        if sample.n_independent >= REFIT_FROM and (has_two_classes or not is_classification(sample.loss)):
            predictor = self._with_refit(predictor, fitting)
        return replace(base, predictor=predictor, bounds=sample.bounds)

    def _corrected(self, sample: Sample) -> Predictor:
        rows = self.model.fits[self.base].within_reach(sample.train)
        scores = scores_from(self._correction.base, rows, sample.loss)
        return self._correction.fit(rows, scores, sample.y, self._segment(rows, scores, sample.y)).simplified()

    def _segment(self, rows: Floats, scores: Floats, y: Floats) -> Floats | None:
        """The side of one column's cut on which these labels show a step in the rule, if they clearly show one."""
        model, cuts, predicted = self.model, cuts_of(self._population), self._correction.loss.mean(scores)
        if y.shape[1] > 1 or len(y) < SEGMENTS_FROM:
            return None
        here = Residuals.of(model.target, predicted, y, model.noise(self.base, rows, predicted))
        held_out = model.held_out.predictions[self.base].values
        there = Residuals.of(model.target, held_out, model.sample.y, model.noise(self.base))
        there = there.weighted(model.test_loss_weights)
        members = members_of(rows, cuts), members_of(model.sample.train, cuts)
        at, p_value = changed_segment(here, members[0], there, members[1], model.rng("segments"))
        return cuts[at] if p_value < CLEAR_SEGMENT else None

    def _with_refit(self, corrected: Predictor, fitting: Fitting) -> Predictor:
        sample, folds = fitting.sample, Folds(fitting.sample, fitting.seed, 3)
        parts = [
            [self._corrected(rest.sample).predict(rows), self.model.learner.fit(rest, None)[0].predict(rows)]
            for rest, rows in folds
        ]
        residuals = np.concatenate(parts, axis=1)[:, folds.order] - sample.y
        blends = np.column_stack([1 - SHARES, SHARES])
        likelihood = blend_likelihoods(sample.loss, blends, residuals, np.ones(len(sample.y)), sample.n_independent)
        share = float(softmax(likelihood - PRIOR_AGAINST_REFIT * SHARES) @ SHARES)
        refit = self.model.learner.fit(fitting, None)[0]
        if isinstance(corrected, LinearModel) and refit.coef is not None:
            return LinearModel(corrected.coef + share * (refit.coef - corrected.coef), corrected.loss)
        return Mixture(corrected, refit, share)


def labelling_order(n_rows: int, seed: int) -> np.ndarray:
    """A simple random order. Any start of it is a fair sample; rows picked for being odd would bias every estimate."""
    return stream(seed, "rows to label").permutation(n_rows)


def next_to_label(n_rows: int, seed: int, labelled: ArrayLike, count: int = N_TO_LABEL) -> np.ndarray:
    order = labelling_order(n_rows, seed)
    return order[~np.isin(order, labelled)][:count]
