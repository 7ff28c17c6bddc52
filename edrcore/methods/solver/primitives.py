"""The objective's steps as autograd primitives. Both argmins are differentiated implicitly (section 3.4)."""

from collections.abc import Callable
from functools import partial

import numpy as np
from autograd.extend import defvjp, defvjp_argnums, primitive

from edrcore.arrays import Floats, Ints
from edrcore.methods.losses import Loss
from edrcore.methods.solver.linear import fit_linear, hessian, penalty_per_row, pull_back, scores_of
from edrcore.methods.solver.subspaces import project
from edrcore.methods.weights.kernel import gaussian_kernel, mean_one, rough_kernel

# From here on `exp` is most of the work, and single precision errs far less than sampling does.
ROUGH_FROM_ROWS = 1000


class UlsifPass:
    """One uLSIF solve on projected rows, which keeps its kernel matrix for the reverse pass."""

    def __init__(self, centre_rows: Ints, sigma: float, gamma: float) -> None:
        self.centre_rows, self.sigma, self.gamma = centre_rows, sigma, gamma

    def forward(self, train: Floats, test: Floats) -> Floats:
        n, m = len(train), len(test)
        self.rows, self.centres = np.concatenate([train, test]), test[self.centre_rows]
        kernel = rough_kernel if n + m >= ROUGH_FROM_ROWS else gaussian_kernel
        # One block for both tables: the allocator reuses one, but may hand two back to the system on every call.
        self.kernel = kernel(self.rows, self.centres, self.sigma)
        self.on_train = self.kernel[:n]
        self.system = self.on_train.T @ self.on_train / n + self.gamma * np.eye(len(self.centres))
        self.alpha = np.linalg.solve(self.system, _times(np.full(m, 1 / m), self.kernel[n:]))
        self.ratio = _times(self.alpha, self.on_train.T)
        return self.ratio

    def backward(self, d_ratio: Floats) -> tuple[Floats, Floats]:
        """Derivatives in the training and the test rows."""
        n, m = len(self.on_train), len(self.rows) - len(self.on_train)
        adjoint = np.linalg.solve(self.system, _times(d_ratio, self.on_train))
        # The derivative in the kernel matrix is by_row' by_centre, of rank two.
        by_row, by_centre = np.zeros((2, n + m), self.kernel.dtype), np.array([self.alpha, adjoint])
        by_row[0, :n] = d_ratio - _times(adjoint / n, self.on_train.T)
        by_row[1, :n], by_row[1, n:] = self.ratio / -n, 1 / m
        d_rows = self._pull(self.rows, by_row, self.centres, by_centre, self.kernel.T)
        d_rows[n + self.centre_rows] += self._pull(self.centres, by_centre, self.rows, by_row, self.kernel)
        return d_rows[:n], d_rows[n:]

    def _pull(self, points: Floats, own: Floats, others: Floats, theirs: Floats, kernel: Floats) -> Floats:
        """The derivative in `points`, when that in `kernel` (others x points) is theirs' own."""
        own, others, theirs = (values.astype(kernel.dtype, copy=False) for values in (own, others, theirs))
        moments = np.concatenate([theirs[None], theirs * others.T[:, None]])
        sums = np.einsum("kri,ri->ki", (moments.reshape(-1, len(others)) @ kernel).reshape(-1, *own.shape), own)
        return (sums[1:] - points.T * sums[0]).T / self.sigma**2


def _times(vectors: Floats, kernel: Floats) -> Floats:
    """The product in the kernel's precision, since NumPy would copy the whole matrix to the vectors'."""
    return (vectors.astype(kernel.dtype, copy=False) @ kernel).astype(float, copy=False)


@primitive
def projected(A: Floats, rows: Floats) -> Floats:
    """autograd's own `dot` spends more time on shapes than on the product."""
    return project(rows, A)


@primitive
def ulsif_ratio(train: Floats, test: Floats, solve: UlsifPass) -> Floats:
    """φ(u)'α on the training rows, before clipping at zero (equations 9 to 11)."""
    return solve.forward(train, test)


@primitive
def weighted_fit(X: Floats, weights: Floats, y: Floats, loss: Loss, penalty: float, start: Floats | None) -> Floats:
    return fit_linear(X, y, weights, loss, penalty, start, tolerance=1e-7)


def _fit_backward(
    d_coef: Floats, coef: Floats, X: Floats, weights: Floats, y: Floats, loss: Loss, penalty: float, _: object
) -> tuple[Floats, Floats]:
    shares, scores = weights / weights.sum(), scores_of(X, coef)
    curvature = hessian(X, scores, y, shares, loss, penalty_per_row(penalty, X.shape[1]))
    adjoint = np.linalg.solve(curvature, d_coef.ravel()).reshape(coef.shape)
    moved = scores_of(X, adjoint)
    gradient = loss.gradient(scores, y)
    curved = np.einsum("iab,ib->ia", loss.curvature(scores, y), moved)
    d_X = -shares[:, None] * (np.dot(gradient, adjoint[:-1].T) + np.dot(curved, coef[:-1].T))
    d_shares = -np.einsum("ia,ia->i", gradient, moved)
    return d_X, (d_shares - shares @ d_shares) / weights.sum()


@primitive
def weighted_loss(X: Floats, coef: Floats, weights: Floats, y: Floats, loss: Loss) -> float:
    return float(weights @ loss.value(scores_of(X, coef), y)) / len(y)


def _loss_backward(d_loss: float, _: float, X: Floats, coef: Floats, weights: Floats, y: Floats, loss: Loss) -> tuple:
    scores, d_sum = scores_of(X, coef), d_loss / len(y)
    pull = loss.gradient(scores, y) * (weights * d_sum)[:, None]
    return np.dot(pull, coef[:-1].T), pull_back(X, pull), loss.value(scores, y) * d_sum


@primitive
def weight_variance(weights: Floats, lam: float) -> float:
    return lam * float(weights @ weights) / len(weights)


@primitive
def clipped_mean_one(ratio: Floats) -> Floats:
    """Equation 8, rescaled: otherwise both terms of the objective fall as the weights shrink towards zero."""
    return mean_one(np.maximum(ratio, 0))


def _clip_vjp(weights: Floats, ratio: Floats) -> Callable[[Floats], Floats]:
    mean = np.maximum(ratio, 0).mean() or np.inf
    return lambda d_weights: (d_weights - d_weights @ weights / len(weights)) * (ratio > 0) / mean


def _define_backward(function: Callable, backward: Callable[..., tuple]) -> None:
    """`backward(d_result, result, *args)` gives the leading arguments' derivatives together, as they share work."""

    def vjp(argnums: tuple[int, ...], result: Floats, args: tuple, d_result: Floats) -> tuple:
        return tuple(map(backward(d_result, result, *args).__getitem__, argnums))

    defvjp_argnums(function, lambda argnums, result, args, _: partial(vjp, argnums, result, args))


defvjp(projected, lambda _, __, rows: lambda d_projected: np.dot(rows.T, d_projected))
_define_backward(ulsif_ratio, lambda d_ratio, _, train, test, solve: solve.backward(d_ratio))
_define_backward(weighted_fit, _fit_backward)
_define_backward(weighted_loss, _loss_backward)
defvjp(weight_variance, lambda _, weights, lam: lambda d_term: weights * (2 * lam * d_term / len(weights)))
defvjp(clipped_mean_one, _clip_vjp)
