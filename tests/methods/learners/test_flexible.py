import numpy as np
import pytest
from sklearn.datasets import load_iris, make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression

from edrcore import EDRClassifier, EDRRegressor


def flexible(X, y, X_test, estimator=EDRRegressor):
    return estimator(learner="flexible", n_restarts=1).fit(X, y, X_test)


def error(model, X, y):
    return np.abs(model.predict(X) - y).mean()


def test_inside_the_training_range_it_is_as_good_as_boosting_and_names_the_columns_it_uses():
    X, y = make_friedman1(900, noise=0.5, random_state=0)
    model, boosting = flexible(X[:500], y[:500], X[500:]), HistGradientBoostingRegressor().fit(X[:500], y[:500])
    assert error(model, X[500:], y[500:]) < error(boosting, X[500:], y[500:])
    assert set(model.importances_.nlargest(5).index) == {"x0", "x1", "x2", "x3", "x4"}
    assert model.importances_.sum() == pytest.approx(1)
    assert not hasattr(model, "coef_")


def test_outside_it_it_is_as_safe_as_a_line():
    rng = np.random.default_rng(0)
    X, X_test = rng.normal(size=(300, 4)), rng.normal([6, 0, 0, 0], size=(200, 4))
    y, y_test = (rows @ [2, 1, 0, 0] + rng.normal(size=len(rows)) for rows in (X, X_test))
    model, line = flexible(X, y, X_test), LinearRegression().fit(X, y)
    assert max(error(each, X_test, y_test) for each in (model, model.unweighted_)) < 1.3 * error(line, X_test, y_test)


def test_counts_stay_above_zero():
    rng = np.random.default_rng(0)
    X, X_test = rng.normal(size=(200, 2)), rng.normal([-1.5, 0], size=(100, 2))
    y = rng.poisson(np.exp(X[:, 0]))
    model, linear = flexible(X, y, X_test), EDRRegressor(n_restarts=1).fit(X, y, X_test)
    assert min(model.predict(X_test).min(), model.predict(X_test[:9] - 20).min()) == 0
    assert linear.predict(X_test).min() == 0


def test_the_unweighted_model_does_not_depend_on_the_test_rows():
    X, y = make_friedman1(160, random_state=0)
    first, second = (flexible(X[:100], y[:100], test) for test in (X[100:], X[100:] ** 2))
    assert np.array_equal(first.unweighted_.predict(X), second.unweighted_.predict(X))
    assert not np.allclose(first.predict(X[:20]), second.predict(X[:20]))


def test_many_classes_with_one_of_a_single_row():
    X, y = load_iris(return_X_y=True)
    y[0] = 7
    model = flexible(X[::2], y[::2], X[1::2], EDRClassifier)
    assert model.predict_proba(X[1::2]).sum(axis=1) == pytest.approx(1)
    assert model.score(X[1::2], y[1::2]) > 0.9


@pytest.mark.parametrize("estimator", [EDRRegressor, EDRClassifier])
def test_the_smallest_table_fits(estimator):
    X = np.random.default_rng(0).normal(size=(10, 1))
    assert len(flexible(X, np.arange(10) == 0, X[:5], estimator).predict(X)) == 10


def test_a_share_whose_spread_shrinks_towards_100_is_held_there_but_a_thin_tail_is_not():
    X = np.linspace(0, 1, 400)[:, None]
    shares = np.random.default_rng(0).binomial(200, 0.1 + 0.89 * X[:, 0]) / 2
    share, tail = (flexible(X, y, X + 0.3) for y in (shares, np.r_[60 * X[:-1, 0], 99]))
    assert share.predict(X + 0.3).max() == 100
    assert tail.predict(X[-1:] + 3) > 100


def test_a_new_combination_of_familiar_values_leans_on_the_line():
    rng = np.random.default_rng(0)
    X, X_test = rng.normal(size=(600, 4)), rng.normal([1.2, -1.2, 0, 0], [0.2, 0.2, 1, 1], size=(100, 4))
    X[:, 1] = X[:, 0] + 0.3 * X[:, 1]
    y, y_test = (6 * (rows[:, 0] - rows[:, 1]) + 0.7 * np.sign(rows[:, 2] * rows[:, 3]) for rows in (X, X_test))
    boosting = HistGradientBoostingRegressor().fit(X, y)
    assert error(flexible(X, y, X_test).unweighted_, X_test, y_test) < 0.5 * error(boosting, X_test, y_test)
