"""Each model's error on some test rows, from all the evidence at hand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edrcore.arrays import Floats, sample_rows
from edrcore.assess.estimates import Errors, Evaluation, Interval
from edrcore.assess.metrics import Metric
from edrcore.methods.groups import RowIdentities
from edrcore.methods.target import Predicted
from edrcore.methods.variants import REWEIGHTED, UNWEIGHTED
from edrcore.model.adaptation import MIN_LABELS, N_TO_LABEL
from edrcore.model.held_out import N_FOLDS, loss_features, room_to_learn
from edrcore.model.model import Model

MAX_TEST_ROWS = 5000
N_SIMULATIONS = 2000


@dataclass(frozen=True, eq=False)
class ExpectedErrors(Errors):
    """Labels decide wherever there are any. Otherwise the held-out training rows stand in for the test rows."""

    estimate: Evaluation  # without test labels
    measured: Evaluation | None = None  # on labelled test rows, each scored by fits that did not see it
    stand_in: str = UNWEIGHTED  # whose estimate serves a method that has no held-out predictions

    @property
    def without_labels(self) -> "ExpectedErrors":
        return replace(self, measured=None)

    @property
    def n_labels(self) -> int:
        return 0 if self.measured is None else len(self.measured.y)

    @property
    def are_known(self) -> bool:
        """Whether every test row has a label."""
        return self.measured is not None and self.measured.coverage >= 1

    def including(self, held_out: Mapping[str, Predicted], labelled: Mapping[str, Predicted]) -> "ExpectedErrors":
        """With other methods' predictions for the held-out training rows, or for the labelled test rows."""
        measured = None if self.measured is None else self.measured.including(labelled)
        return replace(self, estimate=self.estimate.including(held_out), measured=measured)

    def judge(self, metric: Metric, *names: str) -> Evaluation | None:
        """The labels, if they can judge these models. Labels of one class cannot measure AUC."""
        measured = self.measured
        if measured is None or self.n_labels < MIN_LABELS or not set(names) <= set(measured.predictions):
            return None
        return measured if np.isfinite(measured.error(UNWEIGHTED, metric)) else None

    def can_rank(self, metric: Metric) -> bool:
        return self.estimate.can_rank or self.judge(metric) is not None

    def can_score(self, name: str, metric: Metric) -> bool:
        return name in self.estimate.predictions or self.judge(metric, name) is not None

    def error(self, name: str, metric: Metric) -> float:
        return self.loss(name, metric).estimate

    def loss(self, name: str, metric: Metric) -> Interval:
        if (measured := self.judge(metric, name)) is not None:
            return measured.loss(name, metric)
        return self.estimate.loss(self._estimated(name), metric)

    def difference(self, name: str, other: str, metric: Metric) -> Interval:
        if (measured := self.judge(metric, name, other)) is not None:
            return measured.difference(name, other, metric)
        return self.estimate.difference(self._estimated(name), self._estimated(other), metric)

    def is_gain(self, name: str, other: str, metric: Metric) -> bool:
        basis = self.judge(metric, name, other) or self.estimate
        return {name, other} <= set(basis.predictions) and basis.is_gain(name, other, metric)

    def optimism(self, chosen: str, others: Sequence[str], metric: Metric) -> float:
        """By how much the labels flatter a model that they picked over others: the winner's curse.

        The measured errors are drawn again and again from their joint normal distribution. Each draw has a winner, and
        its error there is on average this far below its mean (the bootstrap estimate of Efron, 1983).
        """
        names = [chosen, *others]
        if (measured := self.judge(metric, *names)) is None:
            return 0.0
        influences = np.array([measured.influence(name, metric) for name in names])
        unit = np.abs(influences).max() or 1.0
        covariance = (influences / unit) @ (influences / unit).T
        luck = unit * np.random.default_rng(0).multivariate_normal(np.zeros(len(names)), covariance, N_SIMULATIONS)
        winners = (luck + np.array([measured.error(name, metric) for name in names])).argmin(axis=1)
        flattery = float((luck[:, 0] - luck[np.arange(N_SIMULATIONS), winners]).mean())
        return max(flattery, 0.0) * (1 - measured.coverage)

    def _estimated(self, name: str) -> str:
        return name if name in self.estimate.predictions else self.stand_in


def estimate_for(model: Model, rows: Floats, n_rows: int) -> Evaluation:
    """The held-out training rows, reweighted to stand for `n_rows` like these encoded ones."""
    held_out, sample = model.held_out, model.sample
    rows = rows[sample_rows(len(rows), MAX_TEST_ROWS, model.rng("estimate"))]
    weights = held_out.loss_forest.weights(loss_features(rows, model.projection, model.fits[REWEIGHTED].predict(rows)))
    share_seen = len(sample.y) * (1 - 1 / N_FOLDS) / model.n_train
    learning = {name: room_to_learn(fit, share_seen) for name, fit in model.fits.items()}
    y = model.target.labels(sample.y)
    return Evaluation(model.target, y, held_out.predictions, n_rows, weights, sample.groups, learning=learning)


def measured_on(model: Model, rows: Floats, y: np.ndarray, n_unlabelled: int) -> Evaluation:
    """The model's fits on some labelled test rows.

    The figures are for the test rows that still have no label or, if hardly any are left, for as many again.
    """
    predictions = {name: fit.predicted(rows) for name, fit in model.fits.items()}
    groups = RowIdentities.of(rows, model.target.encode(y), model.schema.encoder.sources).copy_numbers()
    n_test, coverage = n_unlabelled if n_unlabelled >= N_TO_LABEL else len(y), len(y) / (len(y) + n_unlabelled)
    return Evaluation(model.target, y, predictions, n_test, groups=groups, coverage=coverage)
