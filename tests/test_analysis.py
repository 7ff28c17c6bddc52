"""One piece of advice, from all the evidence, and a model that can be judged on any rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import roc_auc_score

from edrcore import InputError, analyse, diagnose, make_example
from edrcore.assess.estimates import Interval
from edrcore.assess.rounding import about
from edrcore.tables.datasets.sources import ExampleSource

QUICK = {"learner": "linear", "restarts": 1}
DATA = make_example(1)


@pytest.fixture(scope="module")
def unlabelled():
    return analyse(DATA.X.join(DATA.y), DATA.X_test, "y", **QUICK)


def test_the_test_files_labels_overturn_the_advice_and_the_correction_follows_them():
    data = ExampleSource("changed-rule").draw(0)
    analysis = analyse(data, **QUICK)
    assert (analysis.report.verdict, analysis.report.advised) == ("reweight", "unweighted")
    assert "would have advised the reweighted" in analysis.report.objection
    assert analysis.predictions["prediction"].to_numpy() == pytest.approx(
        analysis.estimator.unweighted_.predict(data.X_test)
    )
    handed = analyse(replace(data, y_test=None), **QUICK).with_labels(data.y_test[:40])
    assert handed.report.labels.adapted_from == "unweighted"


def test_labels_add_up_and_leave_the_earlier_analysis_alone(unlabelled):
    first = unlabelled.with_labels(DATA.y_test[:10])
    second = first.with_labels(DATA.y_test[5:20])
    assert (unlabelled.labels, len(first.labels), len(second.labels)) == (None, 10, 20)
    assert second.report.losses == unlabelled.with_labels(DATA.y_test[:20]).report.losses
    with pytest.raises(InputError, match="from 0 to 199"):
        unlabelled.with_labels(pd.Series(1.0, range(196, 202)))


def test_a_model_is_judged_on_the_rows_that_it_is_given(unlabelled):
    later = make_example(1, 400, random_state=9)
    other_side = later.X[later.X["X2"] < -0.2]
    real = (unlabelled.model.unweighted_.predict(other_side) - later.y[other_side.index]).abs().mean()
    report = diagnose(unlabelled.model, X_test=other_side)
    assert real in report.unweighted_loss
    assert report.use == "unweighted" != unlabelled.report.use
    assert report.test_loss.low > unlabelled.report.test_loss.high


def test_the_users_better_model_is_advised_even_where_test_rows_share_their_features():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"shop": rng.choice(list("abc"), 500), "mine": rng.normal(0, 5, 500)})
    table["y"] = table["mine"] + rng.normal(size=500)
    analysis = analyse(table[:300], table[300:].drop(columns="y"), "y", own_predictions="mine", **QUICK)
    truth = table["y"][300:].reset_index(drop=True)
    labels = truth[analysis.model.rows_to_label(analysis.problem.X_test)]
    labelled = analysis.with_labels(labels)
    for each in (analysis, labelled):
        assert each.report.advised == "own"
        assert each.predictions["prediction"].to_numpy() == pytest.approx(table["mine"][300:])
    misses = (table["mine"][300:].to_numpy() - truth).abs()
    assert labelled.report.assessment.errors.measured.error("own", "absolute") == pytest.approx(
        misses[labels.index].mean()
    )


def test_predictions_made_in_sample_are_named_and_not_advised(unlabelled):
    forest = RandomForestRegressor(30, random_state=0).fit(DATA.X, DATA.y)
    report = diagnose(unlabelled.model, X_test=DATA.X_test, own_predictions=map(forest.predict, (DATA.X, DATA.X_test)))
    assert report.advised == "reweighted"
    assert "look in-sample" in report.warnings[0]


def test_whatever_is_named_auc_holds_the_auc():
    data = replace(DATA, y=DATA.y > 0.6, y_test=DATA.y_test > 0.6, task="classification")
    analysis = analyse(data, metric="auc", **QUICK)
    real = roc_auc_score(data.y_test, analysis.model.predict_proba(data.X_test)[:, 1])
    assert analysis.scores.loc["auc", analysis.report.use] == pytest.approx(real)
    assert analysis.report.expected_loss.estimate == pytest.approx(1 - real)
    assert f"The AUC is {real:.2f}" in analysis.report.headline


@pytest.mark.parametrize(
    ("choices", "learner"),
    [({}, "flexible"), ({"loss": "absolute"}, "flexible"), ({"loss": "huber"}, "linear"), ({"refit": "all"}, "linear")],
)
def test_the_learner_is_flexible_unless_a_choice_needs_the_linear_one(choices, learner):
    assert analyse(make_example(1, 30, n_nuisance=0), restarts=1, **choices).settings.learner == learner


@pytest.mark.parametrize(
    ("interval", "text"),
    [((35222, 31000, 40000), "35,000"), ((0.97312, 0.9712, 0.9751), "0.973"), ((5.23, 4, 7), "5.2")],
)
def test_a_figure_has_no_more_digits_than_its_range_supports(interval, text):
    assert about(Interval(*interval)) == text
