import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import ortho_group
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from edrcore import EDRClassifier, EDRRegressor, InputError, NoShiftWarning, make_example
from edrcore.methods.solver.search import LAM_GRID

EXAMPLE = make_example(1, 200)


def error(model, problem):
    model.fit(problem.X, problem.y, X_test=problem.X_test)
    return np.abs(model.predict(problem.X_test) - problem.y_test).mean()


def linear_data(noise, n=200):
    rng = np.random.default_rng(0)
    units, slopes = np.array([1, 100, 0.01, 5]), np.array([2, -0.03, 150, 0])
    X, X_test = rng.normal(size=(n, 4)) * units + 7, rng.normal(0.7, 1, (n, 4)) * units + 7
    return X, X @ slopes + 3 + noise * rng.normal(size=n), X_test, slopes


@pytest.mark.filterwarnings("ignore::edrcore.NoShiftWarning")
@parametrize_with_checks(
    [EDRRegressor(n_restarts=1), EDRClassifier(n_restarts=1)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "it shuffles the rows, whose order decides the "
        "validation folds"
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_example_one_is_solved_by_its_second_feature():
    errors, wrong_side = [], []
    for seed in range(8):
        problem, model = make_example(1, 200, random_state=seed), EDRRegressor(refit="projected")
        errors.append([error(model, problem), error(EDRRegressor(), problem)])
        wrong_side.append(model.weights_[problem.X["X2"] < -0.2].mean())
        assert model.components_[0, 1] > 0.95
        assert model.weights_.mean() == pytest.approx(1)
        assert model.ess_ == pytest.approx(200 / np.mean(model.weights_**2))
    assert (np.mean(errors, axis=0) < [0.12, 0.125]).all()  # X2 alone allows 0.092, and the mean scores 0.26
    assert np.mean(wrong_side) < 0.1


def test_rotated_features_are_solved_too():
    errors = []
    for seed in range(3):
        problem, turn = make_example(1, 200, random_state=seed), ortho_group.rvs(12, random_state=seed)
        rotated = type(problem)(problem.X @ turn, problem.y, problem.X_test @ turn, "regression", problem.y_test)
        errors.append(error(EDRRegressor(refit="projected"), rotated))
    assert np.median(errors) < 0.15


@pytest.mark.parametrize("form", ["auto", "all", "projected"])
def test_coefficients_are_in_the_users_units(form):
    X, y, X_test, slopes = linear_data(noise=0.01)
    model = EDRRegressor(refit=form).fit(X, y, X_test=X_test)
    assert_allclose(model.predict(X_test), X_test @ model.coef_ + model.intercept_)
    assert_allclose(model.coef_, slopes, rtol=0.1 if form == "projected" else 0.01, atol=0.02)


def test_the_default_does_no_harm_when_a_line_is_right():
    X, y, X_test, slopes = linear_data(noise=1)
    X, X_test, slopes = X / X.std(axis=0), X_test / X.std(axis=0), slopes * X.std(axis=0)
    ours, ridge = EDRRegressor().fit(X, y, X_test=X_test), RidgeCV().fit(X, y)
    risk = [1 + np.mean((model.predict(X_test) - X_test @ slopes - 3) ** 2) for model in (ours, ridge)]
    assert risk[0] < 1.05 * risk[1]


def test_huber_loss_resists_outliers():
    X, y, X_test, slopes = linear_data(noise=0.3)
    y[:8] += 300
    misses = [
        np.abs(EDRRegressor(loss=loss).fit(X, y, X_test=X_test).predict(X_test) - X_test @ slopes - 3).mean()
        for loss in ("huber", "squared")
    ]
    assert misses[0] < 0.25 * misses[1]


@pytest.mark.parametrize("names", [["barolo", "grignolino", "barbera"], [True, False, False], [7, -1, 7]])
def test_classes_may_have_any_labels(names):
    X, codes = load_wine(return_X_y=True)
    y = np.array(names)[codes]
    model = EDRClassifier(2, n_restarts=2).fit(X[::2], y[::2], X_test=X[1::2])
    assert list(model.classes_) == sorted(set(names))
    assert model.score(X[1::2], y[1::2]) > 0.9
    scores = X[1::2] @ model.coef_.T + model.intercept_
    scores = scores if len(model.classes_) > 2 else np.hstack([0 * scores, scores])
    assert_allclose(model.predict_proba(X[1::2]), softmax(scores, axis=1), atol=1e-9)


def test_frames_are_matched_by_name_and_may_have_categories_and_gaps():
    def frame(X):
        return X.assign(X3=X["X3"].where(X["X4"] < 0.8), side=np.where(X["X1"] > 0.5, "right", "left"))

    X, X_test = frame(EXAMPLE.X), frame(EXAMPLE.X_test)
    model, reordered = (EDRRegressor().fit(X, EXAMPLE.y, X_test=test) for test in (X_test, X_test.iloc[:, ::-1]))
    assert_array_equal(model.predict(X_test), reordered.predict(X_test.iloc[:, ::-1]))
    assert list(model.encoded_names_[-2:]) == ["side = left", "side = right"]


def test_a_clone_and_a_pickle_predict_the_same():
    model = EDRRegressor(2, n_restarts=2, random_state=5).fit(EXAMPLE.X, EXAMPLE.y, X_test=EXAMPLE.X_test)
    for copy in (clone(model).fit(EXAMPLE.X, EXAMPLE.y, X_test=EXAMPLE.X_test), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.predict(EXAMPLE.X_test), model.predict(EXAMPLE.X_test))


def test_a_pipeline_transforms_the_test_rows_through_metadata_routing():
    X, y, X_test = 100 * EXAMPLE.X + 50, EXAMPLE.y, 100 * EXAMPLE.X_test + 50
    with sklearn.config_context(enable_metadata_routing=True):
        steps = [("scale", StandardScaler()), ("edr", EDRRegressor().set_fit_request(X_test=True))]
        pipeline = Pipeline(steps, transform_input=["X_test"]).fit(X, y, X_test=X_test)
    assert_allclose(pipeline[-1].weights_, EDRRegressor().fit(X, y, X_test=X_test).weights_, atol=1e-6)


def test_without_test_rows_no_shift_is_assumed():
    with pytest.warns(NoShiftWarning, match="no shift"):
        model = EDRRegressor().fit(EXAMPLE.X, EXAMPLE.y)
    assert (model.weights_ == 1).all()


def test_validation_chooses_lambda():
    model = EDRRegressor(lam="cv", refit="projected")
    assert error(model, make_example(1, 100, n_nuisance=2)) < 0.13
    assert model.lam_ in LAM_GRID


def test_a_large_table_is_searched_on_a_sample_and_weighted_in_full():
    model = EDRRegressor()
    assert error(model, make_example(1, 5200)) < 0.12
    assert len(model.weights_) == 5200
    assert "sample" in model.notes_[0].text


@pytest.mark.parametrize("estimator", [EDRRegressor(), EDRRegressor(3, loss="huber"), EDRClassifier(2)])
def test_awkward_tables_still_fit(estimator):
    rng = np.random.default_rng(0)
    x = rng.normal(size=12)
    X, y = np.column_stack([x, x, np.ones(12), np.zeros(12)]), np.arange(12) == 0
    model = estimator.fit(X, y, X_test=X[:5] + 1e3)
    assert np.isfinite(model.coef_).all()
    assert model.weights_.mean() == pytest.approx(1)


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (EDRRegressor(13), EXAMPLE.y, "from 1 to 12"),
        (EDRRegressor(0), EXAMPLE.y, "whole number"),
        (EDRRegressor(lam=-1), EXAMPLE.y, "lam is -1"),
        (EDRRegressor(refit="best"), EXAMPLE.y, "auto, all, projected"),
        (EDRRegressor(), EXAMPLE.y[:50], "one target for each row"),
        (EDRRegressor(), EXAMPLE.y.where(EXAMPLE.y > 0.2), "missing"),
        (EDRRegressor(), pd.Series(["a", "b"] * 100), "Use classification"),
        (EDRClassifier(), np.ones(200), "one class only"),
        (EDRClassifier(), EXAMPLE.y, "use regression"),
    ],
)
def test_bad_input_names_the_cause(model, y, message):
    with pytest.raises(InputError, match=message):
        model.fit(EXAMPLE.X, y, X_test=EXAMPLE.X_test)


