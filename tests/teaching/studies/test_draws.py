from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from edrcore.methods.target import Predicted, Target
from edrcore.tables.datasets.examples import make_example
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.teaching.studies.engine import draws
from edrcore.teaching.studies.engine.draws import OnFreshDraws, Repeats, Trial, thinned
from edrcore.teaching.studies.engine.methods import Lineup, MethodFit
from edrcore.teaching.studies.papers import wang_rudin

NUMBER = Target.fit(np.array([-1.0, 1.0]), "regression")


def trial(y, ids, **predictions):
    outcomes = {name: MethodFit(Predicted(values[:, None]), np.ones(10)) for name, values in predictions.items()}
    return Trial(outcomes, {}, NUMBER, y, ids)


def test_fresh_rows_give_the_paired_t_interval():
    a, b = np.random.default_rng(0).normal(size=(2, 8, 20))
    trials = [trial(np.zeros(20), None, unweighted=one, jp=two) for one, two in zip(a, b, strict=True)]
    difference = Repeats(trials).difference("jp", "unweighted", "absolute")
    expected = stats.ttest_rel(np.abs(b).mean(axis=1), np.abs(a).mean(axis=1)).confidence_interval(0.9)
    assert (difference.low, difference.high) == pytest.approx(tuple(expected))


def test_repeats_on_one_test_set_keep_its_sampling_error():
    a, b = np.random.default_rng(0).normal(size=(2, 400))
    trials = [trial(np.zeros(400), np.arange(400), unweighted=a, jp=b)] * 50
    difference = Repeats(trials).difference("jp", "unweighted", "absolute")
    expected = stats.ttest_rel(np.abs(b), np.abs(a)).confidence_interval(0.9)
    assert (difference.low, difference.high) == pytest.approx(tuple(expected), abs=1e-3)


def test_one_repeat_gives_no_interval():
    once = Repeats([trial(np.zeros(5), None, unweighted=np.ones(5), jp=np.zeros(5))])
    difference = once.difference("jp", "unweighted", "absolute")
    assert difference.estimate == -1
    assert np.isnan(difference.low)


def test_a_studys_table_has_its_released_columns_and_95_percent_intervals(monkeypatch):
    monkeypatch.setattr(wang_rudin, "EXAMPLE_METHODS", ("unweighted", "rp"))
    plan = wang_rudin.examples_plan(3, 0, sizes=[30])
    parts = [task() for task in plan.tasks[::2]]
    table = plan.combine(parts).table
    released = "example n metric method repeats loss loss_sd difference low high ess ess_share loading_x1 loading_x2"
    assert list(table.columns) == released.split()
    losses = [[each.scored(name, "absolute")[0] for _, each in parts] for name in ("rp", "unweighted")]
    row = table.query("metric == 'absolute' and method == 'rp'").iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(tuple(stats.ttest_rel(*losses).confidence_interval(0.95)))


def test_no_fit_sees_the_third_of_the_test_rows_that_is_set_aside():
    seen = []
    lineup = Lineup(("spy",), wang_rudin.SEARCH, brought={"spy": lambda train, test: seen.append(test) or np.ones(60)})
    problem = make_example(1, 60)
    (task,) = OnFreshDraws(lambda seed: problem, 1, 0, set_aside=True).tasks(lineup)
    shown = problem.X_test[~problem.y_test.isin(task().y)]
    assert len(shown) == 40
    assert np.corrcoef(np.sort(seen[0][:, 0]), np.sort(shown["X1"]))[0, 1] == pytest.approx(1)


def test_large_draws_are_sampled(monkeypatch):
    monkeypatch.setattr(draws, "MAX_ROWS", 30)
    trial = OnFreshDraws(ExampleSource("1", 50).draw, 1, 0).tasks(Lineup(("unweighted",), wang_rudin.SEARCH))[0]()
    assert len(trial.y) == len(trial.fits["unweighted"].weights) == 30


def test_a_sample_keeps_each_rows_survey_weight():
    problem = make_example(1, 50)
    some = thinned(replace(problem, sample_weight=problem.y.to_numpy(), test_weight=problem.y_test.to_numpy()), 0, 20)
    assert (list(some.sample_weight), list(some.test_weight)) == (list(some.y), list(some.y_test))


def test_a_draw_is_scored_with_its_survey_weights():
    problem = replace(make_example(1, 50), test_weight=np.repeat([1.0, 0.0], 25))
    (task,) = OnFreshDraws(lambda seed: problem, 1, 0).tasks(Lineup(("unweighted",), wang_rudin.SEARCH))
    trial = task()
    residuals = trial.target.labels(trial.fits["unweighted"].predictions) - problem.y_test
    assert trial.scored("unweighted", "absolute")[0] == pytest.approx(residuals[:25].abs().mean())
