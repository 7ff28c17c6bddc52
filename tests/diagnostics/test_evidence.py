from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn.metrics import log_loss, roc_auc_score

from edrcore import make_example
from edrcore.diagnostics.bias import conditional_variance, remaining_divergence
from edrcore.diagnostics.loss import estimate_losses, standard_error
from edrcore.diagnostics.risk import risk_weights
from edrcore.diagnostics.shift import _column_p_values, check_shift
from edrcore.diagnostics.simulation import simulate
from edrcore.evaluation.metrics import mean_error
from edrcore.model import LinearModel, Target, encode
from edrcore.solver.losses import Squared
from edrcore.solver.sample import Sample


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("number", "axis", "slope", "intercept", "estimate", "test_loss"),
    [
        (1, 0, 0.2, 0.5, 0.01 + 1 / 12, 0.01 + 1 / 12),
        (1, 1, 1.0, 0.1, 0.01 + 0.04 / 12, 0.01 + 0.04 / 12),
        (2, 0, 1.2, 0.0, 0.01, 0.01 + 1 / 6),
        (2, 1, 1.2, 0.0, 0.01, 0.01 + 0.04 / 6),
    ],
)
def test_simulation_gives_the_exact_bias(rng, number, axis, slope, intercept, estimate, test_loss):
    problem = make_example(number)
    encoder, _, _ = encode(problem.X, problem.y, problem.X_test, "regression")
    coef = np.zeros((13, 1))
    coef[axis], coef[-1] = slope * encoder.scale[axis], intercept + slope * encoder.mean[axis]
    model = LinearModel(encoder, Target(Squared()), coef)
    truth = simulate(partial(make_example, number), model, np.eye(12)[:, [axis]], "squared", 200, rng)
    assert truth.expected_estimate == pytest.approx(estimate, rel=0.06)
    assert truth.test_loss == pytest.approx(test_loss, rel=0.04)
    assert 0 < truth.standard_error < 0.05


def test_the_divergence_left_by_a_projection_is_the_gaussian_one(rng):
    train, test = rng.normal(size=(4000, 2)), rng.normal([0.5, 0.6], size=(4000, 2))
    sample = Sample(train, train[:, :1], test, Squared())
    assert remaining_divergence(sample, np.exp(0.5 * train[:, 0]), rng) == pytest.approx(np.expm1(0.36), rel=0.2)
    assert remaining_divergence(sample, np.ones(4000), rng) == pytest.approx(np.expm1(0.61), rel=0.2)


def test_conditional_variance_leaves_out_what_the_projection_explains(rng):
    u = rng.normal(size=(4000, 1))
    assert conditional_variance(u, 3 * u[:, 0] + 0.5 * rng.normal(size=4000), np.ones(4000)) == pytest.approx(
        0.25, rel=0.1
    )


def test_risk_weights_carry_the_losses_to_the_test_population(rng):
    train, test = rng.uniform(-1, 1, (1000, 5)), rng.uniform(0, 1, (1000, 5))
    losses = (train[:, :1] + 1) * rng.exponential(size=(1000, 1))
    assert np.average(losses[:, 0], weights=risk_weights(train, test, losses, rng)) == pytest.approx(1.5, rel=0.1)


@pytest.mark.parametrize(("metric", "mean"), [("absolute", 1.0), ("zero_one", 0.1)])
def test_intervals_cover_about_nine_times_in_ten(rng, metric, mean):
    draw = rng.exponential if metric == "absolute" else lambda size: (rng.random(size) < mean).astype(float)
    covered = [
        mean in estimate_losses(metric, draw(size=(150, 2)), np.ones(150), 10**9, None).model for _ in range(500)
    ]
    assert 0.85 < np.mean(covered) < 0.95


def test_copies_of_a_row_in_one_group_add_no_certainty(rng):
    values = rng.normal(size=50)
    copied = standard_error(np.repeat(values, 4), np.ones(200), np.arange(200) // 4)
    assert copied == pytest.approx(standard_error(values, np.ones(50)))


def test_column_p_values_match_scipy(rng):
    train, test = rng.normal(size=(90, 4)).round(1), rng.normal(0.3, size=(70, 4)).round(1)
    assert _column_p_values(train, test) == pytest.approx(ks_2samp(train, test, method="asymp").pvalue)


def shift_of(X, X_test, rng):
    encoder, _, sample = encode(X, rng.normal(size=len(X)), X_test, "regression")
    return check_shift(encoder, sample, np.ones(len(X)), X_test, rng)


def test_a_changed_correlation_is_a_shift_in_no_single_column(rng):
    X, X_test = (rng.multivariate_normal([0, 0], [[1, r], [r, 1]], 200) for r in (0.7, -0.7))
    shift = shift_of(X, X_test, rng)
    assert shift.detected
    assert not shift.moved


def test_rows_beyond_the_range_and_unseen_categories_are_counted(rng):
    X = pd.DataFrame({"x": np.linspace(0, 1, 40), "site": ["a", "b"] * 20})
    shift = shift_of(X, pd.DataFrame({"x": [0.5, 2, -1, 0.1, 0.2], "site": ["a", "a", "c", "b", "b"]}), rng)
    assert (shift.n_out_of_range, shift.n_unseen) == (2, 1)


def test_class_metrics_match_scikit_learn(rng):
    y, scores = rng.choice(["a", "b", "c"], 100), rng.normal(size=(100, 3))
    target = Target.fit(y, "classification")
    chances = target.probabilities(scores)
    assert mean_error("log_loss", target, scores, y) == pytest.approx(log_loss(y, chances))
    assert mean_error("auc", target, scores, y) == pytest.approx(1 - roc_auc_score(y, chances, multi_class="ovr"))
