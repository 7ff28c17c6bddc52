import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from edrcore import EDRRegressor, InputError, analyse, compare
from edrcore.methods.weights import estimate
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.examples import make_example
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.tables.datasets.splits import split_subgroup
from edrcore.teaching.studies.compare import Comparison, comparison_plan
from edrcore.teaching.studies.engine.draws import OnFreshDraws
from edrcore.teaching.studies.engine.methods import Lineup
from edrcore.teaching.studies.engine.scorers import OnTheseRows

QUICK = {"n_restarts": 1, "learner": "linear"}
PLAIN = make_example(1, 100, n_nuisance=1)
PROBLEM = replace(
    PLAIN,
    y_test=PLAIN.y_test.where(PLAIN.y_test.index % 4 > 0),
    own_predictions=(PLAIN.y + 0.5, PLAIN.y_test - 0.25),
)
METHODS = {"unweighted", "default", "jp", "flexible", "flexible_unweighted", "boosting", "rp", "sir", *estimate.METHODS}


def run(analysis, scorer=None, *methods):
    scorer, lineup = scorer or OnTheseRows(analysis, True), Lineup(methods, analysis.core.settings) if methods else None
    return Comparison(analysis, scorer, comparison_plan(analysis, scorer, lineup).run())


def compared(analysis, by_labels, parts):
    return Comparison(analysis, OnTheseRows(analysis, by_labels), parts)


@pytest.fixture(scope="module")
def analysis():
    return analyse(PROBLEM, **QUICK)


@pytest.fixture(scope="module")
def flexible():
    return analyse(PROBLEM, n_restarts=1)


@pytest.fixture(scope="module")
def parts(analysis):
    return [
        pickle.loads(pickle.dumps(task))()
        for task in comparison_plan(analysis, OnTheseRows(analysis, by_labels=False)).tasks
    ]


@pytest.mark.parametrize("metric", ["absolute", "squared"])
def test_the_estimate_for_the_pair_is_the_reports(analysis, parts, metric):
    report, ranking = (
        analysis.by(metric).report,
        compared(analysis.by(metric), False, parts).ranking,
    )
    assert set(ranking.index) == {*METHODS, "own"}
    for name, loss in ("default", report.test_loss), ("unweighted", report.unweighted_loss):
        assert tuple(ranking.loc[name, ["loss", "loss_low", "loss_high"]]) == (loss.estimate, loss.low, loss.high)
    gap = report.difference
    assert tuple(ranking.loc["default", ["difference", "low", "high"]]) == (gap.estimate, gap.low, gap.high)
    assert ranking.loc["unweighted", "ess"] == pytest.approx(100)


def test_another_learner_is_the_model_that_switching_to_it_gives(analysis, parts, flexible):
    comparison = compared(analysis, False, parts)
    for here, there in ("flexible", "reweighted"), ("flexible_unweighted", "unweighted"):
        assert comparison.predictions(here)["prediction"].equals(flexible.rows[there]["prediction"])
        held_out = comparison.scores.errors.estimate.predictions[f"method {here}"]
        assert np.array_equal(held_out.values, flexible.core.held_out.predictions[there].values)


def test_a_flexible_analysis_is_measured_against_its_own_unweighted_model(flexible, analysis):
    comparison = run(flexible)
    score, ranking = flexible.scores.iloc[0], comparison.ranking
    assert set(ranking.index) == {*METHODS, "own"}
    assert ranking.loc["flexible", "difference"] == pytest.approx(score.reweighted - score.unweighted)
    assert ranking.loc["unweighted", "loss"] == pytest.approx(analysis.scores.iloc[0].unweighted)
    assert ranking.loc["own", "difference"] == pytest.approx(0.25 - score.unweighted)
    assert comparison.coefficients("flexible") is None


def test_test_labels_score_the_whole_fits(analysis, parts):
    comparison = compared(analysis, True, parts[:1])
    score, losses = analysis.scores.iloc[0], comparison.ranking["loss"]
    assert losses["jp"] == pytest.approx(score.projected)
    assert losses["default"] == analysis.report.losses["reweighted"].estimate
    assert comparison.ranking.loc["default", "difference"] == pytest.approx(score.reweighted - score.unweighted)
    model = analysis.core
    boosted = (
        HistGradientBoostingRegressor().fit(model.encode(PROBLEM.X), PROBLEM.y).predict(model.encode(PROBLEM.X_test))
    )
    assert losses["boosting"] == pytest.approx((PROBLEM.y_test - boosted).abs().mean())
    assert comparison.scores.basis == "Scored with 75 test labels"


def test_labels_that_were_handed_over_score_every_method_as_the_report_does(analysis, parts):
    labels = PLAIN.y_test.iloc[10:70:3]
    adapted = analyse(replace(PROBLEM, y_test=None), **QUICK).with_labels(labels)
    comparison = compared(adapted, True, parts[:1])
    assert comparison.ranking.loc["adapted", "loss"] == adapted.report.labels.after.estimate
    misses = comparison.predictions("jp")["prediction"][labels.index] - labels
    assert comparison.ranking.loc["jp", "loss"] == pytest.approx(misses.abs().mean())


