"""LSIF (Kanamori, Hido & Sugiyama 2009): minimise ½ α'Hα - h'α + γ 1'α over α ≥ 0, with H and h as in uLSIF."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from edrcore.arrays import Floats, sample_rows
from edrcore.weights.kernel import gaussian_kernel, kernel_sum, spread
from edrcore.weights.ulsif import N_CENTRES, SIGMA_GRID
from edrcore.weights.validation import held_out_masks, sample_both, separation_loss

MAX_ROWS = 5_000
GAMMA = 0.01


def fit_lsif(on_train: Floats, on_test: Floats) -> Floats:
    H, h = on_train.T @ on_train / len(on_train), on_test.mean(axis=0)
    root = np.linalg.cholesky(H + 1e-4 * np.eye(len(h)))
    return nnls(root.T, solve_triangular(root, h - GAMMA, lower=True), maxiter=100 * len(h))[0]


def lsif(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    some_train, some_test = sample_both(train, test, MAX_ROWS, rng)
    centres = some_test[sample_rows(len(some_test), N_CENTRES, rng)]
    sigmas = SIGMA_GRID * spread(some_train, some_test)
    folds = list(held_out_masks(len(some_train), len(some_test), rng))
    losses = np.zeros(len(sigmas))
    for i, sigma in enumerate(sigmas):
        on_train, on_test = (gaussian_kernel(rows, centres, sigma) for rows in (some_train, some_test))
        for held_train, held_test in folds:
            alpha = fit_lsif(on_train[~held_train], on_test[~held_test])
            losses[i] += separation_loss(
                *(np.log(k @ alpha + 1e-100) for k in (on_train[held_train], on_test[held_test]))
            )
    sigma = sigmas[losses.argmin()]
    alpha = fit_lsif(*(gaussian_kernel(rows, centres, sigma) for rows in (some_train, some_test)))
    return kernel_sum(train, centres, sigma, alpha)
