"""Kernel mean matching (Huang et al. 2007): weights under which the tables' kernel means agree.

Minimise |mean(w φ) - mean_test(φ)|² + γ mean(w²) over w ≥ 0 with mean 1, where the ridge γ takes the place of the usual
cap on w. With φ a few hundred Nyström features of the Gaussian kernel, the dual has that many unknowns, not one for
each row, and the weights are max(b + φ(x)'θ, 0) on any row.
"""

import numpy as np
from scipy.optimize import minimize

from edrcore.arrays import Floats
from edrcore.methods.weights.kernel import gaussian_kernel, spread
from edrcore.methods.weights.validation import Basis, on_every_row, shuffled_sample

SIGMA = np.sqrt(0.5)  # in units of the data's spread: scikit-learn's "scale" width
RIDGES = (4.0, 0.5, 0.06)  # γ times the number of training rows
SHIFT_THRESHOLD = 2.5  # standard deviations of a skewed statistic; a smaller one is left alone
GOOD_BALANCE = 0.75  # the difference that may remain, as a share of that between two samples of one population


def kmm(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    """Take the largest ridge, and so the flattest weights, that leaves a difference in means below sampling noise."""
    some_train, some_test = shuffled_sample(train, rng), shuffled_sample(test, rng)
    basis = nystrom_basis(some_train, some_test)
    on_train, on_test = basis(some_train), basis(some_test)
    mean = on_train.mean(axis=0)
    features, difference = on_train - mean, on_test.mean(axis=0) - mean
    covariance = features.T @ features / len(features)

    # With no shift, |difference|² has the mean trace(noise) and the variance 2 trace(noise²).
    noise = covariance / len(on_test) + np.cov(on_test.T) / len(on_train)
    if difference @ difference <= noise.trace() + SHIFT_THRESHOLD * np.sqrt(2) * np.linalg.norm(noise):
        return np.ones(len(train))
    for ridge in np.divide(RIDGES, len(features)):
        b, theta = solve_dual(features, covariance, difference, ridge)
        if ridge * np.linalg.norm(theta) <= GOOD_BALANCE * np.sqrt(noise.trace()):  # the remaining difference is γθ
            break
    return on_every_row(lambda rows: np.maximum(b + (basis(rows) - mean) @ theta, 0), train, some_train)


def nystrom_basis(train: Floats, test: Floats) -> Basis:
    """Features whose inner products approximate the kernel, from the first rows of both tables."""
    sigma = SIGMA * spread(train, test)
    centres = np.vstack([rows[: int(2 * np.sqrt(len(train)))] for rows in (train, test)])
    values, vectors = np.linalg.eigh(gaussian_kernel(centres, centres, sigma))
    kept = values > 1e-8 * values[-1]
    whiten = vectors[:, kept] / np.sqrt(values[kept])
    return lambda rows: gaussian_kernel(rows, centres, sigma) @ whiten


def solve_dual(features: Floats, covariance: Floats, difference: Floats, ridge: float) -> tuple[float, Floats]:
    """(b, θ) that minimises ½ mean(max(b + φ'θ, 0)²) + ½ γ|θ|² - b - difference'θ, for centred features φ."""
    # In the coordinates u, where θ = scale @ u, the Hessian is the identity as long as no weight is zero.
    scale = np.linalg.inv(np.linalg.cholesky(covariance + ridge * np.eye(len(difference)))).T

    def value_and_gradient(point: Floats) -> tuple[float, Floats]:
        b, theta = point[0], scale @ point[1:]
        weights = np.maximum(b + features @ theta, 0)
        value = (weights @ weights / len(weights) + ridge * theta @ theta) / 2 - b - difference @ theta
        slope = weights @ features / len(weights) + ridge * theta - difference
        return value, np.append(weights.mean() - 1, slope @ scale)

    point = minimize(value_and_gradient, np.append(1.0, difference @ scale), jac=True, method="L-BFGS-B", tol=1e-6).x
    return point[0], scale @ point[1:]
