import numpy as np
import pytest
from scipy import stats

from edrcore.methods.target import Target
from edrcore.teaching.studies.engine.methods import Outcome
from edrcore.teaching.studies.engine.scoring import Repeats
from edrcore.teaching.studies.engine.trials import Trial
from edrcore.teaching.studies.papers.wang_rudin import examples_plan

NUMBER = Target.fit(np.array([-1.0, 1.0]), "regression")


def trial(y, ids, **predictions):
    outcomes = {name: Outcome(values[:, None], np.ones(10)) for name, values in predictions.items()}
    return Trial(outcomes, {}, NUMBER, y, ids)


def test_fresh_rows_give_the_paired_t_interval():
    a, b = np.random.default_rng(0).normal(size=(2, 8, 20))
    trials = [trial(np.zeros(20), None, unweighted=one, jp=two) for one, two in zip(a, b, strict=True)]
    gap = Repeats(trials).difference("jp", "unweighted", "absolute")
    expected = stats.ttest_rel(np.abs(b).mean(axis=1), np.abs(a).mean(axis=1)).confidence_interval(0.9)
    assert (gap.low, gap.high) == pytest.approx(tuple(expected))


def test_repeats_on_one_test_set_keep_its_sampling_error():
    a, b = np.random.default_rng(0).normal(size=(2, 400))
    trials = [trial(np.zeros(400), np.arange(400), unweighted=a, jp=b)] * 50
    gap = Repeats(trials).difference("jp", "unweighted", "absolute")
    expected = stats.ttest_rel(np.abs(b), np.abs(a)).confidence_interval(0.9)
    assert (gap.low, gap.high) == pytest.approx(tuple(expected), abs=1e-3)


def test_one_repeat_gives_no_interval():
    once = Repeats([trial(np.zeros(5), None, unweighted=np.ones(5), jp=np.zeros(5))])
    gap = once.difference("jp", "unweighted", "absolute")
    assert gap.estimate == -1
    assert np.isnan(gap.low)


def test_a_studys_table_has_its_released_columns_and_95_percent_intervals():
    plan = examples_plan(3, sizes=[30], methods=("unweighted", "rp"))
    parts = [task() for task in plan.tasks[::2]]
    table = plan.combine(parts).table
    released = "example n metric method repeats loss loss_sd difference low high ess ess_share loading_x1 loading_x2"
    assert list(table.columns) == released.split()
    losses = [[each.scored(name, "absolute")[0] for _, each in parts] for name in ("rp", "unweighted")]
    row = table.query("metric == 'absolute' and method == 'rp'").iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(tuple(stats.ttest_rel(*losses).confidence_interval(0.95)))
