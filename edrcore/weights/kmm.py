"""Kernel mean matching (Huang et al. 2007): weights under which the tables' kernel means agree.

Minimise |mean(w φ) - mean_test(φ)|² + γ mean(w²) over w ≥ 0 with mean 1, where the ridge γ takes the place of the usual
cap on w. With φ a few hundred Nyström features of the Gaussian kernel, the dual has that many unknowns, not one for
each row, and the weights are max(b + φ(x)'θ, 0) on any row.
"""

import numpy as np
from scipy.optimize import minimize

from edrcore.arrays import Floats
from edrcore.weights.kernel import gaussian_kernel, spread
from edrcore.weights.validation import Ratios, shuffled_sample, validated_ratio

SIGMA = np.sqrt(0.5)  # in units of the data's spread: scikit-learn's "scale" width
RIDGES = (4.0, 0.5, 0.06)  # γ times the number of training rows
GOOD_BALANCE = 0.75  # the gap that may remain, as a share of the gap between two samples of one population


def kmm(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    samples = shuffled_sample(train, rng), shuffled_sample(test, rng)
    sigma = SIGMA * spread(*samples)
    centres = np.vstack([rows[: int(2 * np.sqrt(len(samples[0])))] for rows in samples])
    values, vectors = np.linalg.eigh(gaussian_kernel(centres, centres, sigma))
    kept = values > 1e-8 * values[-1]
    whiten = vectors[:, kept] / np.sqrt(values[kept])
    return validated_ratio(fit_kmm, train, test, rng, [lambda rows: gaussian_kernel(rows, centres, sigma) @ whiten])


def fit_kmm(train: Floats, test: Floats) -> Ratios:
    """Take the largest ridge, and so the flattest weights, that leaves a gap below the sampling noise."""
    mean = train.mean(axis=0)
    features, gap = train - mean, test.mean(axis=0) - mean
    covariance = features.T @ features / len(train)
    noise = np.sqrt(covariance.trace() * (1 / len(train) + 1 / len(test)))
    for ridge in np.divide(RIDGES, len(train)):
        b, theta = solve_dual(features, covariance, gap, ridge)
        if ridge * np.linalg.norm(theta) <= GOOD_BALANCE * noise:  # at the optimum, the remaining gap is γθ
            break
    return lambda rows: np.maximum(b - mean @ theta + rows @ theta, 0)[:, None]


def solve_dual(features: Floats, covariance: Floats, gap: Floats, ridge: float) -> tuple[float, Floats]:
    """(b, θ) that minimises ½ mean(max(b + φ'θ, 0)²) + ½ γ|θ|² - b - gap'θ, for centred features φ."""
    # In the coordinates u, where θ = scale @ u, the Hessian is the identity as long as no weight is zero.
    scale = np.linalg.inv(np.linalg.cholesky(covariance + ridge * np.eye(len(gap)))).T

    def value_and_gradient(point: Floats) -> tuple[float, Floats]:
        b, theta = point[0], scale @ point[1:]
        weights = np.maximum(b + features @ theta, 0)
        value = (weights @ weights / len(weights) + ridge * theta @ theta) / 2 - b - gap @ theta
        slope = weights @ features / len(weights) + ridge * theta - gap
        return value, np.append(weights.mean() - 1, slope @ scale)

    point = minimize(value_and_gradient, np.append(1.0, gap @ scale), jac=True, method="L-BFGS-B", tol=1e-6).x
    return point[0], scale @ point[1:]
