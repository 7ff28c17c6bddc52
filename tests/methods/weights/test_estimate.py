import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from edrcore.errors import InputError
from edrcore.methods.weights import validation
from edrcore.methods.weights.estimate import METHODS, importance_weights, weights_from_encoded
from edrcore.methods.weights.kernel import effective_sample_size

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("method", METHODS)


def shifted(n_train, n_test, mean=0.7, sd=0.8, width=2, seed=0):
    """Standard normal rows whose first column is N(mean, sd²) in the test, and the exact mean-1 ratio."""
    rng = np.random.default_rng(seed)
    train, test = rng.normal(size=(n_train, width)), rng.normal(size=(n_test, width))
    test[:, 0] = mean + sd * test[:, 0]
    ratio = norm.pdf(train[:, 0], mean, sd) / norm.pdf(train[:, 0])
    return train, test, ratio / ratio.mean()


def unexplained(weights, ratio):
    """Squared error, as a share of that of flat weights."""
    return np.mean((weights - ratio) ** 2) / ratio.var()


def assert_valid(weights, n_rows):
    assert weights.shape == (n_rows,)
    assert (weights >= 0).all()
    assert weights.mean() == pytest.approx(1)


@every_method
@pytest.mark.parametrize(("n_train", "n_test", "limit"), [(1000, 1000, 0.15), (1200, 300, 0.3), (300, 1200, 0.3)])
def test_recovers_an_analytic_ratio(method, n_train, n_test, limit):
    draws = [shifted(n_train, n_test, seed=seed) for seed in range(3)]
    assert np.mean([unexplained(importance_weights(a, b, method), ratio) for a, b, ratio in draws]) < limit


@every_method
def test_sees_a_change_of_spread_alone(method):
    train, test, ratio = shifted(600, 600, mean=0, sd=0.4)
    assert unexplained(importance_weights(train, test, method), ratio) < 0.2


@every_method
@pytest.mark.parametrize(("n_train", "n_test", "width"), [(100, 100, 1), (200, 200, 12), (500, 80, 3)])
def test_is_near_flat_without_a_shift(method, n_train, n_test, width):
    draws = [shifted(n_train, n_test, 0, 1, width, seed) for seed in range(4)]
    assert np.mean([effective_sample_size(importance_weights(a, b, method)) for a, b, _ in draws]) > 0.9 * n_train


@every_method
def test_recovers_the_ratio_of_category_shares(method):
    train = pd.DataFrame({"ward": np.repeat(["a", "b", "c"], [300, 200, 100])})
    test = pd.DataFrame({"ward": np.repeat(["a", "b", "c"], [100, 200, 300])})
    ratio = train["ward"].map({"a": 1 / 3, "b": 1, "c": 3}).to_numpy(float)
    assert unexplained(importance_weights(train, test, method), ratio) < 0.1


@every_method
def test_units_do_not_matter(method):
    train, test, _ = shifted(150, 150, mean=1, width=3)
    train[:, 1:], test[:, 1:] = train[:, 1:].round(), test[:, 1:].round()  # ties must not turn on rounding errors
    weights = importance_weights(train, test, method)
    scale, offset = np.array([1e-6, -3.0, 1e7]), np.array([0, 1e4, -5])
    assert weights.std() > 0.3
    assert importance_weights(train * scale + offset, test * scale + offset, method) == pytest.approx(weights, abs=1e-3)


@every_method
def test_a_column_that_is_constant_in_training_changes_nothing(method):
    train, test, _ = shifted(100, 100, mean=1)
    with_year = np.column_stack([train, np.full(100, 2020)]), np.column_stack([test, 2021 + np.arange(100) % 3])
    assert importance_weights(*with_year, method) == pytest.approx(importance_weights(train, test, method), abs=1e-6)


@every_method
def test_a_subgroup_gets_most_of_the_weight(method):
    train, test, _ = shifted(300, 100, 0, 1)
    member = np.arange(300) < 75
    weights = importance_weights(np.column_stack([train, member]), np.column_stack([test, np.ones(100)]), method)
    assert weights[member].sum() > 0.85 * weights.sum()


