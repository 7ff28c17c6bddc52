import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import LinearSVC

from edrcore import EDRClassifier, EDRRegressor, InputError, make_example

DATA = make_example(1, 100, n_nuisance=1)
SCALER = StandardScaler().fit(DATA.X.to_numpy())
Z, Z_TEST = SCALER.transform(DATA.X.to_numpy()), SCALER.transform(DATA.X_test.to_numpy())


def fitted(learner, y=DATA.y, estimator=EDRRegressor):
    return estimator(learner=learner, n_restarts=1).fit(DATA.X, y, DATA.X_test)


def test_a_clone_is_fitted_with_the_weights_on_the_target_in_its_own_units():
    learner, counts = PoissonRegressor(alpha=0.01), (20 * DATA.y.abs()).round()
    model = fitted(learner, counts)
    assert not hasattr(learner, "coef_")
    assert not hasattr(model, "coef_")
    assert model.ess_ < 80
    assert model.predict(DATA.X_test) == pytest.approx(learner.fit(Z, counts, model.weights_).predict(Z_TEST))
    assert model.unweighted_.predict(DATA.X_test) == pytest.approx(learner.fit(Z, counts).predict(Z_TEST))


def test_a_pipelines_last_step_gets_the_weights():
    pipeline = make_pipeline(PolynomialFeatures(), Ridge())
    model = fitted(pipeline)
    expected = pipeline.fit(Z, DATA.y, ridge__sample_weight=model.weights_).predict(Z_TEST)
    assert model.predict(DATA.X_test) == pytest.approx(expected)


def test_without_weights_rows_are_resampled_in_proportion_to_them():
    model = fitted(KNeighborsRegressor(100), DATA.X["X2"] + DATA.y)
    weighted_mean = np.average(DATA.X["X2"] + DATA.y, weights=model.weights_)
    assert model.predict(DATA.X_test[:1]) == pytest.approx(weighted_mean, abs=0.06)
    assert abs(model.unweighted_.predict(DATA.X_test[:1]) - weighted_mean) > 0.2
    assert "resampled" in model.notes_[-1].text


def test_the_seed_reaches_an_unseeded_estimator():
    first, second = (fitted(RandomForestRegressor(3)).predict(DATA.X_test) for _ in range(2))
    assert np.array_equal(first, second)


def test_classes_come_back_in_the_users_terms_with_or_without_probabilities():
    y = np.array(["low", "mid", "high"])[np.digitize(DATA.y, [0.4, 0.8])]
    model = fitted(LogisticRegression(), y, EDRClassifier)
    expected = LogisticRegression().fit(Z, y, model.weights_).predict_proba(Z_TEST)
    assert model.predict_proba(DATA.X_test) == pytest.approx(expected, abs=1e-6)
    assert set(fitted(LinearSVC(), y, EDRClassifier).predict_proba(DATA.X_test).ravel()) == {0, 1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learner": "forest"}, "learner is 'forest'"),
        ({"learner": Ridge}, "scikit-learn regressor"),
        ({"learner": LogisticRegression()}, "not a regressor"),
        ({"learner": "flexible", "refit": "all"}, "refit is 'all'.*linear learner only"),
        ({"learner": Ridge(), "loss": "huber"}, "loss is 'huber'.*linear learner only"),
    ],
)
def test_what_does_not_apply_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        EDRRegressor(**settings).fit(DATA.X, DATA.y, DATA.X_test)
