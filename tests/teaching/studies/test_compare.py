import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from edrcore.analysis import Settings, analyse
from edrcore.answer import answer_for, with_labels
from edrcore.methods.weights import estimate
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.examples import make_example
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.tables.datasets.splits import split_subgroup
from edrcore.teaching.studies.compare import compare, comparison_plan
from edrcore.teaching.studies.engine.bench import Bench, scoring_for
from edrcore.teaching.studies.engine.methods import Lineup
from edrcore.teaching.studies.sweeps import sweep, sweep_plan

QUICK = Settings(n_restarts=1)
PLAIN = make_example(1, 100, n_nuisance=1)
PROBLEM = replace(
    PLAIN,
    y_test=PLAIN.y_test.where(PLAIN.y_test.index % 4 > 0),
    own_predictions=(PLAIN.y + 0.5, PLAIN.y_test - 0.25),
)
METHODS = {"unweighted", "default", "jp", "flexible", "flexible_unweighted", "boosting", "rp", "sir", *estimate.METHODS}


def compared(bench):
    return compare(bench, comparison_plan(bench).run())


@pytest.fixture(scope="module")
def answer():
    return answer_for(analyse(PROBLEM, QUICK))


@pytest.fixture(scope="module")
def flexible():
    return answer_for(analyse(PROBLEM, replace(QUICK, learner="flexible")))


@pytest.fixture(scope="module")
def parts(answer):
    return [pickle.loads(pickle.dumps(task))() for task in comparison_plan(Bench(answer, "estimate")).tasks]


@pytest.mark.parametrize("metric", ["absolute", "squared"])
def test_the_estimate_for_the_answers_models_is_the_reports(answer, parts, metric):
    report, ranking = answer.by(metric).report, compare(Bench(answer.by(metric), "estimate"), parts).ranking
    assert set(ranking.index) == {*METHODS, "own"}
    for name, loss in ("default", report.test_loss), ("unweighted", report.unweighted_loss), ("own", report.own_loss):
        assert tuple(ranking.loc[name, ["loss", "loss_low", "loss_high"]]) == (loss.estimate, loss.low, loss.high)
    gap = report.difference
    assert tuple(ranking.loc["default", ["difference", "low", "high"]]) == (gap.estimate, gap.low, gap.high)
    assert ranking.loc["unweighted", "ess"] == pytest.approx(100)


def test_another_learner_is_the_model_that_switching_to_it_gives(answer, parts, flexible):
    comparison = compare(Bench(answer, "estimate"), parts)
    for here, there in ("flexible", "reweighted"), ("flexible_unweighted", "unweighted"):
        assert comparison.predictions(here)["prediction"].equals(flexible.rows[there]["prediction"])
        held_out = flexible.report.evidence.evaluation.predictions[there]
        assert np.array_equal(comparison.errors.predictions[here], held_out)


def test_a_flexible_answer_is_measured_against_its_own_unweighted_model(flexible, answer):
    comparison = compared(Bench(flexible, "labels"))
    score, ranking = flexible.analysis.scores[0], comparison.ranking
    assert set(ranking.index) == {*METHODS, "own"}
    assert ranking.loc["flexible", "difference"] == pytest.approx(score.final - score.unweighted)
    assert ranking.loc["unweighted", "loss"] == pytest.approx(answer.analysis.scores[0].unweighted)
    assert ranking.loc["own", "loss"] == pytest.approx(0.25)
    assert comparison.coefficients("flexible") is None


def test_test_labels_score_the_whole_fits(answer, parts):
    comparison = compare(Bench(answer, "labels"), parts[:1])
    score, losses = answer.analysis.scores[0], comparison.ranking["loss"]
    assert list(losses[["default", "jp", "unweighted"]]) == pytest.approx(
        [score.final, score.projected, score.unweighted]
    )
    coding = answer.analysis.training.coding
    boosted = (
        HistGradientBoostingRegressor().fit(coding.rows(PROBLEM.X), PROBLEM.y).predict(coding.rows(PROBLEM.X_test))
    )
    assert losses["boosting"] == pytest.approx((PROBLEM.y_test - boosted).abs().mean())
    assert comparison.bench.basis(comparison.errors) == "Scored with the 75 test labels"


