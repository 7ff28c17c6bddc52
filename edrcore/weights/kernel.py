"""Gaussian kernels centred on test rows, and summaries of a set of weights."""

import numpy as np

from edrcore.arrays import Floats, row_blocks


def squared_distances(rows: Floats, centres: Floats) -> Floats:
    """(n, d) and (m, d) to (n, m)."""
    distances = rows @ (-2 * centres.T)
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", centres, centres)
    return np.maximum(distances, 0, out=distances)


def gaussian_kernel(rows: Floats, centres: Floats, sigma: float) -> Floats:
    """exp(-|row - centre|² / 2σ²), shape (n, m), from one matrix product and one `exp` in place."""
    scale = 0.5 / sigma**2
    left = np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones(len(rows))])
    right = np.column_stack([2 * centres, -np.ones(len(centres)), -np.einsum("ij,ij->i", centres, centres)])
    exponent = left @ (scale * right.T)
    return np.exp(exponent, out=exponent)


def kernel_sum(rows: Floats, centres: Floats, sigma: float, alpha: Floats) -> Floats:
    """The kernel matrix times `alpha`, without holding the whole matrix."""
    blocks = row_blocks(len(rows), max(centres.shape))
    return np.concatenate([gaussian_kernel(rows[block], centres, sigma) @ alpha for block in blocks])


def spread(train: Floats, test: Floats) -> float:
    """Root of the pooled total variance: the unit in which kernel widths are tried."""
    return float(np.sqrt(np.vstack([train, test]).var(axis=0).sum())) or 1.0


def mean_one(weights: Floats) -> Floats:
    """Rescale to mean 1. Weights that are all zero carry no information, and become flat."""
    mean = weights.mean()
    return weights / mean if mean > 0 else np.ones_like(weights)


def effective_sample_size(weights: Floats) -> float:
    """Kish's (sum w)² / sum w², in rows."""
    return float(weights.sum() ** 2 / (weights @ weights))
