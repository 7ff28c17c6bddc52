import pickle

import numpy as np
import pytest
from sklearn.datasets import load_wine

from edrcore import EDRClassifier, EDRRegressor, InputError, NoShiftWarning, diagnose, make_example
from edrcore.tables.datasets.examples import EXAMPLES


def judged(X, y, X_test, model=None):
    return diagnose((model or EDRRegressor()).fit(X, y, X_test=X_test), X, y, X_test=X_test)


def on_example(key, model=None):
    problem = EXAMPLES[key].make(200, random_state=1)
    return judged(problem.X, problem.y, problem.X_test, model)


def test_example_one_is_a_gain_and_its_nuisance_shift_is_no_alarm():
    problem, model = make_example(1, 200), EDRRegressor()
    report = judged(problem.X, problem.y, problem.X_test, model)
    assert report.verdict == "reweight"
    assert np.abs(model.predict(problem.X_test) - problem.y_test).mean() in report.test_loss
    assert 0.26 in report.unweighted_loss
    assert [column.name for column in report.shift.columns if column.matters] == ["X2"]
    assert len(report.shift.moved) == 12
    assert '"X2"' in report.reasons[-1]
    assert abs(report.shift.columns[0].gap_after) < 0.2 * report.shift.columns[0].gap_before
    assert report.variance.ess > 2 * report.variance.ess_all_features
    assert min(report.variance.resample_similarity) > 0.9
    assert report.bias.vacuous


@pytest.mark.parametrize("n_restarts", [1, 4])
def test_example_two_shows_as_a_tie(n_restarts):
    report = on_example("2", EDRRegressor(n_restarts=n_restarts))
    rival = report.rivals[0]
    assert report.verdict == "unreliable"
    assert {rival.chosen.name, rival.other.name} == {"X1", "X2"}
    assert rival.disagreement == pytest.approx(1.2 / np.sqrt(6), rel=0.2)  # 1.2 (X1 - X2), both uniform


@pytest.mark.parametrize("seed", [0, 6])
def test_a_spare_direction_does_not_hide_the_tie(seed):
    problem = EXAMPLES["2"].make(200, random_state=seed)
    report = judged(problem.X, problem.y, problem.X_test, EDRRegressor(n_components=2, random_state=seed))
    assert report.verdict == "unreliable"
    assert report.rivals[0].contradicts


def test_one_population_is_no_shift():
    assert on_example("no-shift").verdict == "no_shift"


def test_no_overlap_in_a_column_that_matters_is_unreliable():
    report = on_example("no-overlap")
    assert report.verdict == "unreliable"
    assert "X2" in report.details[0]


def test_a_shift_under_a_true_line_keeps_the_unweighted_model():
    rng = np.random.default_rng(0)
    X, X_test = rng.normal(size=(200, 4)), rng.normal(0.5, size=(200, 4))
    assert judged(X, X @ [1, 2, 0, 0] + rng.normal(size=200), X_test).verdict == "keep_unweighted"


def test_classes_are_judged_by_the_share_misclassified_and_the_model_is_left_alone():
    X, y = load_wine(return_X_y=True)
    y = np.array(["a", "b", "c"])[y]
    model = EDRClassifier(n_restarts=1, refit="all").fit(X[::2], y[::2], X_test=X[1::2])
    before = model.predict_proba(X)
    report = diagnose(model, X[::2], y[::2], X_test=X[1::2])
    assert report.metric == "zero_one"
    assert 0 <= report.test_loss.low <= report.test_loss.estimate < report.test_loss.high < 0.25
    assert np.array_equal(model.predict_proba(X), before)


def test_the_smallest_tables_get_a_verdict():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10, 2))
    assert judged(X, np.arange(10) == 0, X[:5] + 50, EDRClassifier()).verdict == "unreliable"


def test_other_rows_or_no_test_rows_are_refused():
    p = make_example(1, 40, n_nuisance=0)
    with pytest.raises(InputError, match="not the table"):
        diagnose(EDRRegressor().fit(p.X, p.y, X_test=p.X_test), p.X[:30], p.y[:30], X_test=p.X_test)
    with pytest.warns(NoShiftWarning):
        model = EDRRegressor().fit(p.X, p.y)
    with pytest.raises(InputError, match="X_test"):
        diagnose(model, p.X, p.y)
    assert diagnose(model, X_test=p.X_test).shift.detected


def test_the_fit_is_judged_whatever_was_set_since_and_only_with_its_own_training_rows():
    p = make_example(1, 40, n_nuisance=0)
    model = EDRRegressor(n_restarts=1, refit="all")
    first = judged(p.X, p.y, p.X_test, model)
    model = pickle.loads(pickle.dumps(model)).set_params(loss="huber", random_state=5)
    assert diagnose(model, p.X.iloc[:, ::-1], p.y, p.X_test).test_loss == first.test_loss
    for tables in [(p.X[::-1], p.y[::-1], p.X_test), (p.X, 2 * p.y, p.X_test)]:
        with pytest.raises(InputError, match="not the table"):
            diagnose(model, *tables)
