"""Each estimator's fit against an independent solution of the problem that it states."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.metrics.pairwise import rbf_kernel

from edrcore.methods.weights import gaussian, kliep, kmm, lsif, nearest, ulsif
from edrcore.methods.weights.kernel import gaussian_kernel, mean_one

rng = np.random.default_rng(0)
TRAIN, TEST = rng.normal(size=(60, 2)), rng.normal(0.6, 0.7, (40, 2))
ON_TRAIN, ON_TEST = (rbf_kernel(rows, TEST[:6], gamma=0.5) for rows in (TRAIN, TEST))
H, h = ON_TRAIN.T @ ON_TRAIN / 60, ON_TEST.mean(axis=0)


def minimise_over_positives(objective, size, constraints=()):
    options = {"ftol": 1e-13, "maxiter": 1000}
    bounds = [(0, None)] * size
    return minimize(objective, np.ones(size), method="SLSQP", bounds=bounds, constraints=constraints, options=options).x


def test_the_kernel_is_scikit_learns():
    assert gaussian_kernel(TRAIN, TEST[:6], 1.0) == pytest.approx(ON_TRAIN)


def test_ulsif_minimises_its_penalised_squared_error():
    best = minimize(lambda a: np.mean((ON_TRAIN @ a) ** 2) / 2 - np.mean(ON_TEST @ a) + 0.05 * a @ a, np.zeros(6)).x
    assert ulsif.fit_ulsif(TRAIN, TEST, TEST[:6], 1.0, 0.1)(TRAIN) == pytest.approx(
        np.maximum(ON_TRAIN @ best, 0), abs=1e-3
    )


def test_ulsif_chooses_narrower_kernels_for_a_narrower_test():
    rng = np.random.default_rng(1)
    train, noise = rng.normal(size=(2, 600, 1))
    narrow, broad = (ulsif.choose_settings(train, sd * noise, sd * noise[:30], rng)[0] for sd in (0.1, 0.8))
    assert narrow < broad


def test_lsif_solves_its_quadratic_programme():
    gamma = lsif.GAMMA_SHARES[-1] * h.mean()
    best = minimise_over_positives(lambda a: a @ H @ a / 2 - h @ a + gamma * a.sum(), 6)
    assert ON_TRAIN @ lsif.lsif_alphas(ON_TRAIN, ON_TEST)[:, -1] == pytest.approx(ON_TRAIN @ best, abs=0.01)


def test_kliep_keeps_its_constraint_and_climbs_to_the_maximum():
    def likelihood(alpha):
        return np.log(ON_TEST @ alpha).mean(axis=0)

    constraint = {"type": "eq", "fun": lambda a: np.mean(ON_TRAIN @ a) - 1}
    best = minimise_over_positives(lambda a: -likelihood(a), 6, constraint)
    alphas = kliep.kliep_alphas(ON_TRAIN, ON_TEST)
    assert (ON_TRAIN @ alphas).mean(axis=0) == pytest.approx(1)
    assert (np.diff(likelihood(alphas)) > 0).all()
    assert likelihood(alphas)[-1] == pytest.approx(likelihood(best), abs=0.005)


def test_kmms_dual_gives_the_primal_weights():
    features, gap, ridge = ON_TRAIN - ON_TRAIN.mean(axis=0), h - ON_TRAIN.mean(axis=0), 0.005
    best = minimise_over_positives(
        lambda w: 1e3 * (np.sum((w @ ON_TRAIN / 60 - h) ** 2) + ridge * np.mean(w**2)),
        60,
        {"type": "eq", "fun": lambda w: w.mean() - 1},
    )
    b, theta = kmm.solve_dual(features, features.T @ features / 60, gap, ridge)
    assert (best < 1e-6).any()
    assert np.maximum(b + features @ theta, 0) == pytest.approx(best, abs=0.01)


def test_kmm_closes_the_gap_under_the_exact_kernel():
    rng = np.random.default_rng(1)
    train, test = rng.normal(size=(500, 4)), rng.normal(0.5, 1, (500, 4))
    kernel = rbf_kernel(np.vstack([train, test]), gamma=1 / 4)

    def mmd(weights):
        signed = np.append(weights, -np.ones(500)) / 500
        return np.sqrt(signed @ kernel @ signed)

    assert mmd(mean_one(kmm.kmm(train, test, rng))) < 0.2 * mmd(np.ones(500))


def test_the_unshrunk_gaussian_ratio_is_the_ratio_of_two_densities():
    ridge = 2 / 100 * np.eye(2)
    top, bottom = (multivariate_normal(rows.mean(axis=0), np.cov(rows.T) + ridge) for rows in (TEST, TRAIN))
    assert gaussian.fit_gaussians(TRAIN, TEST)(TRAIN)[:, -1] == pytest.approx(top.pdf(TRAIN) / bottom.pdf(TRAIN))


def test_nearest_counts_both_tables_in_one_ball():
    k = 15
    radius = np.sort(cdist(TRAIN, TRAIN))[:, [k]]
    expected = (cdist(TRAIN, TEST) <= radius).sum(axis=1) / (k + 1)
    assert nearest.fit_neighbours(TRAIN, TEST)(TRAIN)[:, 1] == pytest.approx(expected)
