import numpy as np
import pytest
from scipy import stats

from edrcore.evaluation.metrics import mean_error
from edrcore.model import Target
from edrcore.studies.engine.scoring import Scoreboard, error_and_influence
from edrcore.studies.engine.trials import Outcome, Trial

NUMBER = Target.fit(np.array([-1.0, 1.0]), "regression")


def trial(y, ids, **predictions):
    outcomes = {name: Outcome(scores[:, None], 1.0, 0.0, None) for name, scores in predictions.items()}
    return Trial(NUMBER, y, ids, 10, outcomes, {})


@pytest.mark.parametrize(
    ("metric", "n_classes"), [("absolute", 0), ("squared", 0), ("zero_one", 2), ("log_loss", 3), ("auc", 2), ("auc", 3)]
)
def test_error_matches_the_metric_and_influence_its_finite_differences(metric, n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=30) if n_classes else rng.normal(size=30)
    target = Target.fit(y, "classification" if n_classes else "regression")
    scores = rng.normal(size=(30, 3 if n_classes == 3 else 1)).round(1)  # with ties
    weights = rng.exponential(size=30)
    error, influence = error_and_influence(metric, target, scores, y, weights)
    assert error == pytest.approx(mean_error(metric, target, scores, y, weights))
    nudged = [mean_error(metric, target, scores, y, weights * np.exp(1e-6 * row)) for row in np.eye(30)]
    assert influence == pytest.approx((np.array(nudged) - error) / 1e-6, abs=1e-5)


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


def test_auc_is_undefined_with_one_class():
    target = Target.fit(np.array([0, 1]), "classification")
    assert np.isnan(error_and_influence("auc", target, np.zeros((4, 1)), np.ones(4, int), np.ones(4))[0])
