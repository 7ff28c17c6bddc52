"""Curves through rows, for pictures."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from edrcore.arrays import Floats

BANDWIDTH = 0.3  # standard deviations, at 100 rows
REACH = 1.0  # bandwidths from the nearest row, beyond which nothing is drawn


def density(values: Floats, weights: Floats | None, grid: Floats) -> Floats:
    """A smoothed histogram, which takes every row of a large table in little time."""
    step = grid[1] - grid[0]
    counts = np.histogram(values, np.append(grid, grid[-1] + step) - step / 2, weights=weights)[0]
    return gaussian_filter1d(counts / len(values) / step, len(grid) / 40)


def local_mean(points: Floats, values: Floats, places: Floats) -> Floats:
    """The mean of `values` (n, C) near each place, by local linear regression, which leaves a line as it is.

    It is NaN where no point is near.
    """
    n, k = points.shape
    width = BANDWIDTH * k * (100 / n) ** (1 / (4 + k)) * (points.std(axis=0) + 1e-9)
    points, places = ((each - points.mean(axis=0)) / width for each in (points, places))
    distances = cdist(places, points, "sqeuclidean")
    near = distances.min(axis=1) <= REACH**2
    kernel = np.exp(-distances[near] / 2) + 1e-4 / n  # the floor lends a lone row the slope of all
    design, at = (np.column_stack([np.ones(len(each)), each]) for each in (points, places[near]))
    moments = np.tensordot(kernel, design[:, :, None] * design[:, None, :], 1)
    sums = np.tensordot(kernel, design[:, :, None] * values[:, None, :], 1)
    means = np.full((len(places), values.shape[1]), np.nan)
    means[near] = np.einsum("pk,pkc->pc", at, np.linalg.pinv(moments, hermitian=True) @ sums)
    return means.clip(values.min(axis=0), values.max(axis=0))