def test_the_library_loads_neither_streamlit_nor_plotly():
    code = "import sys, edrcore; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("estimator", "change", "message"),
    [
        (EDRClassifier(), {"y": [np.nan, "a", *["a", "b"] * 99]}, "missing"),
        (EDRRegressor(), {"y": EXAMPLE.y * 1e200}, "too large"),
        (EDRRegressor(), {"y": EXAMPLE.X}, "one column"),
        (EDRRegressor(), {"y": pd.Series(pd.to_timedelta(np.arange(200), "D"))}, "durations"),
        (EDRRegressor(), {"X_test": EXAMPLE.X_test.assign(X2=-3.4e38)}, '"X2" are too far'),
        (EDRRegressor(), {"X": np.full((200, 2), "a")}, "DataFrame"),
        (EDRRegressor(random_state="a"), {}, "seed"),
    ],
)
def test_unusable_values_are_input_errors(estimator, change, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(**{"X": EXAMPLE.X, "y": EXAMPLE.y, "X_test": EXAMPLE.X_test} | change)


@pytest.mark.parametrize("y", [pd.cut(EXAMPLE.y, 3), (EXAMPLE.y > 0.5) + 0.5, (EXAMPLE.y > 0.5).astype(object)])
def test_any_labels_that_can_be_fitted_can_be_scored(y):
    model = EDRClassifier(n_restarts=1, refit="all").fit(EXAMPLE.X, y, X_test=EXAMPLE.X_test)
    right = model.predict(EXAMPLE.X) == y.to_numpy()
    assert model.score(EXAMPLE.X, y) == right.mean()
    assert model.score(EXAMPLE.X, y, sample_weight=right) == 1
