"""A sample and a seed, with the first steps of every fit to them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edrcore.arrays import Floats, Ints, sample_rows, stream
from edrcore.methods.curves import Additive, fit_additive
from edrcore.methods.losses import is_classification
from edrcore.methods.sample import Sample
from edrcore.methods.solver.ridge import Validated, Validation
from edrcore.methods.solver.search import MAX_SEARCH_ROWS

LARGE_FOLD = 1200  # rows
COARSE_TEST_ROWS = 1000  # for the search, which takes only a few kernels' means from them


@dataclass(frozen=True, eq=False)
class Fitting:
    """Each step has its own random stream, so a result never depends on what else was fitted."""

    sample: Sample
    seed: int
    is_fold: bool = False  # its fits serve only to estimate errors, so a learner may save work

    @property
    def is_coarse(self) -> bool:
        """A large fold boosts once, and grows fewer trees. That halves its time, and overstates errors by about 4%."""
        return self.is_fold and len(self.sample.y) >= LARGE_FOLD

    def rng(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, purpose)

    @cached_property
    def thinned(self) -> tuple[Ints, Sample]:
        """The training rows that the search and the evaluation use, which are all but in a large table."""
        rng = self.rng("thinning")
        rows = sample_rows(len(self.sample.y), MAX_SEARCH_ROWS, rng)
        test_rows = sample_rows(len(self.sample.test), COARSE_TEST_ROWS if self.is_coarse else MAX_SEARCH_ROWS, rng)
        return rows, replace(self.sample.take(rows), test=self.sample.test[test_rows])

    @cached_property
    def validation(self) -> Validation:
        return Validation(self.sample, self.rng("validation"))

    @cached_property
    def ridge(self) -> Validated:
        """The unweighted linear model."""
        return self.validation.fit(np.ones(len(self.sample.y)))

    @cached_property
    def additive(self) -> Additive:
        return fit_additive(self.validation, self.ridge)

    @cached_property
    def ridge_error(self) -> float:
        """Its root mean square held-out residual."""
        predicted = self.sample.loss.mean(self.ridge.held_out_scores)
        return float(np.sqrt(np.mean((predicted - self.validation.part.y) ** 2)))

    @cached_property
    def span(self) -> Floats:
        """(2, D): each column's least and greatest training value."""
        return np.array([self.sample.train.min(axis=0), self.sample.train.max(axis=0)])

    @cached_property
    def reach(self) -> Floats:
        """(2, D): how far each column's slope is followed beyond the training range. Further out, it is level.

        A slope is trusted for as many standard deviations as its t statistic, times the root of the number of rows that
        set it. Three outlying rows thus extend it hardly past their own range, and a clear trend extends it very far.
        """
        X = self.validation.part.train
        squares = (X - X.mean(axis=0)) ** 2
        n_setting = squares.sum(axis=0) ** 2 / ((squares**2).sum(axis=0) + 1e-300)
        noise = 2.0 if is_classification(self.sample.loss) else self.ridge_error + 1e-12  # for log-odds, at even odds
        t = np.abs(self.ridge.coef[:-1]).max(axis=1) * np.sqrt(len(X)) / noise
        # Under five rows cannot show that the trend is straight, however well it fits them.
        distance = t * np.sqrt(n_setting) * (n_setting >= 5)
        return self.span + np.maximum(distance, np.ptp(self.span, axis=0)) * [[-1], [1]]
