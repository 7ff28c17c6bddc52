from dataclasses import replace

import numpy as np
import pytest

from edrcore import analyse, make_example
from edrcore.assess.rounding import percent
from edrcore.methods.target import Predicted
from edrcore.teaching.studies.engine.methods import MethodFit, Run
from edrcore.teaching.studies.engine.scorers import OnTheseRows
from edrcore.teaching.studies.engine.study import study_plan
from edrcore.teaching.studies.sweeps import Sweep

PROBLEM = make_example(1, 100, n_nuisance=1)


@pytest.fixture(scope="module")
def analysis():
    return analyse(PROBLEM, n_restarts=1, learner="linear", lam=0.2)


def run(sweep, *methods):
    conditions = [each._replace(lineup=replace(each.lineup, names=methods)) for each in sweep.conditions]
    return study_plan(conditions).run()


@pytest.mark.parametrize(
    ("swept", "values"), [("k", [1, 2, 3]), ("lam", [0.01, 0.1, 0.2, 1, 10]), ("n", [12, 25, 50, 100])]
)
def test_a_sweep_varies_one_thing_and_passes_through_the_analysis(analysis, swept, values):
    sweep = Sweep(analysis, OnTheseRows(analysis, True), swept)
    table = sweep.results(run(sweep, "unweighted", "jp")).table.set_index(["method", swept])
    baseline, projected = table.loc["unweighted"], table.loc["jp"]
    assert baseline.index.tolist() == values
    assert baseline["ess"].tolist() == pytest.approx(values if swept == "n" else [100] * len(values))
    assert baseline["loss"][sweep.current] == pytest.approx(analysis.scores.iloc[0].unweighted)
    assert projected["loss"][sweep.current] == pytest.approx(analysis.scores.iloc[0].projected)
    assert projected["loss"].nunique() > 1


def test_without_labels_a_flexible_sweep_passes_through_the_reports_estimate():
    flexible = analyse(replace(make_example(1, 40, n_nuisance=0), y_test=None), n_restarts=1)
    sweep, expected = Sweep(flexible, OnTheseRows(flexible, False), "k"), flexible.report.difference
    first_value = [task() for task in study_plan(sweep.conditions).tasks[:5]]
    table = sweep.results(first_value).table.set_index("method")
    assert {"default", "flexible_unweighted"} < set(table.index)
    assert tuple(table.loc["flexible", ["k", "difference", "low", "high"]]) == (1, *vars(expected).values())


@pytest.mark.parametrize(
    ("factors", "better", "words"),
    [
        (
            (1, 0.5, 0.8),
            2,
            f"better at K = 2 or 3 than at your 1: at 2, its mean absolute error changes by {percent(-0.5)}",
        ),
        (
            (1, 1.5, 2),
            None,
            f"worse at K = 2 or 3 than at your 1: at 3, its mean absolute error changes by {percent(1)}",
        ),
        ((1, 0.98, 1.02), None, "From 1 to 3, K makes no clear difference"),
    ],
)
def test_the_conclusion_follows_planted_errors(analysis, factors, better, words):
    y, residuals = analysis.target.encode(PROBLEM.y_test), np.random.default_rng(0).normal(size=(100, 1))
    fits = [MethodFit(Predicted(y + factor * residuals), np.ones(100)) for factor in factors]
    parts = [(at, Run({"default": fit}, {})) for at, fit in enumerate(fits)]
    text, value = Sweep(analysis, OnTheseRows(analysis, True), "k").conclusion(parts, "default")
    assert value == better
    assert words in text
