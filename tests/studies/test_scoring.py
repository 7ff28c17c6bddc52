import numpy as np
import pytest
from scipy import stats

from edrcore.core.target import Target
from edrcore.studies.engine.scoring import Scoreboard
from edrcore.studies.engine.trials import Outcome, Trial

NUMBER = Target.fit(np.array([-1.0, 1.0]), "regression")


def trial(y, ids, **predictions):
    outcomes = {name: Outcome(scores[:, None], 1.0, 0.0, None) for name, scores in predictions.items()}
    return Trial(NUMBER, y, ids, 10, outcomes, {})


def test_fresh_rows_give_the_paired_t_interval():
    rng = np.random.default_rng(0)
    trials = [trial(np.zeros(20), None, unweighted=rng.normal(size=20), jp=rng.normal(size=20)) for _ in range(8)]
    board = Scoreboard(trials, "absolute")
    gap = board.difference("jp")
    expected = stats.ttest_rel(board.losses("jp"), board.losses("unweighted")).confidence_interval()
    assert (gap.low, gap.high) == pytest.approx(tuple(expected))


def test_repeats_on_one_test_set_keep_its_sampling_error():
    a, b = np.random.default_rng(0).normal(size=(2, 400))
    trials = [trial(np.zeros(400), np.arange(400), unweighted=a, jp=b)] * 50
    gap = Scoreboard(trials, "absolute").difference("jp")
    expected = stats.ttest_rel(np.abs(b), np.abs(a)).confidence_interval()
    assert (gap.low, gap.high) == pytest.approx(tuple(expected), abs=1e-3)


def test_one_repeat_gives_no_interval():
    gap = Scoreboard([trial(np.zeros(5), None, unweighted=np.ones(5), jp=np.zeros(5))], "absolute").difference("jp")
    assert gap.mean == -1
    assert np.isnan(gap.low)
