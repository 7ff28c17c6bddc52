import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from edrcore import EDRRegressor


def curved_shift(curve, seed, noise=0.05):
    """The curved column moves, and a straight one that matters as much does not."""
    rng = np.random.default_rng(seed)
    X, X_test = rng.normal(size=(300, 4)), rng.normal([0, 0, 1.1, 0], [1, 1, 0.35, 1], size=(150, 4))
    y, y_test = (curve(rows[:, 2]) + 0.6 * rows[:, 0] + rng.normal(0, noise, len(rows)) for rows in (X, X_test))
    return X, y, X_test, y_test


@pytest.mark.parametrize("curve", [np.abs, np.square, lambda x: np.sin(2 * x)])
def test_the_default_nears_a_line_fitted_to_the_test_labels(curve):
    for seed in range(3):
        X, y, X_test, y_test = curved_shift(curve, seed)
        model, best = EDRRegressor().fit(X, y, X_test), LinearRegression().fit(X_test, y_test)
        ours, theirs = (np.abs(each.predict(X_test) - y_test).mean() for each in (model, best))
        assert ours < 1.5 * theirs


def test_only_the_papers_model_keeps_a_projection_that_dodges_the_shift():
    X, y, X_test, _ = curved_shift(np.abs, 0)
    default, paper = (EDRRegressor(lam=1.0, refit=refit).fit(X, y, X_test) for refit in ("auto", "projected"))
    assert default.components_[0, 2] ** 2 > 0.9
    assert paper.components_[0, 2] ** 2 < 0.3


def test_with_every_direction_kept_the_seed_hardly_matters():
    X, y, X_test, _ = curved_shift(np.square, 1, noise=0.1)
    predictions = [EDRRegressor(4, random_state=seed).fit(X, y, X_test).predict(X_test) for seed in range(3)]
    assert np.ptp(predictions, axis=0).mean() < 0.03


@pytest.mark.parametrize("seed", range(3))
def test_a_slope_that_only_the_weights_bring_out_is_not_followed_to_distant_rows(seed):
    rng = np.random.default_rng(seed)
    X, X_test = rng.normal(size=(600, 2)), rng.normal([1.2, 4], 0.7, (300, 2))
    y, y_test = (3 * a + 2 * a * b * np.exp(-(b**2) / 2) for a, b in (X.T, X_test.T))
    model = EDRRegressor(n_restarts=1).fit(X, y + rng.normal(0, 1, 600), X_test)
    assert abs(np.mean(model.predict(X_test) - y_test)) < 1


def test_one_huge_target_is_not_imputed_to_its_neighbours():
    rng = np.random.default_rng(0)
    X, X_test = rng.normal(size=(300, 3)), rng.normal([0.8, 0, 0], 0.3, (300, 3))
    y = X[:, 1] + rng.normal(0, 0.3, 300)
    X[0], y[0] = [0.8, 0, 0], 100
    predicted = EDRRegressor(n_restarts=1).fit(X, y, X_test).predict(X_test)
    assert np.mean(predicted) < 1
