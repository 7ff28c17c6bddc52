import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from edrcore import EDRClassifier, EDRRegressor, make_example


def cosine(a, b):
    return abs(a @ b) / np.linalg.norm(a) / np.linalg.norm(b)


def many_weak_columns(seed, n_rows=600):
    """The strongest column is a flag that does not move, and whose flat weights would cost nothing."""
    rng, slopes = np.random.default_rng(seed), np.r_[1.0, np.full(14, 0.35)]
    X, X_test = rng.normal(size=(n_rows, 15)), rng.normal(0.3, size=(n_rows, 15))
    X[:, 0], X_test[:, 0] = rng.choice([-1, 1], (2, n_rows))
    y, y_test = (rows @ slopes + rng.logistic(size=n_rows) for rows in (X, X_test))
    return X, y, X_test, y_test, slopes


@pytest.mark.parametrize("seed", range(3))
def test_a_column_that_did_not_move_does_not_win_by_its_flat_weights(seed):
    X, y, X_test, y_test, slopes = many_weak_columns(seed)
    model = EDRClassifier(refit="projected", lam=0.5).fit(X, y > 0, X_test)
    assert cosine(model.components_[0], slopes) > 0.9
    ours, plain = (
        log_loss(y_test > 0, each.predict_proba(X_test)) for each in (model, LogisticRegression().fit(X, y > 0))
    )
    assert ours < 1.05 * plain
    moved = (X_test @ slopes).mean() - (X @ slopes).mean()
    assert np.average(X @ slopes, weights=model.weights_) - (X @ slopes).mean() == pytest.approx(moved, rel=0.4)


def test_a_direction_fitted_to_noise_is_not_trusted_for_fitting_its_own_rows():
    rng = np.random.default_rng(0)
    X, X_test = rng.normal(size=(80, 50)), rng.normal(0.1, size=(300, 50))
    assert EDRRegressor(refit="projected").fit(X, rng.normal(size=80), X_test).predict(X_test).std() < 0.25


@pytest.mark.parametrize(("k", "n_classes"), [(1, 2), (3, 2), (1, 4), (3, 4), (5, 4)])
def test_the_papers_model_lies_in_its_projection_for_any_number_of_classes(k, n_classes):
    X, y, X_test, *_ = many_weak_columns(0, 200)
    model = EDRClassifier(k, refit="projected", n_restarts=1)
    model.fit(X, np.searchsorted(np.quantile(y, np.arange(1, n_classes) / n_classes), y), X_test)
    basis, slopes = model.components_, model.coef_ * X.std(axis=0)
    assert not model.model_.search_won
    assert_allclose(basis @ basis.T, np.eye(k), atol=1e-8)
    assert_allclose(slopes @ basis.T @ basis, slopes, atol=1e-8)


def test_the_search_wins_where_the_unweighted_direction_is_useless_and_the_papers_recipe_never_gives_way():
    example, (X, y, X_test, *_) = make_example(1), many_weak_columns(0, 200)
    assert EDRRegressor().fit(example.X, example.y, example.X_test).model_.search_won
    assert EDRRegressor(starts="random", n_restarts=1).fit(X, y, X_test).model_.search_won


@pytest.mark.parametrize("seed", range(4))
def test_copies_of_a_row_are_no_evidence_for_the_search(seed):
    X, y, X_test, *_ = many_weak_columns(seed, 50)
    model = EDRRegressor(refit="projected").fit(X.repeat(8, axis=0), y.repeat(8), X_test)
    assert not model.model_.search_won
