"""The one answer to "how will each way of fitting do on the test rows?", with the one rule for its intervals."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import stdtrit

from edrcore.arrays import Floats, Ints
from edrcore.assess.metrics import SHARES, Metric, error_and_influence, mean_error
from edrcore.methods.target import Predicted, Target
from edrcore.methods.weights.kernel import effective_sample_size

LEVEL = 0.9
FEW_LEFT = 30  # unlabelled rows
# The loss forest pulls its estimate towards the training mean. Intervals allow this share of its move again.
CORRECTION_DOUBT = 0.5
MIN_GAIN = 0.05  # of the unweighted model's error: a smaller gain is not worth the risk that the rule has changed
EXACT = 1e-4  # of y's standard deviation: a model whose error is less leaves nothing to gain
# An error's standard deviation over its mean, for tails between the normal and Laplace's. Few rows hide the tail.
USUAL_VARIATION: dict[Metric, float] = {"absolute": 0.9, "squared": 1.9, "log_loss": 1.2, "brier": 1.4}
USUAL_ROWS = 30  # how many rows of evidence `USUAL_VARIATION` counts as, beside the rows at hand


@dataclass(frozen=True)
class Interval:
    """An estimate, with the ends of its 90% interval."""

    estimate: float
    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __add__(self, change: float) -> "Interval":
        return Interval(self.estimate + change, self.low + change, self.high + change)

    def __mul__(self, factor: float) -> "Interval":
        return Interval(self.estimate * factor, *sorted((self.low * factor, self.high * factor)))

    def shown(self, metric: Metric) -> "Interval":
        """From a loss to the figure that goes by the measure's name."""
        return Interval(1 - self.estimate, 1 - self.high, 1 - self.low) if metric == "auc" else self


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Several methods' predictions for labelled rows that none of them was fitted on.

    The rows are either test rows, or held-out training rows reweighted to stand for the test rows.
    """

    target: Target
    y: np.ndarray  # in the user's terms
    predictions: Mapping[str, Predicted]  # coded
    n_test: float  # the rows that the estimates are for, whose own luck widens the intervals
    reweighting: Floats | None = None  # with mean 1; None for test rows
    groups: Ints | None = None
    # For each of some test rows, how far its prediction may be off for reasons that no held-out row can show.
    extrapolated: Floats = field(default_factory=lambda: np.zeros(1))
    # The factor by which a method's error may fall, since its final fit has more rows than the folds' fits had.
    learning: Mapping[str, float] = field(default_factory=dict)
    can_rank: bool = True  # False when the data cannot settle which method is better
    coverage: float = 0.0  # the share of the test rows that these rows are
    noise: Floats | None = None  # the size of error to expect in each row, up to a factor

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.y)) if self.reweighting is None else self.reweighting

    def including(self, predictions: Mapping[str, Predicted]) -> "Evaluation":
        return replace(self, predictions={**self.predictions, **predictions})

    def take(self, rows: np.ndarray, n_unlabelled: int) -> "Evaluation":
        """Some of the labelled test rows, of a part of the table that has this many others."""
        y, predictions = self.y[rows], {name: each[rows] for name, each in self.predictions.items()}
        groups, noise = (None if each is None else each[rows] for each in (self.groups, self.noise))
        part = replace(self, y=y, predictions=predictions, reweighting=self.weights[rows], groups=groups, noise=noise)
        return part.leaving(n_unlabelled)

    def leaving(self, n_unlabelled: int) -> "Evaluation":
        """The figures are for the test rows that have no label or, if hardly any are left, for as many again."""
        n_test = n_unlabelled if n_unlabelled >= FEW_LEFT else len(self.y)
        return replace(self, n_test=n_test, coverage=len(self.y) / (len(self.y) + n_unlabelled))

    def error(self, name: str, metric: Metric) -> float:
        return self._scored(name, metric)[0]

    def plain_error(self, name: str, metric: Metric) -> float:
        """Ordinary cross-validation, which ignores the shift."""
        return mean_error(metric, self.target, self.predictions[name], self.y)

    def loss(self, name: str, metric: Metric) -> Interval:
        estimate, influence = self._scored(name, metric)
        if not np.isfinite(estimate):
            return Interval(np.nan, np.nan, np.nan)
        deviation, plain = self._deviation(influence), self.plain_error(name, metric)
        if metric in SHARES:
            variance = deviation**2 + (CORRECTION_DOUBT * (estimate - plain)) ** 2
            low, high = self._wilson(estimate, variance, self._n_rows * (self.rarest_share if metric == "auc" else 1))
        elif estimate == 0:
            low = high = 0.0
        else:
            # On the log scale, as losses are positive and skewed.
            usual = USUAL_VARIATION[metric] ** 2 * (1 / self._n_rows + 1 / self.n_test)
            relative = np.average([(deviation / estimate) ** 2, usual], weights=[self._n_rows, USUAL_ROWS])
            correction = min(abs(np.log(estimate / plain)), 0.5)
            half = _quantile(self._n_rows + USUAL_ROWS) * np.sqrt(relative + (CORRECTION_DOUBT * correction) ** 2)
            low, high = estimate * np.exp(-half), estimate * np.exp(half)
        low *= self.learning.get(name, 1) ** (2 if metric == "squared" else 1)
        return Interval(estimate, float(low), self._with_extrapolated(float(high), metric))

    def difference(self, name: str, other: str, metric: Metric) -> Interval:
        """The error of `name` less that of `other`, on the same rows: below zero is a gain."""
        (error, influence), (other_error, other_influence) = self._scored(name, metric), self._scored(other, metric)
        difference, deviation = error - other_error, self._deviation(influence - other_influence)
        if metric == "zero_one":
            # A handful of disagreements, all one way, would otherwise look certain.
            deviation = np.hypot(deviation, 1 / self._n_rows)
        half = _quantile(self._n_rows) * deviation
        if not self.can_rank:
            half += abs(difference)
        return Interval(difference, float(difference - half), float(difference + half))

    def is_gain(self, name: str, other: str, metric: Metric) -> bool:
        """Whether `name` is clearly better than `other`, and by enough to be worth having.

        It is judged for the test rows at hand, about which nothing is uncertain once every one has a label.
        """
        is_exact = self.target.classes is None and self.error(other, "absolute") < EXACT * self.target.scale
        difference = self.difference(name, other, metric)
        margin = np.sqrt(1 - self.coverage) * (difference.high - difference.estimate)
        is_worth = difference.estimate <= -MIN_GAIN * self.error(other, metric)
        return bool(not is_exact and is_worth and difference.estimate + margin < 0)

    def is_better(self, name: str, other: str, metric: Metric) -> bool:
        """Whether `name` is clearly better, however little."""
        return self.difference(name, other, metric).high < 0 or self.is_gain(name, other, metric)

    def influence(self, name: str, metric: Metric) -> Floats:
        """Of each row, or of each group, on the error."""
        influence = self._scored(name, metric)[1]
        return influence if self.groups is None else np.bincount(self.groups, influence).astype(float)

    def variation(self, name: str, metric: Metric) -> float:
        """The relative variance of one row's loss, once set against its noise. A mean of n rows has this over n."""
        error, influence = self._scored(name, metric)
        shares = self.weights / self.weights.sum()
        if metric != "auc":
            expected = self.expected_losses(metric)
            influence = influence + shares * error * (1 - expected / (shares @ expected))
        influence = influence / (error or np.inf)
        relative = np.divide(influence, np.sqrt(shares), out=np.zeros(len(shares)), where=shares > 0)
        return float(relative @ relative)

    def expected_losses(self, metric: Metric) -> Floats:
        """Up to a factor."""
        return np.ones(len(self.y)) if self.noise is None else self.noise ** (2 if metric == "squared" else 1)

    @property
    def rarest_share(self) -> float:
        """Of the rows, for the rarest class among them. AUC rests on those rows."""
        shares = self.weights @ (self.y[:, None] == self.target.classes) / self.weights.sum()
        return float(shares[shares > 0].min(initial=1))

    def standard_error(self, influence: Floats) -> float:
        """Of an estimate with these influences, with each group's rows counted as one draw."""
        return float(np.linalg.norm(influence if self.groups is None else np.bincount(self.groups, influence)))

    def _scored(self, name: str, metric: Metric) -> tuple[float, Floats]:
        return error_and_influence(metric, self.target, self.predictions[name], self.y, self.weights)

    def _deviation(self, influence: Floats) -> float:
        """The standard deviation from sampling these rows, and from sampling the test rows."""
        unit = float(np.abs(influence).max()) or 1.0  # a squared error's square may leave the range of floats
        shares, influence = self.weights / self.weights.sum(), influence / unit
        per_row = np.divide(influence**2, shares, out=np.zeros(len(shares)), where=shares > 0).sum()
        return unit * float(np.sqrt(self.standard_error(influence) ** 2 + per_row / self.n_test))

    @property
    def _n_rows(self) -> float:
        by_group = self.weights if self.groups is None else np.bincount(self.groups, self.weights).astype(float)
        return effective_sample_size(by_group)

    def _wilson(self, share: float, variance: float, n_rows: float) -> tuple[float, float]:
        """Wilson's interval, which stays honest when no row was misclassified, with a correction for whole counts."""
        rows = share * (1 - share) / variance if 0 < share < 1 and variance > 0 else n_rows
        pad, ends = _quantile(self._n_rows) ** 2 / rows, []
        for side in (-1, 1):
            edge = np.clip(share + side * 0.25 / n_rows, 0, 1)
            ends.append((edge + pad / 2 + side * np.sqrt(pad * edge * (1 - edge) + pad**2 / 4)) / (1 + pad))
        return min(max(ends[0], 0), share), max(min(ends[1], 1), share)

    def _with_extrapolated(self, high: float, metric: Metric) -> float:
        off = self.extrapolated * self.target.scale
        if metric == "absolute":
            return float(np.hypot(high, off).mean())
        if metric == "squared":
            return float(high + (off**2).mean())
        # At worst, such a row's class is a coin toss.
        toss = {"log_loss": np.log(2), "brier": 0.25}.get(metric, 0.5)
        return float(high + np.minimum(2 * off, 1).mean() * max(toss - high, 0))


def _quantile(n_rows: float) -> float:
    return float(stdtrit(max(n_rows - 1, 2), (1 + LEVEL) / 2))