def test_a_method_is_not_scored_until_all_its_folds_are_done(analysis, parts):
    early = compared(analysis, False, parts[:-1])
    assert set(early.ranking.index) == {"default", "unweighted", "own"}


def test_coefficients_and_weights_are_the_estimators_own(analysis, parts):
    comparison, model = compared(analysis, False, parts), analysis.estimator
    assert comparison.coefficients("default").to_numpy() == pytest.approx([*model.coef_, model.intercept_])
    assert comparison.fit_of("default").weights == pytest.approx(model.weights_)
    assert comparison.coefficients("boosting") is None


def test_the_projection_wins_on_fresh_draws_of_example_1(analysis):
    comparison = run(analysis, OnFreshDraws(ExampleSource("1", 100).draw, 2, 0), "jp")
    ranking = comparison.ranking
    assert set(ranking.index) == {"jp", "default", "unweighted"}
    assert ranking.loc["jp", "loss"] < 0.7 * ranking.loc["unweighted", "loss"]
    assert "2 fresh draws" in comparison.scores.basis


def test_one_failure_stops_nothing_and_subgroups_get_their_baseline(monkeypatch):
    monkeypatch.setitem(estimate.METHODS, "kmm", estimate.Method(lambda *_: 1 / 0, "KMM"))
    table = BUNDLED["wine"].load()[["alcohol", "flavanoids", "hue", "cultivar"]]
    problem = split_subgroup(table, "cultivar", column="alcohol", between=(12.5, 13.5))
    analysis = analyse(problem, **QUICK)
    comparison = run(analysis, None, "kmm", "subgroup")
    assert {"subgroup", "default"} <= set(comparison.ranking.index)
    assert "kmm" not in comparison.ranking.index
    assert "(KMM) failed in 1 of 1 run: ZeroDivisionError: division by zero" in comparison.notes[0].text
    assert (comparison.fit_of("subgroup").weights > 0).tolist() == problem.in_subgroup.tolist()
    assert len(comparison.coefficients("subgroup")) == 3 * (len(problem.X.columns) + 1)

    model = analysis.core
    tasks = OnTheseRows(analysis, by_labels=False).tasks(Lineup(("subgroup",), model.settings))
    for task, held in zip(tasks, model.folds.masks, strict=True):
        assert (task().fits["subgroup"].weights > 0).tolist() == problem.in_subgroup[~held].tolist()


def test_the_library_gives_the_pages_own_table(analysis, parts):
    table, figure = compare(analysis, methods=["jp", "kmm"])
    pd.testing.assert_frame_equal(table.drop(columns="label"), compared(analysis, True, parts).ranking.loc[table.index])
    assert [trace.name for trace in figure.data] == list(table["label"])


@pytest.mark.parametrize("labelled", [True, False])
def test_a_users_own_methods_are_scored_as_ours_are(labelled):
    problem = PLAIN if labelled else replace(PLAIN, y_test=None)
    weights = {"<b>flat": np.ones(100), "right": (PLAIN.X["X2"] > 0).to_numpy(float)}
    weights["right, by function"] = lambda train, test: (train[:, 1] >= min(test[:, 1].min(), 0.3)).astype(float)
    own = {"booster": HistGradientBoostingRegressor(), "shown X_test": EDRRegressor(n_restarts=1, random_state=0)}
    table, figure = compare(problem, weights=weights, estimators=own, methods=["boosting"], **QUICK)
    loss = table["loss"]
    assert loss["<b>flat"] == pytest.approx(loss["unweighted"], rel=0.02)
    assert loss["booster"] == pytest.approx(loss["boosting"])
    assert max(loss["right"], loss["right, by function"], loss["shown X_test"]) < 0.6 * loss["unweighted"]
    assert table.loc["right", "ess"] == pytest.approx((PLAIN.X["X2"] > 0).sum())
    assert "&lt;b&gt;flat" in figure.layout.yaxis.ticktext


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"weights": {"short": [1, 2]}}, "2 weights"),
        ({"weights": {"minus": lambda train, test: -np.ones(len(train))}}, '"minus" failed.*0 or more'),
        ({"weights": {"jp": np.ones(100)}}, "is taken"),
        ({"weights": np.ones(100)}, "a name"),
        ({"weights": {"words": ["a"] * 100}}, "neither numbers"),
        ({"estimators": {"class": HistGradientBoostingRegressor}}, "not a scikit-learn estimator"),
        ({"estimators": {"classes": LogisticRegression()}}, "not a regressor"),
        ({"methods": ["magic"]}, "no method"),
    ],
)
def test_a_faulty_method_of_the_users_is_named(analysis, given, message):
    with pytest.raises(InputError, match=message):
        compare(analysis, **{"methods": []} | given)
