from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsRegressor

from edrcore.assess.estimates import Evaluation
from edrcore.methods.learners.own import Own
from edrcore.methods.losses import Logistic, Squared
from edrcore.methods.sample import Sample
from edrcore.methods.target import Predicted, Target
from edrcore.model.held_out import Folds
from edrcore.model.residual_forest import LossForest

NUMBER, COIN = Target(Squared()), Target(Logistic(), np.array([0, 1]))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def of_misses(n_test=np.inf, groups=None, **misses):
    predictions = {name: Predicted(np.asarray(each, float)[:, None]) for name, each in misses.items()}
    return Evaluation(NUMBER, np.zeros(len(misses["a"])), predictions, n_test, groups=groups)


def held_out_by(learner, folds):
    return folds.joined([learner.fit(fitting, None)[0].predicted(rows) for fitting, rows in folds]).values


@pytest.mark.parametrize("copies", [1, 3])
def test_a_model_that_memorises_noise_gets_no_credit_from_held_out_rows(rng, copies):
    X, y = (np.repeat(rng.normal(size=(200, width)), copies, axis=0) for width in (3, 1))
    memory = Own(KNeighborsRegressor(1), NUMBER)
    folds = Folds(Sample(X, y, X, Squared(), np.arange(len(y)) // copies), seed=0)
    held_out = held_out_by(memory, folds)
    assert np.mean((held_out - y) ** 2) == pytest.approx(2 * y.var(), rel=0.25)


def test_held_out_predictions_come_back_in_the_rows_order(rng):
    X = rng.random((300, 1))
    near = Own(KNeighborsRegressor(1), NUMBER)
    held_out = held_out_by(near, Folds(Sample(X, X, X, Squared()), seed=0))
    assert held_out == pytest.approx(X, abs=0.05)


def test_the_loss_forests_weights_take_the_losses_to_the_test_population(rng):
    train, test = rng.uniform(-1, 1, (1000, 5)), rng.uniform(0, 1, (1000, 5))
    losses = (train[:, :1] + 1) * rng.exponential(size=(1000, 1))
    assert np.average(losses[:, 0], weights=LossForest.fit(train, losses, rng).weights(test)) == pytest.approx(
        1.5, rel=0.1
    )


@pytest.mark.parametrize("n_rows", [30, 200])
def test_intervals_cover_about_nine_times_in_ten(rng, n_rows):
    numbers = [1 in of_misses(a=rng.laplace(size=n_rows)).loss("a", "absolute") for _ in range(400)]
    tosses = (
        Evaluation(COIN, rng.random(n_rows) < 0.2, {"a": Predicted(np.zeros((n_rows, 1)))}, np.inf) for _ in range(400)
    )
    assert 0.86 < np.mean(numbers) < 0.95
    assert 0.86 < np.mean([0.2 in each.loss("a", "zero_one") for each in tosses]) < 0.96


def test_a_few_test_rows_widen_the_interval_by_their_own_luck(rng):
    misses = rng.laplace(size=2000)
    interval = of_misses(50, a=misses).loss("a", "absolute")
    assert np.mean([np.abs(rng.laplace(size=50)).mean() in interval for _ in range(500)]) == pytest.approx(
        0.9, abs=0.04
    )


def test_a_difference_has_the_paired_t_interval_and_copies_add_no_certainty(rng):
    a, b = rng.exponential(size=(2, 400))
    gap = of_misses(a=a, b=b).difference("a", "b", "absolute")
    assert (gap.low, gap.high) == pytest.approx(tuple(stats.ttest_rel(a, b).confidence_interval(0.9)), abs=1e-3)
    copied = of_misses(groups=np.arange(1600) // 4, a=a.repeat(4), b=b.repeat(4))
    assert astuple(copied.difference("a", "b", "absolute")) == pytest.approx(astuple(gap))


def test_a_gain_must_be_clear_and_worth_having_and_rest_on_data_that_can_rank(rng):
    b = rng.exponential(size=300)
    evaluation = of_misses(a=0.8 * b, tiny=0.99 * b, lucky=0.93 * rng.permutation(b), b=b)
    assert [evaluation.is_gain(name, "b", "absolute") for name in ("a", "tiny", "lucky")] == [True, False, False]
    assert 0 in replace(evaluation, can_rank=False).difference("a", "b", "absolute")


@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_intervals_scale_with_the_unit_and_an_exact_model_leaves_nothing_to_gain(rng, unit):
    misses = rng.exponential(size=50)
    scaled, plain = (of_misses(a=misses * each).loss("a", "squared") for each in (unit, 1))
    assert np.array(astuple(scaled)) / unit**2 == pytest.approx(astuple(plain))
    assert not of_misses(a=misses * 1e-8, b=misses * 1e-7).is_gain("a", "b", "absolute")
