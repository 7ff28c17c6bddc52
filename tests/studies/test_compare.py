import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from edrcore.analysis import Settings, analyse
from edrcore.core.target import Target
from edrcore.data.datasets.bundled import BUNDLED
from edrcore.data.datasets.examples import make_example
from edrcore.data.datasets.sources import ExampleSource
from edrcore.data.datasets.splits import split_subgroup
from edrcore.studies.compare import Comparison, comparison_plan
from edrcore.studies.engine.scoring import scoreboards, summarise
from edrcore.studies.engine.trials import Outcome, Trial
from edrcore.studies.recommendation import caveat, recommend
from edrcore.studies.sweeps import sweep_plan
from edrcore.weights import estimate

QUICK = Settings(n_restarts=1)
PROBLEM = make_example(1, 150)


@pytest.fixture(scope="module")
def plan():
    return comparison_plan(PROBLEM, QUICK, 3, ExampleSource("1", 150).draw)


@pytest.fixture(scope="module")
def parts(plan):
    return [pickle.loads(pickle.dumps(task))() for task in plan.tasks]


def test_the_projection_wins_on_example_1(plan, parts):
    comparison = plan.combine(parts)
    ranking = comparison.ranking("absolute")
    assert set(ranking.index) == {"unweighted", "default", "jp", "rp", "sir", *estimate.METHODS}
    assert ranking.loc["unweighted", "ess"] == pytest.approx(150)
    assert ranking.loc["jp", "loss"] < 0.6 * ranking.loc["unweighted", "loss"]
    assert not comparison.estimated
    assert not comparison.notes


def test_any_one_part_can_be_shown(plan, parts):
    alone = [plan.combine([part]) for part in parts]
    assert [each.table.empty for each in alone] == [each.fitted is not None for each in alone]
    assert recommend(alone[0], "absolute") is None


def test_coefficients_are_the_estimators_own_in_the_users_units(plan, parts):
    fitted, analysis = plan.combine(parts).fitted, analyse(PROBLEM, QUICK)
    coefficients = fitted.coefficients()["default"]
    assert coefficients.to_numpy() == pytest.approx([*analysis.estimator.coef_, analysis.estimator.intercept_])
    assert fitted.models["unweighted"].coef == pytest.approx(analysis.training.line.coef)
    assert fitted.weights["default"].to_numpy() == pytest.approx(analysis.estimator.weights_)


def test_without_labels_the_estimate_finds_the_gain_and_is_marked():
    comparison = comparison_plan(replace(PROBLEM, y_test=None), QUICK, 5).run()
    assert comparison.estimated
    assert comparison.ranking("absolute").loc["jp", "difference"] < 0
    assert "estimated error" in recommend(comparison, "absolute").sentence


def test_one_failure_stops_nothing_and_subgroups_get_their_baseline(monkeypatch):
    monkeypatch.setitem(estimate.METHODS, "kmm", estimate.Method(lambda *_: 1 / 0, "KMM"))
    problem = split_subgroup(BUNDLED["wine"].load(), "cultivar", column="alcohol", between=(12.5, 13.5))
    comparison = comparison_plan(problem, QUICK, 1).run()
    assert set(comparison.table["metric"]) == {"zero_one", "log_loss", "auc", "brier"}
    assert {"subgroup", "default"} <= set(comparison.table["method"])
    assert "kmm" not in set(comparison.table["method"])
    assert "(KMM) failed in 1 of 1 run: division by zero" in comparison.notes[0].text
    assert comparison.fitted.weights["subgroup"].gt(0).tolist() == problem.in_subgroup.tolist()
    assert len(comparison.fitted.coefficients()) == 3 * (13 + 1)


def test_an_estimate_is_doubted_when_the_test_rows_lie_elsewhere():
    near = replace(ExampleSource("no-shift", 60).draw(0), y_test=None)
    plans = [comparison_plan(each, QUICK, 1) for each in (near, replace(near, X_test=near.X_test + 3))]
    assert [caveat(plan.combine([plan.tasks[0]()])).warning for plan in plans] == [False, True]


def advice_for(**errors):
    """Advice where each method misses by its given amount, give or take noise of its own."""
    rng, target = np.random.default_rng(0), Target.fit(np.array([-1.0, 1.0]), "regression")
    trials = []
    for sign in (1, -1) * 3:
        noise = sign * 0.02 * np.arange(len(errors)) + rng.normal(0, 1e-6)
        outcomes = {
            name: Outcome(np.full((1, 1), miss + wobble), 1, 0, None)
            for (name, miss), wobble in zip(errors.items(), noise, strict=True)
        }
        trials.append(Trial(target, np.zeros(1), None, 1, outcomes, {}))
    boards = scoreboards(trials)
    return recommend(Comparison(summarise(trials, boards), boards, None, False, 1, "", ()), "absolute")


def test_advice_keeps_no_weighting_unless_a_gain_is_clear():
    advice = advice_for(unweighted=1, kmm=0.99, jp=2)
    assert (advice.method, advice.ties) == ("unweighted", ("kmm",))
    assert "1 ties with it" in advice.sentence


def test_advice_prefers_the_default_in_a_tie_only():
    tie = advice_for(unweighted=1, default=0.5, jp=0.49)
    assert (tie.method, tie.ties) == ("default", ("jp",))
    assert "50% less error" in tie.sentence
    assert advice_for(unweighted=1, default=0.8, jp=0.5).method == "jp"


@pytest.mark.parametrize(
    ("swept", "levels"), [("k", [1, 2, 3]), ("lam", [0.01, 0.03, 0.1, 0.3, 1]), ("n", [10, 20, 40])]
)
def test_sweeps_vary_one_thing_on_the_same_replicates(swept, levels):
    table = sweep_plan(swept, make_example(1, 50, n_nuisance=1), QUICK, 1).run().table
    baseline = table.query("method == 'unweighted' and metric == 'absolute'")
    assert baseline[swept].tolist() == levels
    if swept == "n":
        pd.testing.assert_series_equal(baseline["ess"], baseline["n"].astype(float), check_names=False)
    else:
        assert baseline["loss"].nunique() == 1
