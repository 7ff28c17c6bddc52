from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from edrcore import EDRRegressor, diagnose, make_example
from edrcore.assess.bias import conditional_variance, remaining_divergence
from edrcore.assess.simulation import simulate
from edrcore.methods.learners.base import Fit
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.losses import Squared
from edrcore.methods.sample import Sample
from edrcore.methods.target import Target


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
    model = EDRRegressor(n_restarts=1).fit(problem.X, problem.y, problem.X_test).model_
    encoder, coef = model.schema.encoder, np.zeros((13, 1))
    coef[axis], coef[-1] = slope * encoder.scale[axis], intercept + slope * encoder.mean[axis]
    chosen, line = (
        replace(model.chosen, projection=np.eye(12)[:, [axis]]),
        Fit(LinearModel(coef, Squared()), model.weights),
    )
    truth = simulate(
        partial(make_example, number),
        replace(model, target=Target(Squared()), chosen=chosen, fits={"reweighted": line}),
        "squared",
    )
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


def shift_of(X, X_test, rng):
    y = rng.normal(size=len(X))
    return diagnose(EDRRegressor(n_restarts=1).fit(X, y, X_test), X, y, X_test).shift


def test_a_changed_correlation_is_a_shift_in_no_single_column(rng):
    X, X_test = (rng.multivariate_normal([0, 0], [[1, r], [r, 1]], 200) for r in (0.7, -0.7))
    shift = shift_of(X, X_test, rng)
    assert shift.detected
    assert not shift.moved


def test_rows_beyond_the_range_and_unseen_categories_are_counted(rng):
    X = pd.DataFrame({"x": np.linspace(0, 1, 40), "site": ["a", "b"] * 20})
    shift = shift_of(X, pd.DataFrame({"x": [0.5, 2, -1, 0.1, 0.2], "site": ["a", "a", "c", "b", "b"]}), rng)
    assert (shift.n_out_of_range, shift.n_unseen) == (2, 1)
