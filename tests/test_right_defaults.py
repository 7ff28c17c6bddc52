"""Tables on which a careless default would give a wrong answer in silence."""

import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.ensemble import StackingRegressor, VotingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from edrcore import (
    EDRClassifier,
    EDRRegressor,
    InputError,
    StuckColumnWarning,
    analyse,
    diagnose,
    importance_weights,
    make_example,
)

both_learners = pytest.mark.parametrize("learner", ["linear", "flexible"])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def normal(rng, n_rows, names="abc"):
    return pd.DataFrame(rng.normal(size=(n_rows, len(names))), columns=list(names))


def fitted(X, y, X_test, **settings):
    return EDRRegressor(n_restarts=1, **settings).fit(X, y, X_test)


@both_learners
def test_predictions_of_a_mostly_zero_amount_sum_to_its_total_unless_the_median_is_asked_for(rng, learner):
    X, X_test = normal(rng, 1500), normal(rng, 1500)
    y = (rng.random(1500) < 0.08 * np.exp(X["a"] / 2)) * rng.lognormal(6, 1, 1500)
    assert fitted(X, y, X_test, learner=learner).predict(X_test).mean() == pytest.approx(y.mean(), rel=0.1)
    assert fitted(X, y, X_test, learner=learner, loss="absolute").predict(X_test).mean() < 0.3 * y.mean()


@pytest.mark.parametrize(
    ("learner", "start", "slope", "crossed"),
    [("linear", 60, 36, 100), ("linear", 40, -37, 0), ("linear", 0.6, 0.36, 1), ("flexible", 60, 36, 100)],
)
def test_a_range_that_happens_to_stop_short_of_a_round_number_is_no_bound(rng, learner, start, slope, crossed):
    X, X_test = rng.uniform(0, 1, (400, 2)), rng.uniform([1.15, 0], [1.3, 1], (100, 2))
    y = start + slope * (X[:, 0] + rng.uniform(-0.04, 0.04, 400))
    assert (np.sign(slope) * (fitted(X, y, X_test, learner=learner).predict(X_test) - crossed) > 0).all()
    stated = fitted(X, y, X_test, learner=learner, bounds=(None, crossed) if slope > 0 else (crossed, None))
    assert (np.sign(slope) * (np.c_[stated.predict(X_test), stated.predict_interval(X_test)] - crossed) <= 0).all()


@pytest.mark.parametrize("kind", ["count", "price", "censored"])
def test_a_bound_that_the_data_show_is_kept(rng, kind):
    X, X_test = normal(rng, 600), normal(rng, 200).assign(a=lambda rows: rows["a"] - 2)
    y = {
        "count": rng.poisson(np.exp(2 + 0.6 * X["a"])),
        "price": np.exp(5 + 0.6 * X["a"] + rng.normal(0, 0.3, 600)),
        "censored": (X["a"] + 1 + rng.normal(size=600)).clip(0),
    }[kind]
    model = fitted(X, y, X_test)
    assert min(model.predict(X_test).min(), model.predict_interval(X_test).min()) == 0


@both_learners
def test_a_slope_that_three_rows_set_is_not_followed_far(rng, learner):
    X, X_test = normal(rng, 500).assign(fee=0.0), normal(rng, 100).assign(fee=0.0)
    X.loc[:2, "fee"], X_test.loc[7, "fee"] = [20, 35, 50], 30_000
    y = X["a"] + X["fee"] / 20 + rng.normal(size=500)
    model = fitted(X, y, X_test, learner=learner)
    assert abs(model.predict(X_test)[7]) < 3 * y.abs().max()
    assert not model.in_support(X_test)[7]


@pytest.mark.parametrize("value", [0.0, np.nan])
def test_a_stuck_or_empty_column_is_named_by_the_report_and_by_every_model(rng, value):
    train, test = normal(rng, 300), normal(rng, 100).assign(b=value)
    analysis = analyse(train.assign(y=3 * train["b"] + rng.normal(size=300)), test, "y", learner="linear", restarts=1)
    assert '"b"' in analysis.report.headline
    for model in analysis.with_labels(pd.Series(rng.normal(size=8))).models.values():
        with pytest.warns(StuckColumnWarning, match='"b"'):
            model.predict(test)


