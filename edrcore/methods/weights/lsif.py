"""LSIF (Kanamori, Hido & Sugiyama 2009): minimise ½ α'Hα - h'α + γ 1'α over α ≥ 0, with H and h as in uLSIF.

With H = LL' this is non-negative least squares of L⁻¹(h - γ) on L'. Most of α comes out exactly zero.
"""

import numpy as np
from scipy.optimize import nnls

from edrcore.arrays import Floats
from edrcore.methods.weights.kernel_ratio import kernel_weights

GAMMA_SHARES = np.array([0.0, 0.2])  # of the mean of h, whose size falls steeply with the kernels' width
JITTER = 1e-4  # H is singular when two centres coincide, or when no training row is near one


def lsif(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    return kernel_weights(lsif_alphas, train, test, rng)


def lsif_alphas(on_train: Floats, on_test: Floats) -> Floats:
    H, h = on_train.T @ on_train / len(on_train), on_test.mean(axis=0)
    root = np.linalg.cholesky(H + JITTER * np.eye(len(h)))
    targets = np.linalg.solve(root, h[:, None] - GAMMA_SHARES * h.mean())
    return np.column_stack([nnls(root.T, target, maxiter=100 * len(h))[0] for target in targets.T])
