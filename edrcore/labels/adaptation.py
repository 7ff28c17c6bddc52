"""A model adapted to labelled test rows: corrected and, once they are many, blended with a fit on them alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from edrcore.arrays import Floats, stream
from edrcore.evaluation.heldout import Folds, room_to_learn
from edrcore.labels.correction import Corrector
from edrcore.methods.learners.base import Fitting, Learner, Predictor
from edrcore.methods.learners.recipe import Fit
from edrcore.methods.learners.ridge import Line
from edrcore.methods.losses import is_classification
from edrcore.methods.sample import Sample, class_numbers
from edrcore.methods.target import Target

MIN_LABELS = 5
N_TO_LABEL = 30
REFIT_FROM = 60  # labels
SHARES = np.linspace(0, 1, 11)
PRIOR_AGAINST_REFIT = 3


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
    labelled: Sample  # its training rows are the labelled test rows
    corrector: Corrector
    learner: Learner
    seed: int

    @cached_property
    def predictor(self) -> Predictor:
        return self._adapted(Fitting(self.labelled, self.seed)).predictor

    @cached_property
    def held_out(self) -> Floats:
        """Each labelled row's prediction from the whole adaptation, repeated without that row's label."""
        return Folds(self.labelled, self.seed, self._n_folds).run({"adapted": self._adapted})["adapted"].predictions

    @property
    def learning(self) -> float:
        """The factor by which the error may lie below the held-out one. Only a refit has much left to learn."""
        return 1.0 if len(self.labelled.y) < REFIT_FROM else room_to_learn(self.predictor, 1 - 1 / self._n_folds)

    @property
    def _n_folds(self) -> int:
        n_labels = len(self.labelled.y)
        return 10 if n_labels < REFIT_FROM else 5 if n_labels < 500 else 3

    def bounds(self, target: Target) -> tuple[float, float]:
        """The target's bounds that no label crossed, in the user's units."""
        low, high = (
            own if np.isfinite(kept) else kept for own, kept in zip(target.bounds, self.labelled.bounds, strict=True)
        )
        return low, high

    def _adapted(self, fitting: Fitting) -> Fit:
        sample, corrected = fitting.sample, self._corrected(fitting)
        classes = is_classification(sample.loss)
        if sample.n_independent < REFIT_FROM or (
            classes and np.sort(np.bincount(class_numbers(sample.y), minlength=2))[-2] < 5
        ):
            return corrected
        held_out = Folds(sample, fitting.seed, 3).run({"corrected": self._corrected, "refit": self._refit})
        first, second = (each.predictions for each in held_out.values())
        misses = first + SHARES[:, None, None] * (second - first) - sample.y
        errors = (misses**2 if classes else np.abs(misses)).sum(axis=(1, 2)) + 1e-12
        likelihood = -sample.n_independent * np.log(errors) / (2 if classes else 1)
        share = float(softmax(likelihood - PRIOR_AGAINST_REFIT * SHARES) @ SHARES)
        old, new = corrected.predictor, self._refit(fitting).predictor
        if isinstance(old, Line) and isinstance(new, Line):
            return Fit(Line(old.coef + share * (new.coef - old.coef), old.loss))
        return Fit(Mixture(old, new, share))

    def _corrected(self, fitting: Fitting) -> Fit:
        return Fit(self.corrector.fit(fitting.sample.train, fitting.sample.y))

    def _refit(self, fitting: Fitting) -> Fit:
        return Fit(self.learner.fit(fitting, None))


def labelling_order(n_rows: int, seed: int) -> np.ndarray:
    """A simple random order. Any start of it is a fair sample; rows picked for being odd would bias every estimate."""
    return stream(seed, "rows to label").permutation(n_rows)