def test_labels_that_were_handed_over_score_every_method_as_the_report_does(answer, parts):
    labels = PLAIN.y_test.iloc[10:70:3]
    adapted = with_labels(answer, labels)
    assert scoring_for(adapted, can_draw=True) == "adapting"
    comparison = compare(Bench(adapted, "adapting"), parts[:1])
    assert comparison.ranking.loc["adapted", "loss"] == adapted.report.labels.after.estimate
    misses = comparison.predictions("jp")["prediction"][labels.index] - labels
    assert comparison.ranking.loc["jp", "loss"] == pytest.approx(misses.abs().mean())


def test_a_method_is_not_scored_until_all_its_folds_are_done(answer, parts):
    early = compare(Bench(answer, "estimate"), parts[:-1], complete=False)
    assert set(early.ranking.index) == {"default", "unweighted", "own"}


def test_coefficients_and_weights_are_the_estimators_own(answer, parts):
    comparison, model = compare(Bench(answer, "estimate"), parts), answer.analysis.estimator
    assert comparison.coefficients("default").to_numpy() == pytest.approx([*model.coef_, model.intercept_])
    assert comparison.weights("default") == pytest.approx(model.weights_)
    assert comparison.coefficients("boosting") is None


def test_the_projection_wins_on_fresh_draws_of_example_1(answer):
    comparison = compared(Bench(answer, "draws", ExampleSource("1", 100).draw, 2))
    ranking = comparison.ranking
    assert set(ranking.index) == METHODS
    assert ranking.loc["jp", "loss"] < 0.7 * ranking.loc["unweighted", "loss"]
    assert "2 fresh draws" in comparison.bench.basis(comparison.errors)


def test_one_failure_stops_nothing_and_subgroups_get_their_baseline(monkeypatch):
    monkeypatch.setitem(estimate.METHODS, "kmm", estimate.Method(lambda *_: 1 / 0, "KMM"))
    table = BUNDLED["wine"].load()[["alcohol", "flavanoids", "hue", "cultivar"]]
    problem = split_subgroup(table, "cultivar", column="alcohol", between=(12.5, 13.5))
    answer = answer_for(analyse(problem, QUICK))
    comparison = compared(Bench(answer, "labels"))
    assert {"subgroup", "default"} <= set(comparison.ranking.index)
    assert "kmm" not in comparison.ranking.index
    assert "(KMM) failed in 1 of 1 run: division by zero" in comparison.notes[0].text
    assert (comparison.weights("subgroup") > 0).tolist() == problem.in_subgroup.tolist()
    assert len(comparison.coefficients("subgroup")) == 3 * (len(problem.X.columns) + 1)

    training = answer.analysis.training
    tasks = Bench(answer, "estimate").scoring_tasks(Lineup(("subgroup",), training.recipe.search))
    for task, held in zip(tasks, training.folds.masks, strict=True):
        assert (task().outcomes["subgroup"].weights > 0).tolist() == problem.in_subgroup[~held].tolist()


@pytest.mark.parametrize(
    ("swept", "values"), [("k", [1, 2, 3]), ("lam", [0.01, 0.03, 0.1, 0.3, 1]), ("n", [12, 25, 50, 100])]
)
def test_sweeps_vary_one_thing(answer, swept, values):
    bench = Bench(answer, "labels")
    baseline = sweep(bench, swept, sweep_plan(bench, swept).run()).table.query("method == 'unweighted'")
    assert baseline[swept].tolist() == values
    assert baseline["loss"].iloc[-1] == pytest.approx(answer.analysis.scores[0].unweighted)
    if swept == "n":
        pd.testing.assert_series_equal(baseline["ess"], baseline["n"].astype(float), check_names=False)
    else:
        assert baseline["loss"].nunique() == 1


def test_a_sweep_without_labels_passes_through_the_reports_estimate(answer):
    bench = Bench(answer, "estimate")
    first_point = [task() for task in sweep_plan(bench, "k").tasks[:5]]
    row, gap = sweep(bench, "k", first_point).table.set_index("method").loc["default"], answer.report.difference
    assert tuple(row[["k", "difference", "low", "high"]]) == (1, gap.estimate, gap.low, gap.high)
