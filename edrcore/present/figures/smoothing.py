"""Curves through rows, for pictures."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from edrcore.arrays import Floats

BANDWIDTH = 0.3  # standard deviations, at 100 rows
MIN_NEAR = 2.0  # rows' worth of the kernel, below which nothing is drawn


def density(values: Floats, weights: Floats | None, grid: Floats) -> Floats:
    """A smoothed histogram, which takes every row of a large table in little time."""
    step = grid[1] - grid[0]
    counts = np.histogram(values, np.append(grid, grid[-1] + step) - step / 2, weights=weights)[0]
    return gaussian_filter1d(counts / len(values) / step, len(grid) / 40)


def local_mean(points: Floats, values: Floats, places: Floats) -> Floats:
    """The mean of `values` (n, C) near each place, by local linear regression, which leaves a line as it is.

    It is NaN beyond the points, and where too few points are near.
    """
    n, k = points.shape
    width = BANDWIDTH * k * (100 / n) ** (1 / (4 + k)) * (points.std(axis=0) + 1e-9)
    points, places = ((each - points.mean(axis=0)) / width for each in (points, places))
    kernel = np.exp(-cdist(places, points, "sqeuclidean") / 2)
    inside = ((points.min(axis=0) - 0.1 <= places) & (places <= points.max(axis=0) + 0.1)).all(axis=1)
    near = inside & (kernel.sum(axis=1) >= min(MIN_NEAR, n / 10))
    kernel = kernel[near] + 1e-4 / n  # where the nearby rows show no slope, the floor lends that of all
    design, at = (np.column_stack([np.ones(len(each)), each]) for each in (points, places[near]))
    moments = np.tensordot(kernel, design[:, :, None] * design[:, None, :], 1)
    sums = np.tensordot(kernel, design[:, :, None] * values[:, None, :], 1)
    means = np.full((len(places), values.shape[1]), np.nan)
    means[near] = np.einsum("pk,pkc->pc", at, np.linalg.pinv(moments, hermitian=True) @ sums)
    return means.clip(values.min(axis=0), values.max(axis=0))
