"""The test loss of the model and of the unweighted one, with 90% intervals."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.evaluation.metrics import Metric
from edrcore.weights.kernel import effective_sample_size

Z_90 = 1.645
# The forest pulls its estimate towards the training mean. The interval allows this share of the correction again.
CORRECTION_DOUBT = 0.5


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True)
class LossEstimates:
    metric: Metric
    model: Interval
    unweighted: Interval
    difference: Interval  # the model's loss minus the unweighted one's: below zero is a gain


def estimate_losses(
    metric: Metric, losses: Floats, weights: Floats, n_test: int, groups: np.ndarray | None
) -> LossEstimates:
    """`losses` is (n, 2): the two models' held-out losses. `weights` come from `risk_weights`."""
    model, unweighted = losses.T
    gap = model - unweighted
    centre, error = float(weights @ gap / len(gap)), standard_error(gap, weights, groups)
    error = np.hypot(error, np.sqrt(_variance(gap, weights) / n_test))
    if metric == "zero_one":
        # A handful of disagreements, all one way, would otherwise look certain.
        error = np.hypot(error, 1 / effective_sample_size(weights))
    ours, base = (_interval(each, weights, n_test, groups, metric == "zero_one") for each in (model, unweighted))
    difference = Interval(centre, float(centre - Z_90 * error), float(centre + Z_90 * error))
    return LossEstimates(metric, ours, base, difference)


def standard_error(values: Floats, weights: Floats, groups: np.ndarray | None = None) -> float:
    """Of the weighted mean, with each group's rows counted as one draw."""
    pulls = weights * (values - np.average(values, weights=weights)) / weights.sum()
    return float(np.linalg.norm(pulls if groups is None else np.bincount(groups, pulls)))


def _variance(values: Floats, weights: Floats) -> float:
    return float(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))


def _interval(losses: Floats, weights: Floats, n_test: int, groups: np.ndarray | None, is_share: bool) -> Interval:
    estimate = float(np.average(losses, weights=weights))
    variance = standard_error(losses, weights, groups) ** 2 + _variance(losses, weights) / n_test
    if is_share:
        variance += (CORRECTION_DOUBT * (estimate - losses.mean())) ** 2
        rows = estimate * (1 - estimate) / variance if 0 < estimate < 1 else effective_sample_size(weights)
        # Wilson's interval, which stays honest when no held-out row was misclassified.
        pad = Z_90**2 / rows
        half = np.sqrt(pad * estimate * (1 - estimate) + pad**2 / 4)
        low, high = ((estimate + pad / 2 + side * half) / (1 + pad) for side in (-1, 1))
        return Interval(estimate, float(min(max(low, 0), estimate)), float(max(min(high, 1), estimate)))
    if estimate == 0:
        return Interval(0.0, 0.0, 0.0)
    # On the log scale, as losses are positive and skewed.
    correction = min(abs(np.log(estimate / losses.mean())), 0.5)
    half = Z_90 * np.sqrt(variance / estimate**2 + (CORRECTION_DOUBT * correction) ** 2)
    return Interval(estimate, float(estimate * np.exp(-half)), float(estimate * np.exp(half)))
