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
from edrcore.methods.losses import is_classification, log_likelihood
from edrcore.methods.sample import Sample, class_numbers
from edrcore.methods.target import Predicted, labels_of
from edrcore.model.correction import Corrector
from edrcore.model.held_out import Folds, room_to_learn
from edrcore.model.labels import given_labels
from edrcore.model.model import Model
from edrcore.model.populations import unfair_sample
from edrcore.tables.names import counted
from edrcore.tables.schema.encoding import Table

MIN_LABELS = 5
N_TO_LABEL = 30
REFIT_FROM = 60  # labels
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
    def sample(self) -> Sample:
        """Its training rows are the labelled test rows."""
        model, rows, y = self.model, self.labelled.rows, self.model.target.encode(self.labelled.y)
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
        folds = Folds(self.sample, self.model.seed, self._n_folds)
        return folds.joined([self._adapted(fitting).predicted(rows) for fitting, rows in folds])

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
    def _corrector(self) -> Corrector:
        model, base = self.model, self.model.fits[self.base]
        test = model.sample.test[sample_rows(len(model.sample.test), 1000, model.rng("population"))]
        population = base.within_reach(np.vstack([test, self.sample.train[:30]]))
        return Corrector(base.predictor, population, model.support.shares, model.sample.loss, self.sample.bounds)

    def _adapted(self, fitting: Fitting) -> Fit:
        base, sample = self.model.fits[self.base], fitting.sample
        predictor = self._corrected(sample)
        lacks_class = (
            is_classification(sample.loss) and np.sort(np.bincount(class_numbers(sample.y), minlength=2))[-2] < 5
        )
        if sample.n_independent >= REFIT_FROM and not lacks_class:
            predictor = self._with_refit(predictor, fitting)
        return replace(base, predictor=predictor, bounds=sample.bounds)

    def _corrected(self, sample: Sample) -> Predictor:
        return self._corrector.fit(self.model.fits[self.base].within_reach(sample.train), sample.y)

    def _with_refit(self, corrected: Predictor, fitting: Fitting) -> Predictor:
        sample, folds = fitting.sample, Folds(fitting.sample, fitting.seed, 3)
        parts = [
            [self._corrected(rest.sample).predict(rows), self.model.learner.fit(rest, None)[0].predict(rows)]
            for rest, rows in folds
        ]
        first, second = np.concatenate(parts, axis=1)[:, folds.order]
        residuals, flat = (first + share * (second - first) - sample.y for share in SHARES), np.ones(len(first))
        likelihood = np.array([log_likelihood(sample.loss, each, flat, sample.n_independent) for each in residuals])
        share = float(softmax(likelihood - PRIOR_AGAINST_REFIT * SHARES) @ SHARES)
        refit = self.model.learner.fit(fitting, None)[0]
        if isinstance(corrected, LinearModel) and refit.coef is not None:
            return LinearModel(corrected.coef + share * (refit.coef - corrected.coef), corrected.loss)
        return Mixture(corrected, refit, share)


def labelling_order(n_rows: int, seed: int) -> np.ndarray:
    """A simple random order. Any start of it is a fair sample; rows picked for being odd would bias every estimate."""
    return stream(seed, "rows to label").permutation(n_rows)
