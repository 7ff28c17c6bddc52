"""Ranges that allow for a changed rule, and what a few labels do to them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from edrcore import EDRClassifier, EDRRegressor, analyse, diagnose, make_example
from edrcore.assess.estimates import Interval
from edrcore.assess.ranges import loss_given_labels, updated
from edrcore.assess.report import report_on
from edrcore.assess.wording import ALLOWING, ASSUMING

DATA = make_example(1, 300)


def width(interval):
    return interval.high - interval.low


def relabelled(model, X_test, y_test, n_draws):
    """The report after each of several draws of 30 labels, with the adapted model and the other rows."""
    assessment = diagnose(model, X_test=X_test).assessment
    for seed in range(n_draws):
        rows, rest = np.split(np.random.default_rng(seed).permutation(len(y_test)), [30])
        adapted = model.adapt(X_test.iloc[rows], y_test[rows])
        yield report_on(assessment.but(adaptation=adapted.adaptation_)), adapted, rest


@pytest.fixture(scope="module")
def model():
    return EDRRegressor(n_restarts=1).fit(DATA.X, DATA.y, DATA.X_test)


def test_the_default_is_wider_than_the_same_rule_and_says_so_but_the_comparison_is_not(model):
    wide, narrow = (diagnose(model, X_test=DATA.X_test, same_rule=same) for same in (False, True))
    assert wide.test_loss.estimate == narrow.test_loss.estimate
    assert wide.test_loss.high > narrow.test_loss.high
    assert width(wide.mean) > width(narrow.mean)
    assert wide.difference == narrow.difference
    assert (wide.expectation.startswith(ALLOWING), narrow.expectation.startswith(ASSUMING)) == (True, True)
    rows = [np.diff(model.predict_interval(DATA.X_test, same_rule=same)) for same in (False, True)]
    assert (rows[0] >= rows[1]).all()
    assert rows[0].mean() > 1.05 * rows[1].mean()


def test_a_rows_interval_does_not_depend_on_the_rows_beside_it(model):
    assert model.predict_interval(DATA.X_test[:7]) == pytest.approx(model.predict_interval(DATA.X_test)[:7])


def test_the_posterior_is_the_prior_without_evidence_and_the_likelihood_with_much():
    prior = Interval(2.0, 1.0, 3.0)
    assert list(vars(updated(prior, np.zeros_like, 2, 1)).values()) == pytest.approx([2, 1, 3], abs=0.02)
    sure = loss_given_labels(Interval(1, 0.5, 2), 7.0, 1 / 4000, "absolute")
    assert [sure.estimate, sure.low, sure.high] == pytest.approx(
        stats.invgamma(4000, scale=7 * 4000).ppf([0.5, 0.05, 0.95]), rel=2e-3
    )


def test_each_batch_of_labels_narrows_the_range_about_as_was_foretold(model):
    report = diagnose(model, X_test=DATA.X_test)
    foretold = {n: width(each) for n, each in report.worth_of_labels().items()}
    assert width(report.expected_loss) > foretold[10] > foretold[30] > foretold[100]
    for n, expected in foretold.items():
        labelled = diagnose(model, X_test=DATA.X_test, y_test=DATA.y_test.where(DATA.y_test.index < n))
        assert width(labelled.expected_loss) == pytest.approx(expected, rel=0.35)


def rare(rng, n_rows):
    X = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["a", "b"])
    return X, (rng.random(n_rows) < 0.03 * np.exp(0.7 * X["a"])).to_numpy()


def test_a_rare_class_raises_few_false_alarms_and_one_case_gives_no_narrow_auc():
    rng = np.random.default_rng(0)
    (X, y), (X_test, y_test) = rare(rng, 1000), rare(rng, 600)
    model = EDRClassifier(n_restarts=1).fit(X, y, X_test)
    assert np.mean([report.labels.rule_changed for report, *_ in relabelled(model, X_test, y_test, 20)]) <= 0.1
    rows = [X_test["a"][y_test].idxmax(), *np.flatnonzero(~y_test)[:29]]
    for table, labels in (
        (X_test, pd.Series(y_test).iloc[rows].reindex(X_test.index)),
        (X_test.iloc[rows], y_test[rows]),
    ):
        assert width(diagnose(model, X_test=table, y_test=labels, metric="auc").expected_loss) > 0.15


def test_thirty_labels_of_a_mostly_zero_amount_keep_the_range_and_the_total_honest():
    rng = np.random.default_rng(0)
    (X, y), (X_test, y_test) = (
        (X, claims * rng.lognormal(6, 1, len(X))) for X, claims in (rare(rng, 2000), rare(rng, 2000))
    )
    model, held, totals = EDRRegressor(n_restarts=1).fit(X, y, X_test), [], []
    for report, adapted, rest in relabelled(model, X_test, y_test, 15):
        predicted = adapted.predict(X_test)
        held.append(np.abs(predicted - y_test)[rest].mean() in report.test_loss)
        totals.append(predicted.mean() / model.predict(X_test).mean())
    assert np.mean(held) >= 0.85
    assert np.mean(totals) == pytest.approx(1, abs=0.15)


def test_auc_after_a_correction_is_not_spoilt_by_the_folds_levels():
    rng = np.random.default_rng(0)
    X, X_test = (pd.DataFrame({"a": rng.normal(size=n_rows)}) for n_rows in (500, 40))
    y, y_test = X["a"] + rng.normal(0, 3, 500) > 0, X_test["a"] + rng.normal(0, 3, 40) > 3
    adapted = EDRClassifier(n_restarts=1).fit(X, y, X_test).adapt(X_test, y_test)
    real = roc_auc_score(y_test, adapted.predict_proba(X_test)[:, 1])
    assert 1 - diagnose(adapted, X_test=X_test, metric="auc").test_loss.estimate == pytest.approx(real, abs=0.02)


def test_labels_of_a_new_class_count_as_errors_and_it_is_named():
    train, labels = (
        DATA.X.assign(y=np.where(DATA.X["X2"] > 0.5, "high", "low")),
        pd.Series(np.where(DATA.X_test["X2"] > 0.5, "high", "low")),
    )
    labels[::3] = "faulty"
    plain = analyse(train, DATA.X_test, "y", learner="linear", restarts=1)
    for analysis in (
        plain.with_labels(labels[:60]),
        analyse(train, DATA.X_test.assign(y=labels), "y", learner="linear", restarts=1),
    ):
        assert 1 / 3 <= (analysis.predictions["prediction"] != labels).mean() in analysis.report.expected_loss
        assert 'no class "faulty"' in analysis.report.warnings[0]


def test_a_slip_is_queried_by_its_row_and_changes_nothing(model):
    labels = DATA.y_test[:30]
    clean, slipped = (
        model.adapt(DATA.X_test[:30], each)
        for each in (labels.mask(labels.index == 4), labels * np.where(labels.index == 4, 100, 1))
    )
    assert slipped.predict(DATA.X_test) == pytest.approx(clean.predict(DATA.X_test), abs=1e-3)
    report = diagnose(slipped, X_test=DATA.X_test)
    assert "test row 5 " in report.warnings[0]
    assert not report.labels.rule_changed
    assert report.test_loss.estimate == pytest.approx(diagnose(clean, X_test=DATA.X_test).test_loss.estimate, rel=0.02)


@pytest.mark.parametrize("change", [lambda y: y + 5, lambda y: 10 * y])
def test_a_gross_change_in_every_label_is_no_slip_and_the_intervals_fit_the_corrected_model(model, change):
    y = change(DATA.y_test).to_numpy()
    adapted = model.adapt(DATA.X_test[:40], y[:40])
    assert not adapted.adaptation_.slips.any()
    needed = 2 * np.quantile(np.abs(adapted.predict(DATA.X_test) - y), 0.9)
    assert needed < 0.8 * np.ptp(y)
    assert np.diff(adapted.predict_interval(DATA.X_test)).mean() == pytest.approx(needed, rel=0.3)
