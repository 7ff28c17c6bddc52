"""The objective's steps as autograd primitives. Both argmins are differentiated implicitly (section 3.4)."""

from collections.abc import Callable

import numpy as np
from autograd.extend import defvjp, defvjp_argnums, primitive

from edrcore.arrays import Floats, Ints
from edrcore.solver.linear import fit_linear, hessian, penalty_per_row, scores_of
from edrcore.solver.losses import Loss
from edrcore.weights.kernel import gaussian_kernel, mean_one, rough_kernel

# From here on `exp` is most of the work, and single precision errs far less than sampling does.
ROUGH_FROM_ROWS = 1000


class UlsifPass:
    """One uLSIF solve on projected rows, which keeps its kernel matrices for the reverse pass."""

    def __init__(self, centre_rows: Ints, sigma: float, gamma: float) -> None:
        self.centre_rows, self.sigma, self.gamma = centre_rows, sigma, gamma

    def forward(self, train: Floats, test: Floats) -> Floats:
        centres = test[self.centre_rows]
        kernel = rough_kernel if len(train) + len(test) >= ROUGH_FROM_ROWS else gaussian_kernel
        self.on_train, self.on_test = kernel(train, centres, self.sigma), kernel(test, centres, self.sigma)
        self.system = self.on_train.T @ self.on_train / len(train) + self.gamma * np.eye(len(centres))
        self.alpha = np.linalg.solve(self.system, _times(np.full(len(test), 1 / len(test)), self.on_test))
        self.ratio = _times(self.alpha, self.on_train.T)
        return self.ratio

    def backward(self, train: Floats, test: Floats, d_ratio: Floats) -> tuple[Floats, Floats]:
        adjoint = np.linalg.solve(self.system, _times(d_ratio, self.on_train))
        n, m = len(train), len(test)
        centres = test[self.centre_rows]
        # The derivative in the training kernel matrix has rank two, and in the test one rank one.
        left = np.array([d_ratio - _times(adjoint / n, self.on_train.T), self.ratio / -n])
        d_train, d_centres = self._through_kernel(self.on_train, train, centres, left, np.array([self.alpha, adjoint]))
        d_test, d_centres_too = self._through_kernel(self.on_test, test, centres, np.full((1, m), 1 / m), adjoint[None])
        d_test[self.centre_rows] += d_centres + d_centres_too
        return d_train, d_test

    def _through_kernel(
        self, kernel: Floats, rows: Floats, centres: Floats, left: Floats, right: Floats
    ) -> tuple[Floats, Floats]:
        """Derivatives in the rows and in the centres, when the derivative in `kernel` is left' right."""

        def pull(points: Floats, own: Floats, others: Floats, theirs: Floats, matrix: Floats) -> Floats:
            moments = np.concatenate([theirs[None], theirs * others.T[:, None]])
            sums = _times(moments.reshape(-1, len(others)), matrix).reshape(-1, *own.shape)
            sums = np.einsum("kri,ri->ki", sums, own)
            return (sums[1:] - points.T * sums[0]).T / self.sigma**2

        return pull(rows, left, centres, right, kernel.T), pull(centres, right, rows, left, kernel)


def _times(vectors: Floats, kernel: Floats) -> Floats:
    """The product in the kernel's precision, since NumPy would copy the whole matrix to the vectors'."""
    return (vectors.astype(kernel.dtype, copy=False) @ kernel).astype(float, copy=False)


@primitive
def ulsif_ratio(train: Floats, test: Floats, solve: UlsifPass) -> Floats:
    """φ(u)'α on the training rows, before clipping at zero (equations 9 to 11)."""
    return solve.forward(train, test)


def _ulsif_vjp(argnums: tuple[int, ...], _: Floats, args: tuple, __: dict) -> Callable[[Floats], tuple[Floats, ...]]:
    train, test, solve = args

    def vjp(d_ratio: Floats) -> tuple[Floats, ...]:
        both = solve.backward(train, test, d_ratio)
        return tuple(both[argnum] for argnum in argnums)

    return vjp


@primitive
def weighted_fit(X: Floats, weights: Floats, y: Floats, loss: Loss, penalty: float, start: Floats | None) -> Floats:
    return fit_linear(X, y, weights, loss, penalty, start)


def _fit_vjp(argnums: tuple[int, ...], coef: Floats, args: tuple, _: dict) -> Callable[[Floats], tuple[Floats, ...]]:
    X, weights, y, loss, penalty, _ = args

    def vjp(d_coef: Floats) -> tuple[Floats, ...]:
        shares = weights / weights.sum()
        curvature = hessian(X, y, shares, coef, loss, penalty_per_row(penalty, X.shape[1]))
        adjoint = np.linalg.solve(curvature, d_coef.ravel()).reshape(coef.shape)
        scores, moved = scores_of(X, coef), scores_of(X, adjoint)
        slope = loss.slope(scores, y)
        bent = np.einsum("iab,ib->ia", loss.curvature(scores, y), moved)
        d_X = -shares[:, None] * (np.dot(slope, adjoint[:-1].T) + np.dot(bent, coef[:-1].T))
        d_shares = -(slope * moved).sum(axis=1)
        both = d_X, (d_shares - shares @ d_shares) / weights.sum()
        return tuple(both[argnum] for argnum in argnums)

    return vjp


@primitive
def row_losses(X: Floats, coef: Floats, y: Floats, loss: Loss) -> Floats:
    return loss.value(scores_of(X, coef), y)


def _losses_vjp(argnums: tuple[int, ...], _: Floats, args: tuple, __: dict) -> Callable[[Floats], tuple[Floats, ...]]:
    X, coef, y, loss = args

    def vjp(d_losses: Floats) -> tuple[Floats, ...]:
        pull = loss.slope(scores_of(X, coef), y) * d_losses[:, None]
        both = np.dot(pull, coef[:-1].T), np.vstack([X.T @ pull, pull.sum(axis=0)])
        return tuple(both[argnum] for argnum in argnums)

    return vjp


@primitive
def clipped_mean_one(ratio: Floats) -> Floats:
    """Equation 8, rescaled: otherwise both terms of the objective fall as the weights shrink towards zero."""
    return mean_one(np.maximum(ratio, 0))


def _clip_vjp(weights: Floats, ratio: Floats) -> Callable[[Floats], Floats]:
    mean = np.maximum(ratio, 0).mean() or np.inf
    return lambda d_weights: (d_weights - d_weights @ weights / len(weights)) * (ratio > 0) / mean


defvjp_argnums(ulsif_ratio, _ulsif_vjp)
defvjp_argnums(weighted_fit, _fit_vjp)
defvjp_argnums(row_losses, _losses_vjp)
defvjp(clipped_mean_one, _clip_vjp)
