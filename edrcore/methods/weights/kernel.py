"""Gaussian kernels centred on test rows, and summaries of a set of weights."""

from collections.abc import Iterator

import numpy as np

from edrcore.arrays import Floats


def squared_distances(rows: Floats, centres: Floats) -> Floats:
    """(n, d) and (m, d) to (n, m)."""
    distances = rows @ (-2 * centres.T)
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", centres, centres)
    return np.maximum(distances, 0, out=distances)


def gaussian_kernel(rows: Floats, centres: Floats, sigma: float) -> Floats:
    """exp(-|row - centre|² / 2σ²), shape (n, m), from one matrix product and one `exp` in place."""
    exponent = _exponent(rows, centres, sigma, np.float64)
    return np.exp(exponent, out=exponent)


def rough_kernel(rows: Floats, centres: Floats, sigma: float) -> Floats:
    """`gaussian_kernel` in single precision, whose `exp` is several times faster."""
    return _rough_exp(_exponent(rows, centres, sigma, np.float32))


def rough_kernels(rows: Floats, centres: Floats, sigmas: Floats) -> Iterator[Floats]:
    """`rough_kernel` at each width, from one set of distances."""
    exponent = _exponent(rows, centres, sigmas[0], np.float32)
    return (_rough_exp(exponent * float(sigmas[0] / sigma) ** 2) for sigma in sigmas)


def _rough_exp(exponent: Floats) -> Floats:
    # Without a floor, products of two values would be subnormal numbers, which are very slow.
    return np.exp(exponent.clip(-30, 0, out=exponent), out=exponent)


def _exponent(rows: Floats, centres: Floats, sigma: float, dtype: type) -> Floats:
    left, right = (np.empty((points.shape[1] + 2, len(points)), dtype) for points in (rows, centres))
    for factor, points, (square, one) in ((left, rows, (-2, -1)), (right, centres, (-1, -2))):
        factor[:-2] = scaled = points.T / sigma
        factor[square], factor[one] = -0.5 * np.einsum("ij,ij->j", scaled, scaled), 1
    return (right.T @ left).T  # each centre's column is contiguous, which suits the products that follow


def spread(train: Floats, test: Floats) -> float:
    """Root of the pooled total variance: the unit in which kernel widths are tried."""
    return float(np.sqrt(np.vstack([train, test]).var(axis=0).sum())) or 1.0


def mean_one(weights: Floats) -> Floats:
    """Rescale to mean 1. Weights that are all zero say nothing, and become flat."""
    mean = weights.mean()
    return weights / mean if mean > 0 else np.ones_like(weights)


def effective_sample_size(weights: Floats) -> float:
    """Kish's (sum w)² / sum w², in rows."""
    return float(weights.sum() ** 2 / (weights @ weights))
