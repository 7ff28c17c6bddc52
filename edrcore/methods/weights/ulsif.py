"""uLSIF (Kanamori, Hido & Sugiyama 2009), as in Wang & Rudin's equations 8 to 11.

The ratio is max(φ(x)'α, 0), with φ Gaussian kernels on test rows and α = (H + γI)⁻¹h, where H is the training mean of
φφ' and h the test mean of φ.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from edrcore.arrays import Floats, in_blocks
from edrcore.methods.weights.kernel import gaussian_kernel, rough_kernel, rough_kernels, spread
from edrcore.methods.weights.kernel_ratio import SIGMA_GRID, kernel_weights
from edrcore.methods.weights.validation import N_FOLDS

GAMMA_GRID = np.array([1e-3, 1e-2, 1e-1, 1.0])


def ulsif(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    return kernel_weights(ulsif_alphas, train, test, rng, rough_kernel)


def ulsif_alphas(on_train: Floats, on_test: Floats, gammas: Floats = GAMMA_GRID) -> Floats:
    H, h = on_train.T @ on_train / len(on_train), np.full(len(on_test), 1 / len(on_test), on_test.dtype) @ on_test
    return np.linalg.solve(H + gammas[:, None, None] * np.eye(len(h)), h).T


def fit_ulsif(train: Floats, test: Floats, centres: Floats, sigma: float, gamma: float) -> Callable[[Floats], Floats]:
    """The density ratio, as a function of any rows. It never holds their whole kernel matrix."""
    kernel = partial(gaussian_kernel, centres=centres, sigma=sigma)
    alpha = ulsif_alphas(kernel(train), kernel(test), np.array([gamma]))[:, 0]
    return lambda rows: in_blocks(lambda block: np.maximum(kernel(block) @ alpha, 0), rows, max(centres.shape))


def choose_settings(train: Floats, test: Floats, centres: Floats, rng: np.random.Generator) -> tuple[float, float]:
    """The σ and γ with the lowest held-out value of uLSIF's own criterion, ½ E_train[w²] - E_test[w]."""
    sigmas = SIGMA_GRID * spread(train, test)
    train, test = (rows[rng.permutation(len(rows))] for rows in (train, test))
    ridges = GAMMA_GRID[:, None, None, None] * np.eye(len(centres))
    scores = np.zeros((len(sigmas), len(GAMMA_GRID)))
    for score, kernel in zip(scores, rough_kernels(np.vstack([train, test]), centres, sigmas), strict=True):
        on_train, on_test = (np.array_split(part, N_FOLDS) for part in np.split(kernel, [len(train)]))
        grams = np.array([part.T @ part for part in on_train], float)
        sums = np.array([np.ones(len(part), part.dtype) @ part for part in on_test], float)
        H = (grams.sum(axis=0) - grams) / (len(train) * (1 - 1 / N_FOLDS))
        h = (sums.sum(axis=0) - sums) / (len(test) * (1 - 1 / N_FOLDS))
        alphas = np.linalg.solve(H + ridges, h[None, :, :, None])[..., 0].astype(np.float32)  # (γ, fold, centre)
        for fold in range(N_FOLDS):
            score += 0.5 * (np.maximum(alphas[:, fold] @ on_train[fold].T, 0) ** 2).sum(axis=1) / len(train)
            score -= np.maximum(alphas[:, fold] @ on_test[fold].T, 0).sum(axis=1) / len(test)
    best_sigma, best_gamma = np.unravel_index(scores.argmin(), scores.shape)
    return float(sigmas[best_sigma]), float(GAMMA_GRID[best_gamma])
