import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

from edrcore import EDRClassifier, EDRRegressor, InputError, diagnose

RNG = np.random.default_rng(0)
X, X_TEST = RNG.normal(size=(200, 3)), RNG.normal([0.5, 0, 0], size=(1200, 3))
Y, SAME_RULE = (20 + rows @ [2, 1, 0] + RNG.normal(size=len(rows)) for rows in (X, X_TEST))


@pytest.fixture(scope="module")
def model():
    return EDRRegressor(n_restarts=1).fit(X, Y, X_TEST)


def error(model, y, rows=slice(600, None)):
    return np.abs(model.predict(X_TEST) - y)[rows].mean()


def test_rows_to_label_are_a_fair_sample_that_a_second_call_extends(model):
    first, many = model.rows_to_label(X_TEST), model.rows_to_label(X_TEST, n=400)
    assert (len(first), len(set(many))) == (30, 400)
    assert np.array_equal(many[:30], first)
    assert np.array_equal(model.rows_to_label(X_TEST, n=10, labelled=first), many[30:40])
    assert many.mean() == pytest.approx(600, abs=50)
    assert sorted(model.rows_to_label(X_TEST[:7])) == list(range(7))


@pytest.mark.parametrize("learner", ["linear", "flexible", DecisionTreeRegressor(min_samples_leaf=10)])
def test_a_changed_rule_is_mended_and_the_old_model_left_alone(learner):
    model, y = EDRRegressor(learner=learner, n_restarts=1).fit(X, Y, X_TEST), 1.4 * SAME_RULE
    before = model.predict(X_TEST)
    for each in (model, model.unweighted_):
        assert error(each.adapt(X_TEST[:30], y[:30]), y) < 0.25 * error(each, y)
    assert np.array_equal(model.predict(X_TEST), before)


@pytest.mark.parametrize("n_labels", [5, 30])
def test_an_unchanged_rule_is_hardly_harmed(model, n_labels):
    draws = np.arange(20 * n_labels).reshape(20, -1)
    after = np.mean([error(model.adapt(X_TEST[rows], SAME_RULE[rows]), SAME_RULE) for rows in draws])
    assert after < 1.03 * error(model, SAME_RULE)


def test_with_many_labels_a_linear_model_nears_the_fit_on_them_and_keeps_true_coefficients(model):
    y = SAME_RULE + X_TEST @ [-4, 0, 3]
    adapted = model.adapt(X_TEST[:600], y[:600])
    assert adapted.coef_ == pytest.approx(LinearRegression().fit(X_TEST[:600], y[:600]).coef_, abs=0.05)
    assert adapted.predict(X_TEST) == pytest.approx(X_TEST @ adapted.coef_ + adapted.intercept_)


def test_with_many_labels_a_flexible_model_learns_a_new_curve():
    y = SAME_RULE + 4 * np.abs(X_TEST[:, 2])
    adapted = EDRRegressor(learner="flexible", n_restarts=1).fit(X, Y, X_TEST).adapt(X_TEST[:300], y[:300])
    assert error(adapted, y) < 1.0  # the noise alone costs 0.8, and the best line 2


@pytest.mark.parametrize("n_classes", [2, 4])
def test_classes_follow_a_changed_rule(n_classes):
    rng, slopes = np.random.default_rng(0), np.random.default_rng(1).normal(0, 2, (3, n_classes))

    def classes(scores):
        return np.array(list("abcd"))[(softmax(scores, axis=1).cumsum(axis=1) > rng.random((len(scores), 1))).argmax(1)]

    y, y_test = classes(X @ slopes), classes(-X_TEST @ slopes)
    model = EDRClassifier(n_restarts=1).fit(X, y, X_TEST)
    adapted = model.adapt(X_TEST[:50], y_test[:50])
    assert adapted.score(X_TEST[50:], y_test[50:]) > 0.25 + model.score(X_TEST[50:], y_test[50:])
    assert diagnose(adapted, X, y, X_TEST).labels.rule_changed
    with pytest.raises(InputError, match=r'position 3 is "7", and it looks like a misspelt class'):
        model.adapt(X_TEST[:6], [*"aba7ab"])


def test_the_report_and_the_intervals_rest_on_the_labels(model):
    y = 1.4 * SAME_RULE
    adapted = model.adapt(X_TEST[:50], y[:50])
    report = diagnose(adapted, X, Y, X_TEST)
    assert error(adapted, y) in report.test_loss
    base = model if report.labels.adapted_from == "reweighted" else model.unweighted_
    assert error(base, y) in report.labels.before
    favourite = model if report.verdict_without_labels == "reweight" else model.unweighted_
    assert f"run {y[:50].mean() - favourite.predict(X_TEST[:50]).mean():.3g} above the predictions" in str(report)
    assert report.use == "adapted"
    low, high = adapted.predict_interval(X_TEST).T
    assert 0.82 < ((low <= y) & (y <= high)).mean() < 0.97
    assert not diagnose(model.adapt(X_TEST[:50], SAME_RULE[:50]), X, Y, X_TEST).labels.rule_changed


@pytest.mark.parametrize("n_labels", [12, 100])
def test_no_label_scores_a_correction_that_it_helped_to_fit(model, n_labels):
    y = 1.4 * SAME_RULE[:n_labels]
    first, second = (model.adapt(X_TEST[:n_labels], each).adaptation_ for each in (y, y + 9 * np.eye(n_labels)[0]))
    assert first.held_out.values[0] == second.held_out.values[0]
    assert not np.allclose(first.held_out.values, second.held_out.values)


def test_blanks_are_skipped_and_a_second_adaptation_adds_its_labels(model):
    y = 1.4 * SAME_RULE
    whole = model.adapt(X_TEST[:20], y[:20]).predict(X_TEST)
    assert model.adapt(X_TEST[:23], [*y[:20], None, np.nan, " "]).predict(X_TEST) == pytest.approx(whole)
    assert model.adapt(X_TEST[:12], y[:12]).adapt(X_TEST[10:20], y[10:20]).predict(X_TEST) == pytest.approx(whole)


def test_bad_labels_are_named(model):
    with pytest.raises(InputError, match=r'position 2 \(index 12\) is "many"'):
        model.adapt(pd.DataFrame(X_TEST[:6], index=range(10, 16)), [1, 2, "many", 4, 5, 6])
    with pytest.raises(InputError, match="at least 5"):
        model.adapt(X_TEST[:5], [1, 2, None, 4, 5])


def test_rows_picked_for_being_high_draw_a_warning(model):
    rows = np.argsort(X_TEST[:, 0])[-30:]
    assert "fair sample" in model.adapt(X_TEST[rows], SAME_RULE[rows]).notes_[-1].text
    assert not model.adapt(X_TEST[:30], SAME_RULE[:30]).notes_


def test_a_second_adaptation_keeps_earlier_labels_of_rows_with_equal_features():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(100, 2))
    y = X[:, 0] + rng.normal(size=100)
    adapted = EDRRegressor(n_restarts=1).fit(X, y, X).adapt(X[:20], y[:20]).adapt(X[20:40], y[20:40])
    assert diagnose(adapted, X, y, X).labels.n_labels == 40
