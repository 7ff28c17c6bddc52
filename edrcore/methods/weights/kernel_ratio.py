"""What uLSIF, LSIF and KLIEP share: a sum of Gaussian kernels on test rows. They differ in how they fit α."""

from collections.abc import Callable
from functools import partial

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.weights.kernel import gaussian_kernel, spread
from edrcore.methods.weights.validation import Ratios, shuffled_sample, validated_ratio

SIGMA_GRID = np.array([0.15, 0.25, 0.4, 0.65, 1.0, 2.0])  # in units of the data's spread
N_CENTRES = 100


def kernel_weights(
    fit_alphas: Callable[[Floats, Floats], Floats],
    train: Floats,
    test: Floats,
    rng: np.random.Generator,
    kernel: Callable[..., Floats] = gaussian_kernel,
) -> Floats:
    """`fit_alphas` takes the kernels' values on the training and test rows, and returns one α in each column."""
    test = shuffled_sample(test, rng)
    sigmas = SIGMA_GRID * spread(shuffled_sample(train, rng), test)
    bases = [partial(kernel, centres=test[:N_CENTRES], sigma=sigma) for sigma in sigmas]

    def fit(on_train: Floats, on_test: Floats) -> Ratios:
        # Leave out the kernels that sit on held-out rows: each is 1 there, which would flatter narrow widths.
        peaks = on_test.max(axis=0)
        own = peaks >= peaks.max() * (1 - 1e-4)
        fitted = fit_alphas(on_train.compress(own, axis=1), on_test.compress(own, axis=1))
        alphas = np.zeros((len(own), fitted.shape[1]), on_train.dtype)
        alphas[own] = fitted
        return lambda kernels: np.maximum(kernels @ alphas, 0, dtype=float)

    return validated_ratio(fit, train, test, rng, bases)
