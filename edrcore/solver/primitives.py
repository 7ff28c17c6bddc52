"""The objective's steps as autograd primitives. Both argmins are differentiated implicitly (section 3.4)."""

from collections.abc import Callable, Sequence

import numpy as np
from autograd.extend import defvjp, defvjp_argnums, primitive

from edrcore.arrays import Floats, Ints
from edrcore.solver.linear import fit_linear, hessian, penalty_per_row, scores_of
from edrcore.solver.losses import Loss
from edrcore.weights.kernel import gaussian_kernel, mean_one


class UlsifPass:
    """One uLSIF solve on projected rows, which keeps its kernel matrices for the reverse pass."""

    def __init__(self, centre_rows: Ints, sigma: float, gamma: float) -> None:
        self.centre_rows, self.sigma, self.gamma = centre_rows, sigma, gamma

    def forward(self, train: Floats, test: Floats) -> Floats:
        centres = test[self.centre_rows]
        self.on_train = gaussian_kernel(train, centres, self.sigma)
        self.on_test = gaussian_kernel(test, centres, self.sigma)
        self.system = self.on_train.T @ self.on_train / len(train) + self.gamma * np.eye(len(centres))
        self.alpha = np.linalg.solve(self.system, np.full(len(test), 1 / len(test)) @ self.on_test)
        self.ratio = self.on_train @ self.alpha
        return self.ratio

    def backward(self, train: Floats, test: Floats, d_ratio: Floats) -> tuple[Floats, Floats]:
        adjoint = np.linalg.solve(self.system, d_ratio @ self.on_train)
        n, m = len(train), len(test)
        # The derivative in the training kernel matrix has rank two, and in the test one rank one.
        train_terms = [(d_ratio - self.on_train @ adjoint / n, self.alpha), (-self.ratio / n, adjoint)]
        centres = test[self.centre_rows]
        d_train, d_centres = self._through_kernel(self.on_train, train, centres, train_terms)
        d_test, d_centres_too = self._through_kernel(self.on_test, test, centres, [(np.full(m, 1 / m), adjoint)])
        d_test[self.centre_rows] += d_centres + d_centres_too
        return d_train, d_test

    def _through_kernel(
        self, kernel: Floats, rows: Floats, centres: Floats, terms: Sequence[tuple[Floats, Floats]]
    ) -> tuple[Floats, Floats]:
        """Derivatives in the rows and the centres, when that in `kernel` is the sum of the outer products `terms`."""
        rows_1, centres_1 = (np.vstack([points.T, np.ones(len(points))]) for points in (rows, centres))
        left, right = (np.array(side)[:, None] for side in zip(*terms, strict=True))
        by_row = (left * ((right * centres_1) @ kernel.T)).sum(axis=0)
        by_centre = (right * ((left * rows_1) @ kernel)).sum(axis=0)
        d_rows, d_centres = (
            (sums[:-1] - points[:-1] * sums[-1]).T / self.sigma**2
            for sums, points in ((by_row, rows_1), (by_centre, centres_1))
        )
        return d_rows, d_centres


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
