import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import huber
from sklearn.linear_model import LogisticRegression, Ridge

from edrcore import importance_weights, make_example
from edrcore.methods.losses import Huber, Logistic, Multinomial, Squared
from edrcore.methods.solver import linear
from edrcore.methods.solver.krylov import Krylov, fit_ridge
from edrcore.methods.solver.linear import fit_linear, scores_of
from edrcore.methods.solver.ridge import PENALTIES, Validation, _path
from edrcore.model.encoding import encode

WEIGHTS = np.random.default_rng(1).gamma(2, size=80)


def test_squared_loss_is_weighted_ridge(make_sample):
    s = make_sample(Squared())
    coef = fit_linear(s.train, s.y, WEIGHTS, s.loss, 0.1)
    ridge = Ridge(0.1 * WEIGHTS.sum()).fit(s.train, s.y[:, 0], sample_weight=WEIGHTS)
    assert_allclose(coef[:, 0], [*ridge.coef_, ridge.intercept_], atol=1e-7)


@pytest.mark.parametrize("loss", [Logistic(), Multinomial()])
def test_class_losses_are_logistic_regression(make_sample, loss):
    s = make_sample(loss)
    coef = fit_linear(s.train, s.y, WEIGHTS, loss, 0.02)
    labels = s.y.argmax(axis=1) if s.y.shape[1] > 1 else s.y[:, 0]
    peer = LogisticRegression(C=1 / (0.04 * WEIGHTS.sum()), tol=1e-10).fit(s.train, labels, sample_weight=WEIGHTS)
    assert_allclose(loss.mean(scores_of(s.test, coef))[:, -1], peer.predict_proba(s.test)[:, -1], atol=1e-6)


def test_huber_loss_matches_a_general_minimiser(make_sample):
    s = make_sample(Huber())

    def value(b):
        residuals = s.train @ b[:-1] + b[-1] - s.y[:, 0]
        return np.average(2 * huber(1, residuals), weights=WEIGHTS) + 0.01 * b[:-1] @ b[:-1]

    assert_allclose(fit_linear(s.train, s.y, WEIGHTS, s.loss, 0.01)[:, 0], minimize(value, np.zeros(6)).x, atol=1e-4)


def test_weight_two_repeats_a_row_and_weight_zero_removes_it(sample):
    counts = np.random.default_rng(0).integers(3, size=80)
    repeated = sample.take(np.repeat(np.arange(80), counts))
    assert_allclose(
        fit_linear(sample.train, sample.y, counts.astype(float), sample.loss, 0.01),
        fit_linear(repeated.train, repeated.y, np.ones(counts.sum()), sample.loss, 0.01),
        atol=1e-6,
    )


def test_the_method_for_wide_tables_finds_the_same_fit(sample, monkeypatch):
    newton = fit_linear(sample.train, sample.y, WEIGHTS, sample.loss, 0.01)
    monkeypatch.setattr(linear, "MAX_NEWTON_SIZE", 0)
    assert_allclose(fit_linear(sample.train, sample.y, WEIGHTS, sample.loss, 0.01), newton, atol=1e-3)


def test_the_penalty_path_equals_separate_fits(sample):
    prior = np.random.default_rng(0).normal(0, 0.3, (6, sample.y.shape[1]))
    path = _path(sample.train, sample.y, WEIGHTS, sample.loss, prior)
    for penalty, coef in zip(PENALTIES[:8], path, strict=False):
        alone = fit_linear(sample.train, sample.y, WEIGHTS, sample.loss, penalty, prior=prior)
        assert_allclose(coef[:-1], alone[:-1], atol=2e-3)


@pytest.mark.parametrize("loss", [Squared(), Huber(), Logistic()])
def test_a_wide_path_equals_separate_fits_before_and_after_it_runs_out_of_directions(make_sample, loss):
    s = make_sample(loss, n=200, n_features=160)
    weights, prior = np.random.default_rng(1).gamma(2, size=200), np.random.default_rng(0).normal(0, 0.03, (161, 1))
    krylov = Krylov(s.train, s.y, weights, loss, prior)
    assert krylov.fit(PENALTIES[3], 1e-3) is not None
    assert krylov.fit(PENALTIES[-1], 1e-3) is None
    for penalty, coef in zip(PENALTIES[:10], _path(s.train, s.y, weights, loss, prior), strict=False):
        alone = fit_linear(s.train, s.y, weights, loss, penalty, prior=prior)
        assert np.linalg.norm(coef - alone) < 0.03 * np.linalg.norm(alone)


@pytest.mark.parametrize("penalty", [1, 1e-5])
def test_a_wide_fit_is_weighted_ridge(make_sample, penalty):
    s = make_sample(Squared(), n_features=200)
    coef = fit_ridge(s.train, s.y, WEIGHTS, s.loss, penalty, np.zeros((201, 1)))
    ridge = Ridge(penalty * WEIGHTS.sum()).fit(s.train, s.y[:, 0], sample_weight=WEIGHTS)
    assert_allclose(coef[:, 0], [*ridge.coef_, ridge.intercept_], atol=1e-3)


def test_held_out_scores_do_not_depend_on_their_own_rows(make_sample):
    s = make_sample(Squared(), n=60, n_features=50)
    s.y[:] = np.random.default_rng(5).normal(size=s.y.shape)
    fitted = Validation(s, np.random.default_rng(0)).fit(np.ones(60))
    assert np.mean((fitted.held_out_scores - s.y) ** 2) > 0.9 * s.y.var()


def test_a_group_stays_in_one_fold(make_sample):
    s = make_sample(Squared())
    groups = np.arange(80) // 4
    folds = type(s)(s.train, s.y, s.test, s.loss, groups).folds(5, np.random.default_rng(0))
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(set(groups[held]).isdisjoint(groups[~held]) for held in folds)


def test_validation_on_few_effective_rows_does_not_fit_noise():
    """Example 1 with weights on all features, where the paper's IW scores 0.26, as the unweighted model does."""
    errors = []
    for seed in range(10):
        problem = make_example(1, 200, random_state=seed)
        tables = encode(problem)
        weights = importance_weights(problem.X, problem.X_test)
        coef = Validation(tables.sample, np.random.default_rng(seed)).fit(weights).coef
        errors.append(np.abs(tables.target.labels(scores_of(tables.sample.test, coef)) - problem.y_test).mean())
    assert np.mean(errors) < 0.28
