"""The ridge fit on a wide table, sought among a few directions that grow by one gradient at a time.

For the squared loss the directions span a Krylov space, as in Lanczos's method, which is the same for every penalty.
Each costs two passes over the table, where a direct solution grows with the cube of its width.
"""

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.losses import Loss
from edrcore.methods.solver.linear import fit_linear, scores_of

WIDE = 150  # columns
COLUMNS_PER_DIRECTION = 8  # with more directions than this allows, a direct solution is quicker
MAX_DIRECTIONS = 200


class Krylov:
    """One output's fits, shrunk towards `prior`, at any penalties. `X` may be in single precision."""

    def __init__(self, X: Floats, y: Floats, weights: Floats, loss: Loss, prior: Floats) -> None:
        self.X, self.y, self.shares, self.loss, self.prior = X, y, weights / weights.sum(), loss, prior
        self.offset = scores_of(X, prior.astype(X.dtype)).astype(float)
        room = min(X.shape[1] // COLUMNS_PER_DIRECTION, MAX_DIRECTIONS)
        self.directions, self.coordinates = np.empty((room, X.shape[1])), np.empty((room, len(X)))
        self.coef: Floats = np.zeros((1, 1))  # on the directions so far, then the intercept

    def fit(self, penalty: float, tolerance: float) -> Floats | None:
        """A fit whose objective is within the share `tolerance` of the least, or None if that takes too long."""
        while True:
            size = len(self.coef) - 1
            directions, design = self.directions[:size], self.coordinates[:size].T
            self.coef = fit_linear(
                design, self.y, self.shares, self.loss, penalty, self.coef, tolerance=1e-3, offset=self.offset
            )
            scores, slopes = scores_of(design, self.coef) + self.offset, self.coef[:-1, 0] @ directions
            pull = self.loss.gradient(scores, self.y)[:, 0] * self.shares
            gradient = pull.astype(self.X.dtype) @ self.X + 2 * penalty * slopes
            value = self.shares @ self.loss.value(scores, self.y) + penalty * slopes @ slopes
            # The penalty alone curves the objective enough to bound what is left to gain.
            if gradient @ gradient <= 4 * penalty * tolerance * value:
                return self.prior + np.append(slopes, self.coef[-1])[:, None]
            for _ in range(2):  # once leaves rounding errors that build up
                gradient -= directions @ gradient @ directions
            if size == len(self.directions) or not (length := np.linalg.norm(gradient)) > 0:
                return None
            self.directions[size] = gradient / length
            self.coordinates[size] = self.X @ self.directions[size].astype(self.X.dtype)
            self.coef = np.insert(self.coef, size, 0, axis=0)


def is_wide(X: Floats, y: Floats) -> bool:
    return X.shape[1] > WIDE and y.shape[1] == 1


def fit_ridge(
    X: Floats, y: Floats, weights: Floats, loss: Loss, penalty: float, start: Floats, prior: Floats | None = None
) -> Floats:
    """`fit_linear`, by the quicker way for the table's width."""
    prior = np.zeros_like(start) if prior is None else prior
    coef = Krylov(X.astype(np.float32), y, weights, loss, prior).fit(penalty, 1e-6) if is_wide(X, y) else None
    return fit_linear(X, y, weights, loss, penalty, start, prior) if coef is None else coef