@every_method
def test_repeated_and_collinear_columns_keep_the_ratio(method):
    draws = [shifted(600, 600, seed=seed) for seed in range(3)]
    mix = np.array([[1, 1, 0, 2, 0], [0, 0, 1, -1, 0]])
    assert np.mean([unexplained(importance_weights(a @ mix, b @ mix, method), ratio) for a, b, ratio in draws]) < 0.25


def awkward_tables():
    rng = np.random.default_rng(0)
    outlier = rng.normal(size=(60, 2))
    outlier[0] = 1e9
    return {
        "three rows": (rng.normal(size=(3, 2)), rng.normal(3, 1, (3, 2))),
        "ten rows": shifted(10, 10, mean=2)[:2],
        "wide": (rng.normal(size=(20, 300)), rng.normal(0.5, 1, (25, 300))),
        "no overlap": (rng.normal(size=(60, 2)), rng.normal(1e3, 1, (60, 2))),
        "one test row repeated": (rng.normal(size=(60, 2)), np.zeros((60, 2))),
        "all constant": (np.ones((20, 2)), np.zeros((20, 2))),
        "training outlier": (outlier, rng.normal(1, 1, (60, 2))),
        "test outlier": (rng.normal(1, 1, (60, 2)), outlier),
    }


@every_method
@pytest.mark.parametrize("name", awkward_tables())
def test_awkward_tables_give_valid_weights(method, name):
    train, test = awkward_tables()[name]
    assert_valid(importance_weights(train, test, method), len(train))


@pytest.mark.parametrize("method", [method for method in METHODS if method != "kmm"])  # KMM puts balance first
def test_one_row_does_not_take_all_the_weight_when_overlap_is_poor(method):
    rng = np.random.default_rng(0)
    weights = importance_weights(rng.normal(size=(200, 10)), rng.normal(1.3, 1, (200, 10)), method)
    assert 5 < effective_sample_size(weights) < 150


@every_method
def test_rows_beyond_the_fitted_sample_get_their_ratio(method, monkeypatch):
    monkeypatch.setattr(validation, "MAX_CELLS", 1600)
    train, test, ratio = shifted(5000, 5000)
    assert unexplained(importance_weights(train, test, method), ratio) < 0.25


@every_method
def test_the_seed_fixes_the_result_and_the_inputs_are_left_alone(method):
    train, test, _ = shifted(120, 120, mean=1)
    train.flags.writeable = test.flags.writeable = False
    first, second = (weights_from_encoded(train, test, method, np.random.default_rng(5)) for _ in range(2))
    assert_valid(first, 120)
    assert (first == second).all()


def test_columns_are_matched_by_name_and_may_have_gaps():
    train, test = (pd.DataFrame(rows, columns=["a", "b"]) for rows in shifted(100, 100, mean=1)[:2])
    train.loc[3, "b"] = np.nan
    assert importance_weights(train, test[["b", "a"]]) == pytest.approx(importance_weights(train, test))


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(InputError, match=r"'magic'.*ulsif.*classifier"):
        importance_weights(*shifted(20, 20)[:2], method="magic")


@pytest.mark.parametrize("sizes", [(2, 20), (20, 1)])
def test_too_few_rows_are_refused(sizes):
    with pytest.raises(InputError, match="at least 3"):
        importance_weights(*shifted(*sizes)[:2])


@every_method
def test_units_whose_squares_underflow(method):
    train, test, _ = shifted(100, 100)
    weights = importance_weights(train * 1e-170, test * 1e-170, method)
    np.testing.assert_allclose(weights, importance_weights(train, test, method), atol=0.01)


def test_a_test_value_that_overflowed_is_refused():
    train, test, _ = shifted(20, 20)
    test[0, 0] = np.inf
    with pytest.raises(InputError, match="too large"):
        weights_from_encoded(train, test, "lsif", np.random.default_rng(0))
