"""KLIEP (Sugiyama et al. 2008): the kernel ratio under which the test rows are most likely.

Maximise the test mean of log φ(x)'α over α ≥ 0, with the training mean of φ(x)'α equal to 1. Dividing each kernel by
its training mean turns this into fitting a mixture's proportions, which EM does with no step size. Stopping early is
the regulariser.
"""

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.weights.kernel_ratio import kernel_weights

EM_STEPS = (3, 10, 40)
TINY = 1e-60  # stands in for a kernel that underflows on every row


def kliep(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    return kernel_weights(kliep_alphas, train, test, rng)


def kliep_alphas(on_train: Floats, on_test: Floats) -> Floats:
    mass = on_train.mean(axis=0) + TINY
    path = [1 / (mass * len(mass))]
    for _ in range(max(EM_STEPS)):
        path.append(path[-1] * ((1 / (on_test @ path[-1] + TINY)) @ on_test) / (mass * len(on_test)))
    return np.column_stack([path[step] for step in EM_STEPS])
