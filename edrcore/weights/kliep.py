"""KLIEP (Sugiyama et al. 2008): the kernel ratio under which the test rows are most likely.

Maximise the test mean of log φ(x)'α over α ≥ 0, with the training mean of φ(x)'α equal to 1. Dividing each kernel by
its training mean turns this into fitting a mixture's proportions, which EM does with no step size.
"""

import numpy as np

from edrcore.arrays import Floats, sample_rows
from edrcore.weights.kernel import gaussian_kernel, kernel_sum, spread
from edrcore.weights.ulsif import N_CENTRES, SIGMA_GRID
from edrcore.weights.validation import held_out_masks, sample_both, separation_loss

MAX_ROWS = 5_000
EM_STEPS = 40
TINY = 1e-100


def fit_kliep(on_train: Floats, on_test: Floats) -> Floats:
    """α, from the kernels' values on each table's rows."""
    mass = on_train.mean(axis=0) + TINY
    alpha = 1 / (mass * len(mass))
    for _ in range(EM_STEPS):
        alpha *= (1 / (on_test @ alpha + TINY)) @ on_test / (mass * len(on_test))
    return alpha


def kliep(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    some_train, some_test = sample_both(train, test, MAX_ROWS, rng)
    at = sample_rows(len(some_test), N_CENTRES, rng)
    centres = some_test[at]
    sigmas = SIGMA_GRID * spread(some_train, some_test)
    folds = list(held_out_masks(len(some_train), len(some_test), rng))
    losses = np.zeros(len(sigmas))
    for i, sigma in enumerate(sigmas):
        on_train, on_test = (gaussian_kernel(rows, centres, sigma) for rows in (some_train, some_test))
        for held_train, held_test in folds:
            alpha = fit_kliep(on_train[~held_train], on_test[~held_test])
            losses[i] += separation_loss(
                *(np.log(k @ alpha + TINY) for k in (on_train[held_train], on_test[held_test]))
            )
    sigma = sigmas[losses.argmin()]
    alpha = fit_kliep(*(gaussian_kernel(rows, centres, sigma) for rows in (some_train, some_test)))
    return kernel_sum(train, centres, sigma, alpha)