def test_chance_and_the_calendar_explain_a_constant_column(rng):
    X = normal(rng, 600).assign(flag=rng.random(600) < 0.01, month=np.arange(600) % 12 + 1)
    X_test = normal(rng, 100).assign(flag=False, month=3)
    with warnings.catch_warnings(action="error"):
        model = fitted(X, X["a"] + X["month"] / 6 + rng.normal(size=600), X_test)
        model.predict(X_test)
    assert not diagnose(model, X_test=X_test).warnings


def test_test_rows_that_copy_training_rows_score_nothing(rng):
    table = normal(rng, 400).assign(y=lambda rows: rows["a"] + rng.normal(size=400))
    analysis = analyse(table[:300], table[240:], "y", restarts=1)
    misses = (analysis.predictions["prediction"].to_numpy() - table["y"][240:]).abs()
    assert "60 labelled test rows copy" in analysis.report.warnings[0]
    assert analysis.scores.loc["absolute", analysis.report.use] == pytest.approx(misses[60:].mean())


def diseased(rng, n_rows):
    X = normal(rng, n_rows)
    risk = 1 / (1 + np.exp(1 - 2 * X["a"]))
    return X, np.where(rng.random(n_rows) < risk, "Disease", "Healthy"), risk


@pytest.mark.parametrize(
    "learner",
    [
        LogisticRegression(class_weight={"Disease": 10, "Healthy": 1}),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.1, pos_label="Disease"),
    ],
)
def test_the_users_classifier_sees_their_classes_and_decides(rng, learner):
    (X, y, _), (X_test, _, _) = diseased(rng, 500), diseased(rng, 300)
    ours = EDRClassifier(learner=learner, n_restarts=1).fit(X, y, X_test).unweighted_.predict(X_test)
    assert (ours == sklearn.clone(learner).fit(X, y).predict(X_test)).mean() > 0.98
    assert (ours == "Disease").mean() > 0.55


def test_the_training_labels_show_whose_probability_a_column_is(rng):
    train, test = (X.assign(y=y, risk=risk) for X, y, risk in (diseased(rng, 400), diseased(rng, 400)))
    options = {"own_predictions": "risk", "learner": "linear", "restarts": 1}
    real = ((test["risk"] > 0.5) != (test["y"] == "Disease")).mean()
    assert analyse(train, test, "y", **options).scores.loc["zero_one", "own"] == pytest.approx(real)
    assert analyse(train, test, "y", own_class="Healthy", **options).scores.loc["zero_one", "own"] == pytest.approx(
        1 - real
    )


@pytest.mark.parametrize(
    "learner",
    [
        GridSearchCV(Ridge(), {"alpha": [1e-6]}),
        VotingRegressor([("ridge", Ridge(1e-6))]),
        VotingRegressor([("steps", make_pipeline(StandardScaler(), Ridge(1e-6)))]),
        StackingRegressor([("ridge", Ridge(1e-6))], Ridge(1e-6)),
    ],
)
def test_a_composite_learner_gets_the_weights(learner):
    data = make_example(1, 300, n_nuisance=1)
    model = fitted(data.X, data.y, data.X_test, learner=learner)
    weighted = Ridge(1e-6).fit(data.X, data.y, model.weights_).predict(data.X_test)
    assert model.predict(data.X_test) == pytest.approx(
        weighted, abs=0.03 if isinstance(learner, StackingRegressor) else 1e-4
    )
    assert not any("no weights" in note.text for note in model.notes_)


def test_a_pipeline_that_would_compare_scaled_rows_with_raw_ones_is_refused(rng):
    X, X_test = 50 + 10 * normal(rng, 200), 55 + 10 * normal(rng, 100)
    steps = [("scale", StandardScaler()), ("edr", EDRRegressor(n_restarts=1))]
    with pytest.raises(InputError, match=r"Pipeline.*transform_input"):
        Pipeline(steps).fit(X, X["a"], edr__X_test=X_test)
    with sklearn.config_context(enable_metadata_routing=True):
        steps[1][1].set_fit_request(X_test=True)
        cured = Pipeline(steps, transform_input=["X_test"]).fit(X, X["a"], X_test=X_test)
    assert cured.predict(X_test) == pytest.approx(X_test["a"], abs=0.5)


@pytest.mark.parametrize("table", [0, 1])
def test_one_wild_cell_does_not_hide_a_shift_from_the_weights(rng, table):
    tables = rng.normal(size=(500, 2)), rng.normal([1, 0], size=(500, 2))
    tables[table][3, 0] = 99999
    weights, usual = importance_weights(*tables), np.arange(500) != 3
    assert np.average(tables[0][usual, 0], weights=weights[usual]) > 0.6
