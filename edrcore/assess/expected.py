"""Each model's error on some test rows, from all the evidence at hand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edrcore.arrays import Floats
from edrcore.assess.estimates import Evaluation, Interval
from edrcore.assess.metrics import Metric
from edrcore.assess.ranges import change_size, loss_given_labels, with_change
from edrcore.methods.groups import RowIdentities
from edrcore.methods.target import Predicted
from edrcore.methods.variants import ADAPTED, TRIVIAL, UNWEIGHTED
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.model.adaptation import MIN_LABELS, N_TO_LABEL
from edrcore.model.held_out import room_to_learn
from edrcore.model.model import Model

TRAINING_WORTH = 60  # labels, as an estimate of how much the rows' losses vary
MORE_VARIED = 1.45  # the test rows' losses than training's; it gave the best ranges on the benchmark's natural shifts
MOST_MOVED = 3  # held-out errors: few real shifts move further, so the calibration says nothing beyond
N_SIMULATIONS = 2000


@dataclass(frozen=True, eq=False)
class ExpectedErrors:
    """Held-out training rows stand in for the test rows, and labels narrow that down. Labels alone compare models."""

    estimate: Evaluation  # without test labels
    measured: Evaluation | None = None  # on labelled test rows, each scored by fits that did not see it
    stand_in: str = UNWEIGHTED  # whose estimate serves a method that has no held-out predictions
    change: float = 0.0  # the size of change in the rule to allow for; 0 if the rule is known to hold
    unlabelled_noise: Floats | None = None  # as `Evaluation.noise`, for the test rows that have no label
    level: float = 1.0  # for part of a table: the factor by which the whole table's labels moved its estimate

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
        prior = with_change(self.estimate.loss(self._estimated(name), metric) * self.level, metric, self.change)
        measured = self.judge(metric, name)
        if measured is None:
            return prior
        if self.are_known or not prior.high > 0 or name not in (*self.estimate.predictions, ADAPTED):
            return measured.loss(name, metric)
        if name == ADAPTED:  # its prior is that of the model which it corrects, and may well improve on
            prior = replace(prior, low=prior.low * measured.learning.get(name, 1))
        seen = measured.error(name, metric)
        if metric != "auc" and self.unlabelled_noise is not None:  # the labelled rows may happen to be easy ones
            others = replace(measured, noise=self.unlabelled_noise).expected_losses(metric)
            ease = np.average(measured.expected_losses(metric), weights=measured.weights) / others.mean()
            # A new rule scales the size of a residual, but adds mistakes even where a class seemed certain.
            is_size = measured.target.classes is None
            seen = seen / ease if is_size else max(seen + min(prior.estimate, seen) * (1 - ease), seen / 2)
        return loss_given_labels(prior, seen, self._relative_variance(name, metric, measured), metric)

    def foreseen(self, name: str, metric: Metric, n_labels: int) -> Interval:
        """The range that this many labels would leave, if they bore out the estimate."""
        prior = self.without_labels.loss(name, metric)
        variation = MORE_VARIED * self.estimate.variation(self._estimated(name), metric)
        if not (prior.estimate > 0 and variation > 0):
            return prior
        n_left = max(self.estimate.n_test - n_labels, N_TO_LABEL)
        return loss_given_labels(prior, prior.estimate, variation * (1 / n_labels + 1 / n_left), metric)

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

    def _relative_variance(self, name: str, metric: Metric, measured: Evaluation) -> float:
        """Mostly training's, since a few labels of a rare or skewed target are often all alike."""
        n_labels: float = len(measured.y) if measured.groups is None else len(np.unique(measured.groups))
        n_labels = min(n_labels, effective_sample_size(measured.weights))
        usual, seen = self.estimate.variation(self._estimated(name), metric), measured.variation(name, metric)
        if metric == "auc":
            usual *= max(self.estimate.rarest_share / measured.rarest_share, 1)
        elif metric == "zero_one":  # a count's variance follows its mean, as the likelihood's does
            error = max(self.estimate.error(self._estimated(name), metric), 1e-3)
            usual = seen = max(usual, 0.5 / error)
        more = 1 + (MORE_VARIED - 1) * min(N_TO_LABEL / n_labels, 1)  # further labels show it for themselves
        worth = TRAINING_WORTH * float(np.clip(usual, 0.5, 5))  # the heavier the tail, the less a few labels show of it
        variation = max((worth * more * usual + n_labels * seen) / (worth + n_labels), 0.05)
        return variation * (1 / n_labels + 1 / measured.n_test)

    def _estimated(self, name: str) -> str:
        return name if name in self.estimate.predictions else self.stand_in


def estimate_for(model: Model, weights: Floats, n_rows: int) -> Evaluation:
    """The held-out training rows, standing for `n_rows` test rows under the model's `loss_weights` for those."""
    held_out, sample, noise = model.held_out, model.sample, model.noise(UNWEIGHTED)
    share_seen = len(sample.y) * (1 - 1 / len(held_out.projections)) / len(model.origins)
    learning = {name: room_to_learn(fit, share_seen) for name, fit in model.fits.items()}
    y = model.target.labels(sample.y)
    predictions = {**held_out.predictions, TRIVIAL: _trivial(model, len(y))}
    return Evaluation(model.target, y, predictions, n_rows, weights, sample.groups, learning=learning, noise=noise)


def measured_on(model: Model, rows: Floats, y: np.ndarray, n_unlabelled: int) -> Evaluation:
    """The model's fits on some labelled test rows."""
    predictions = model.learner.predicted(model.fits, rows) | {TRIVIAL: _trivial(model, len(y))}
    groups = RowIdentities.of(rows, model.target.encode(y), model.schema.encoder.sources).copy_numbers()
    return Evaluation(model.target, y, predictions, 0, groups=groups).leaving(n_unlabelled)


def change_for(model: Model, predicted: Floats, same_rule: bool) -> float:
    """The size of change in the rule to allow for, in rows that have these unweighted predictions."""
    difference = predicted.mean(axis=0) - model.held_out.predictions[UNWEIGHTED].values.mean(axis=0)
    moved = np.sqrt(np.mean(difference**2)) / model.usual_error(UNWEIGHTED)
    return change_size(min(float(moved), MOST_MOVED), same_rule)


def _trivial(model: Model, n_rows: int) -> Predicted:
    return Predicted(np.tile(model.y_mean, (n_rows, 1)))
