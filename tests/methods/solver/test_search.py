import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from edrcore import InputError
from edrcore.methods.losses import Squared
from edrcore.methods.sample import Sample
from edrcore.methods.solver import descent
from edrcore.methods.solver.descent import Stop
from edrcore.methods.solver.objective import Objective
from edrcore.methods.solver.search import HEAT_STEPS, SearchSettings, choose_lam, search
from edrcore.methods.solver.starts import SHORTLIST, screened_starts


def run(sample, k=1, **options):
    return search(sample, SearchSettings(k, 0.15, 3, **options), np.random.default_rng(0))


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5])
def test_every_dimension_gives_orthonormal_paths(make_sample, k):
    found = run(make_sample(Squared()), k)
    for restart in found.restarts:
        assert len(restart.path) == len(restart.objectives) > 0
        for A in (*restart.path, restart.result.projection):
            assert_allclose(A.T @ A, np.eye(k), atol=1e-8)
    assert (found.restarts[0].stop is Stop.NO_FREEDOM) == (k == 5)


def test_descent_lowers_the_objective(sample):
    found = run(sample, starts="random")
    assert np.mean([r.objectives[-1] for r in found.restarts]) < 0.9 * np.mean(
        [r.objectives[0] for r in found.restarts]
    )


def test_only_the_leader_goes_on_after_the_first_steps(make_sample):
    restarts = run(make_sample(Squared())).restarts
    leader = min(restarts, key=lambda restart: restart.objectives[: HEAT_STEPS + 1][-1])
    assert [r.stop is Stop.BEHIND for r in restarts] == [r is not leader for r in restarts]
    assert all(len(r.path) <= HEAT_STEPS + 1 for r in restarts if r is not leader)


def test_with_every_column_kept_the_seed_does_not_move_the_weights(make_sample):
    sample, settings = make_sample(Squared()), SearchSettings(5, 0.15, 3)
    first, second = (search(sample, settings, np.random.default_rng(seed)) for seed in (1, 2))
    assert first.best.weights.std() > 0
    assert_array_equal(first.best.weights, second.best.weights)


def test_parallel_restarts_equal_serial_ones(make_sample):
    serial, parallel = (run(make_sample(Squared()), n_jobs=n_jobs) for n_jobs in (None, 2))
    for a, b in zip(serial.restarts, parallel.restarts, strict=True):
        assert_array_equal(a.path, b.path)


def test_a_failed_restart_is_kept_and_the_rest_go_on(make_sample, monkeypatch):
    real, calls = descent._conjugate_gradient, []

    def fails_first(*args):
        calls.append(1)
        if len(calls) == 1:
            raise np.linalg.LinAlgError("singular")
        return real(*args)

    monkeypatch.setattr(descent, "_conjugate_gradient", fails_first)
    found = run(make_sample(Squared()))
    assert (found.restarts[0].stop, found.restarts[0].error) == (Stop.FAILED, "singular")
    assert found.winner != 0


def test_when_every_restart_fails_the_error_says_so(make_sample):
    sample = make_sample(Squared())
    sample.y[0] = np.nan
    with pytest.raises(InputError, match="Every restart failed"):
        search(sample, SearchSettings(1, 0.15, 3, "random"), np.random.default_rng(0))


def test_screening_a_wide_table_finds_the_feature_in_few_evaluations(make_sample, monkeypatch):
    sample = make_sample(Squared(), n=300, n_features=500)
    sample.y[:, 0] = np.abs(sample.train[:, 123])
    sample.test[:, 123] = np.abs(sample.test[:, 123])
    real, calls = Objective.screen, []
    monkeypatch.setattr(Objective, "screen", lambda *args: calls.append(1) or real(*args))
    rng = np.random.default_rng(0)
    starts = screened_starts(Objective.build(sample, 1, 0.15, rng), None, 1, 3, rng)
    assert any(start.projection[123, 0] == 1 for start in starts)
    assert len(calls) < SHORTLIST + 15


def test_validation_lowers_lambda_only_where_a_high_one_would_dodge_the_shift():
    rng = np.random.default_rng(0)
    X, X_test = rng.normal(size=(150, 2)), rng.normal([1.2, 0], [0.4, 1], size=(100, 2))
    y = (np.abs(X[:, :1]) + 0.3 * X[:, 1:] + rng.normal(0, 0.05, (150, 1))) / 0.7
    chosen = [choose_lam(Sample(X, y, X_test, Squared()), SearchSettings(k, 0.15, 1), rng) for k in (1, 2)]
    assert chosen[0] < chosen[1] == 1  # with both directions kept every λ ties, and the steadiest is taken
