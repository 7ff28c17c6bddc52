"""Kernel mean matching (Huang et al. 2007) on low-rank kernel features."""

import numpy as np

from edrcore.arrays import Floats
from edrcore.weights.kernel import gaussian_kernel, kernel_sum, spread
from edrcore.weights.validation import sample_both

RANK = 300
MAX_ROWS = 10_000


def kmm(train: Floats, test: Floats, rng: np.random.Generator, ridge: float = 1.0) -> Floats:
    some_train, some_test = sample_both(train, test, MAX_ROWS, rng)
    sigma = spread(some_train, some_test) / np.sqrt(2)
    centres = np.vstack(sample_both(some_train, some_test, RANK // 2, rng))
    values, vectors = np.linalg.eigh(gaussian_kernel(centres, centres, sigma))
    keep = values > 1e-8 * values[-1]
    whiten = vectors[:, keep] / np.sqrt(values[keep])
    features = gaussian_kernel(some_train, centres, sigma) @ whiten
    mean = features.mean(axis=0)
    features -= mean
    gap = gaussian_kernel(some_test, centres, sigma).mean(axis=0) @ whiten - mean
    n = len(features)
    theta = np.linalg.solve(features.T @ features / n + ridge / n * np.eye(len(gap)), gap)
    return np.maximum(1 - mean @ theta + kernel_sum(train, centres, sigma, whiten @ theta), 0)
