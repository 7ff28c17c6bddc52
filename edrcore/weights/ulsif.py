"""uLSIF (Kanamori, Hido & Sugiyama 2009), as in Wang & Rudin's equations 8 to 11.

The ratio is max(φ(x)'α, 0), with φ Gaussian kernels on test rows and α = (H + γI)⁻¹h, where H is the training mean of
φφ' and h the test mean of φ.
"""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats, fold_labels
from edrcore.weights.kernel import gaussian_kernel, kernel_sum, spread
from edrcore.weights.kernel_ratio import SIGMA_GRID, kernel_weights
from edrcore.weights.validation import N_FOLDS

GAMMA_GRID = np.array([1e-3, 1e-2, 1e-1, 1.0])


@dataclass(frozen=True, eq=False)
class KernelRatio:
    """A fitted density ratio, callable on any rows."""

    centres: Floats
    sigma: float
    alpha: Floats

    def __call__(self, rows: Floats) -> Floats:
        return np.maximum(kernel_sum(rows, self.centres, self.sigma, self.alpha), 0)


def ulsif(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    return kernel_weights(ulsif_alphas, train, test, rng)


def ulsif_alphas(on_train: Floats, on_test: Floats, gammas: Floats = GAMMA_GRID) -> Floats:
    H, h = on_train.T @ on_train / len(on_train), on_test.mean(axis=0)
    return np.linalg.solve(H + gammas[:, None, None] * np.eye(len(h)), h).T


def fit_ulsif(train: Floats, test: Floats, centres: Floats, sigma: float, gamma: float) -> KernelRatio:
    on_train, on_test = gaussian_kernel(train, centres, sigma), gaussian_kernel(test, centres, sigma)
    return KernelRatio(centres, sigma, ulsif_alphas(on_train, on_test, np.array([gamma]))[:, 0])


def choose_settings(train: Floats, test: Floats, centres: Floats, rng: np.random.Generator) -> tuple[float, float]:
    """The σ and γ with the lowest held-out value of uLSIF's own criterion, ½ E_train[w²] - E_test[w]."""
    sigmas = SIGMA_GRID * spread(train, test)
    train_folds, test_folds = (fold_labels(len(rows), N_FOLDS, rng) for rows in (train, test))
    ridges = GAMMA_GRID[:, None, None] * np.eye(len(centres))
    scores = np.zeros((len(sigmas), len(GAMMA_GRID)))
    for score, sigma in zip(scores, sigmas, strict=True):
        on_train = [gaussian_kernel(train[train_folds == fold], centres, sigma) for fold in range(N_FOLDS)]
        on_test = [gaussian_kernel(test[test_folds == fold], centres, sigma) for fold in range(N_FOLDS)]
        grams, sums = [part.T @ part for part in on_train], [part.sum(axis=0) for part in on_test]
        for held_train, held_test, gram, total in zip(on_train, on_test, grams, sums, strict=True):
            H = (sum(grams) - gram) / (len(train) - len(held_train))
            h = (sum(sums) - total) / (len(test) - len(held_test))
            alphas = np.linalg.solve(H + ridges, h).T
            score += 0.5 * (np.maximum(held_train @ alphas, 0) ** 2).sum(axis=0) / len(train)
            score -= np.maximum(held_test @ alphas, 0).sum(axis=0) / len(test)
    best_sigma, best_gamma = np.unravel_index(scores.argmin(), scores.shape)
    return float(sigmas[best_sigma]), float(GAMMA_GRID[best_gamma])
