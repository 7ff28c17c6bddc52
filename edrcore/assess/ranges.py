"""Ranges that allow for the usual change in the rule, and that each label narrows.

No fit can see a change in y given x, but its usual size can be measured over many real shifts (as Jin, Egami and
Rothenhäusler, 2025, do over study sites). benchmarks/calibration.py measures the constants here.
"""

from collections.abc import Callable

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.special import stdtrit

from edrcore.arrays import Floats
from edrcore.assess.estimates import LEVEL, Interval
from edrcore.assess.metrics import SHARES, Metric

# The change to allow for is the hypotenuse of this and of how far the mean prediction moved, in held-out errors.
LEAST_CHANGE = 0.5
# For a change of size 1: the rise in the log of each error, and the drift of the target's mean and the growth of each
# row's interval, in held-out errors.
ERROR_RISE: dict[Metric, float] = {
    "absolute": 0.48,
    "squared": 1.09,
    "zero_one": 0.75,
    "log_loss": 0.79,
    "brier": 0.59,
    "auc": 1.39,
}
MEAN_DRIFT = 0.98
ROW_GROWTH = 0.86
RATE_DRIFT = 1.05  # and that of the log-odds of a rate at a threshold, such as the sensitivity
TAILS = 3  # the prior's degrees of freedom: heavy, so that labels can overrule it
_GRID = np.sinh(np.linspace(-4.5, 4.5, 301))  # in standard deviations: fine in the middle, and far-reaching


def change_size(moved: float, same_rule: bool) -> float:
    return 0.0 if same_rule else float(np.hypot(LEAST_CHANGE, moved))


def with_change(loss: Interval, metric: Metric, change: float) -> Interval:
    """A changed rule seldom lowers the error, so only the high end moves."""
    if not (change and loss.estimate > 0):
        return loss
    high = loss.estimate * np.exp(min(np.hypot(np.log(loss.high / loss.estimate), ERROR_RISE[metric] * change), 10))
    return Interval(loss.estimate, loss.low, float(min(high, 1.0) if metric in (*SHARES, "brier") else high))


def loss_given_labels(prior: Interval, measured: float, relative_variance: float, metric: Metric) -> Interval:
    """A mean of sizes has a gamma likelihood. A mean that counts mistakes, and may well be zero, has a Poisson one."""
    estimate, low, high = np.log(np.maximum([prior.estimate, prior.low, prior.high], 1e-3 * prior.high))
    ratio = measured / np.exp(estimate)

    def log_likelihood(log_loss: Floats) -> Floats:
        change = (log_loss - estimate).clip(-200, 200)
        if metric in SHARES:
            return (ratio * change - np.exp(change)) / relative_variance
        return -(change + ratio * np.exp(-change)) / relative_variance

    seen = np.log(measured) if measured > 0 else estimate
    found = updated(Interval(estimate, low, high), log_likelihood, seen, np.sqrt(relative_variance))
    return Interval(*(float(min(np.exp(each), 1.0 if metric in SHARES else np.inf)) for each in vars(found).values()))


def updated(prior: Interval, log_likelihood: Callable[[Floats], Floats], seen: float, deviation: float) -> Interval:
    """The posterior's median and range, from a t prior with a scale of its own on each side."""
    reach = stdtrit(TAILS, (1 + LEVEL) / 2)
    below, above = (
        max(each / reach, 1e-3 * deviation) for each in (prior.estimate - prior.low, prior.high - prior.estimate)
    )
    grid = np.sort(np.r_[prior.estimate + _GRID * np.where(_GRID < 0, below, above), seen + _GRID * deviation])
    scales = np.where(grid < prior.estimate, below, above)
    log_density = -(TAILS + 1) / 2 * np.log1p(((grid - prior.estimate) / scales) ** 2 / TAILS) + log_likelihood(grid)
    mass = cumulative_trapezoid(np.exp(log_density - log_density.max()), grid, initial=0)
    return Interval(*map(float, np.interp([0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2], mass / mass[-1], grid)))
