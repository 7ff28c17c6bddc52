"""Each row's own answer: its support, its interval, and the warning about another population."""

import warnings

import numpy as np
import pandas as pd
import pytest

from edrcore import EDRRegressor, InputError, NewPopulationWarning
from edrcore.assess.intervals import conformal_factor


def table(rng, n_rows, centre=0.0):
    return pd.DataFrame(
        {
            "dose": rng.normal(centre, 1, n_rows),
            "idle": rng.normal(size=n_rows),
            "fixed": np.full(n_rows, 0.1),
            "ward": rng.choice(["a", "b"], n_rows),
            "desk": rng.choice(["p", "q"], n_rows),
        }
    )


def target(rng, X):
    """The noise grows with the dose."""
    return 2 * X["dose"] + 2 * (X["ward"] == "a") + rng.normal(size=len(X)) * (0.2 + 0.6 * (X["dose"] > 0))


@pytest.fixture(scope="module")
def case():
    rng = np.random.default_rng(0)
    X, X_test = table(rng, 600), table(rng, 1500, centre=0.8)
    return EDRRegressor(n_restarts=1).fit(X, target(rng, X), X_test), X, X_test, target(rng, X_test)


@pytest.mark.parametrize(
    ("column", "value", "supported"),
    [
        ("dose", 1.0, True),
        ("dose", 5.0, False),
        ("idle", 8.0, True),
        ("idle", 1e5, False),
        ("fixed", float(np.float32(0.1)), True),
        ("fixed", 0.11, False),
        ("ward", "new", False),
        ("desk", "new", True),
    ],
)
def test_a_value_is_unsupported_only_where_it_matters_and_its_column_is_named(case, column, value, supported):
    model, X, _, _ = case
    row = X[:1].assign(**{column: value})
    assert model.in_support(row).tolist() == model.unweighted_.in_support(row).tolist() == [supported]
    assert supported or X.columns[model.model_.check_support(row, model.model_.encode(row)).column[0]] == column


def test_small_excesses_in_many_columns_add_up():
    rng = np.random.default_rng(0)
    X = rng.random((300, 10))
    model = EDRRegressor(n_restarts=1).fit(X, (X**2).sum(axis=1), X[:50])
    assert model.in_support(X).all()
    assert not model.in_support(1.2 + X).any()


def test_a_pooled_category_that_behaves_unlike_its_pool_is_unsupported():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=400), "shop": [*"uuvvwwzz", *rng.choice(["a", "b"], 392)]})
    y = X["x"] + 2.5 * (X["shop"] == "u") + rng.normal(0, 0.3, 400)
    assert EDRRegressor(n_restarts=1).fit(X, y, X[:50]).in_support(X.iloc[[0, 20]]).tolist() == [False, True]


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_hold_their_share_of_the_shifted_rows_and_follow_the_noise(case, level):
    model, _, X_test, y_test = case
    for each in (model, model.unweighted_):
        low, high = each.predict_interval(X_test, level, same_rule=True).T
        assert ((low <= y_test) & (y_test <= high)).mean() == pytest.approx(level, abs=0.05)
        assert np.median((high - low)[X_test["dose"] > 0.5]) > 1.7 * np.median((high - low)[X_test["dose"] < -0.5])


def test_an_unsupported_row_gets_a_wider_interval_and_a_bad_level_is_refused(case):
    model, X, _, _ = case
    near, far = np.diff(model.predict_interval(X[:2].assign(dose=[2, 9])))[:, 0]
    assert far > 3 * near
    with pytest.raises(InputError, match="level is 90"):
        model.predict_interval(X, 90)


def test_the_factor_is_the_conformal_order_statistic_and_weights_count_as_repeats():
    scores = np.arange(1.0, 20)
    assert conformal_factor(scores, np.ones(19), 0.9) == 18  # the ceiling of 0.9 (n + 1)
    assert conformal_factor(scores, 1.0 * (scores < 10), 0.8) == 8
    assert 19 < conformal_factor(scores, np.ones(19), 0.999) < np.inf


def test_predict_warns_of_another_population_only(case):
    model, X, X_test, _ = case
    rng = np.random.default_rng(1)
    other = table(rng, 200, centre=-1)
    with pytest.warns(NewPopulationWarning, match='"dose".*Refit'):
        model.predict(other)
    with warnings.catch_warnings(action="error"):
        for rows in (X, X[X["dose"] < 0], X_test, table(rng, 5000, centre=0.8), other[:20]):
            model.predict(rows)
        model.unweighted_.predict(other)


def test_copies_neither_shrink_the_intervals_nor_put_ordinary_rows_out_of_support():
    rng = np.random.default_rng(0)
    X, X_test = rng.normal(size=(70, 20)), rng.normal(size=(600, 20))
    y, y_test = (rows[:, 0] + rng.normal(size=len(rows)) for rows in (X, X_test))
    model = EDRRegressor(n_restarts=1).fit(X.repeat(5, axis=0), y.repeat(5), X_test)
    low, high = model.predict_interval(X_test).T
    assert ((low <= y_test) & (y_test <= high)).mean() > 0.83
    assert model.in_support(X_test).mean() > 0.95


def test_intervals_follow_the_shape_of_the_misses_where_the_test_rows_are():
    """The mean miss is 1 everywhere, but on the test rows' side one row in five misses by 5."""
    rng = np.random.default_rng(0)
    X, X_test = rng.uniform(-3, 1, (1000, 1)), rng.uniform(0.1, 1, (500, 1))
    y, y_test = (
        rng.choice([-1, 1], len(rows)) * np.where(rows[:, 0] < 0, 1, 5 * (rng.random(len(rows)) < 0.2))
        for rows in (X, X_test)
    )
    low, high = EDRRegressor().fit(X, y, X_test).predict_interval(X_test).T
    assert ((low <= y_test) & (y_test <= high)).mean() > 0.87
