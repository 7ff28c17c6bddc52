"""Outliers: a stray value, such as 9999, that would squash its column in every kernel, and a wild target."""

import numpy as np

from edrcore.arrays import Floats

STRAY_WIDTHS = 3  # how many times the width of the usual range a value must lie beyond that range
WILD_RESIDUAL = 4  # root mean squares


def is_stray(values: Floats, low: float, high: float) -> np.ndarray:
    """`low` and `high` are the ends of the usual range. One with no width tells nothing about how far is far."""
    return (high > low) & (np.abs(values - (high + low) / 2) > (STRAY_WIDTHS + 0.5) * (high - low))


def pull_in_strays(train: Floats, test: Floats) -> None:
    """Move each table's stray values, in place, to the end of the other values of their column."""
    lows, highs = np.stack([np.quantile(rows, [0.05, 0.95], axis=0, method="nearest") for rows in (train, test)], 1)
    for column, (low, high) in enumerate(zip(lows.min(axis=0), highs.max(axis=0), strict=True)):
        pooled = np.r_[train[:, column], test[:, column]]
        if (stray := is_stray(pooled, low, high)).any():
            for rows in (train, test):
                rows[:, column] = rows[:, column].clip(pooled[~stray].min(), pooled[~stray].max())


def share_wild_residuals(y: Floats, fitted: Floats) -> Floats:
    """A tree would hand one huge claim to its few neighbours. So its excess is shared by all, which keeps the total."""
    residuals = kept = y - fitted
    for _ in range(2):  # the wildest would otherwise set their own limit
        limit = WILD_RESIDUAL * np.sqrt(np.mean(kept**2))
        kept = residuals.clip(-limit, limit)
    return fitted + kept + (residuals - kept).mean()
