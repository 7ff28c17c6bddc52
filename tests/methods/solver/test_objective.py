import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge

from edrcore.methods.losses import Squared
from edrcore.methods.solver import primitives
from edrcore.methods.solver.objective import Objective, Tuning
from edrcore.methods.solver.primitives import UlsifPass
from edrcore.methods.solver.subspaces import canonical, random_basis, similarity

TUNING = Tuning(sigma=0.6, gamma=0.01, penalty=0.01)


def set_up(sample, k):
    rng = np.random.default_rng(3)
    return Objective.build(sample, k, 0.2, rng), random_basis(5, k, rng)


def gradient_error(objective, A, step=1e-6):
    numeric = np.zeros_like(A)
    for index in np.ndindex(A.shape):
        nudge = np.zeros_like(A)
        nudge[index] = step
        up, down = (objective.evaluate(A + side * nudge, TUNING).value for side in (1, -1))
        numeric[index] = (up - down) / (2 * step)
    return np.abs(objective.with_gradient(A, TUNING)[1]() - numeric).max() / np.abs(numeric).max()


@pytest.mark.parametrize("k", [1, 2, 4])
def test_the_gradient_matches_finite_differences(sample, k):
    assert gradient_error(*set_up(sample, k)) < 1e-5


def test_the_gradient_check_notices_a_wrong_derivative(make_sample, monkeypatch):
    right = UlsifPass.backward
    monkeypatch.setattr(UlsifPass, "backward", lambda *args: (right(*args)[0], 0.9 * right(*args)[1]))
    assert gradient_error(*set_up(make_sample(Squared()), 1)) > 1e-3


def test_single_precision_on_many_rows_changes_little(make_sample, monkeypatch):
    objective, A = set_up(make_sample(Squared(), n=2000), 2)
    rough, rough_gradient = objective.with_gradient(A, TUNING)
    monkeypatch.setattr(primitives, "ROUGH_FROM_ROWS", np.inf)
    exact, gradient = objective.with_gradient(A, TUNING)
    assert rough.value != exact.value
    assert rough.value == pytest.approx(exact.value, rel=1e-4)
    assert_allclose(rough_gradient(), gradient(), atol=1e-3)


def test_the_value_is_equation_six(make_sample):
    sample = make_sample(Squared())
    objective, A = set_up(sample, 2)
    u, v, y = sample.train @ A, sample.test @ A, sample.y[:, 0]
    phi, psi = (np.exp(-cdist(rows, v[objective.centre_rows], "sqeuclidean") / (2 * 0.6**2)) for rows in (u, v))
    alpha = np.linalg.solve(phi.T @ phi / len(u) + 0.01 * np.eye(phi.shape[1]), psi.mean(axis=0))
    w = np.maximum(phi @ alpha, 0)
    w /= w.mean()
    errors = Ridge(0.01 * len(u)).fit(u, y, sample_weight=w).predict(u) - y
    assert objective.evaluate(A, TUNING).value == pytest.approx(np.mean(w * errors**2) + 0.2 * np.mean(w**2))


def test_the_value_depends_on_the_span_alone(sample):
    objective, A = set_up(sample, 3)
    turned = A @ random_basis(3, 3, np.random.default_rng(1))
    assert objective.evaluate(turned, TUNING).value == pytest.approx(objective.evaluate(A, TUNING).value)
    assert_allclose(canonical(turned), canonical(A), atol=1e-10)
    assert similarity(canonical(A), A) == pytest.approx(1)
