"""The weighted, regularised linear fit (equation 7).

    minimise  sum_i w_i loss(x_i B + b0, y_i) / sum_i w_i  +  sum_j penalty_j |B_j - prior_j|²

Coefficients are one (D + 1, C) array whose last row is the intercept b0.
"""

import numpy as np
from scipy.optimize import minimize

from edrcore.arrays import Floats, row_blocks
from edrcore.methods.losses import Loss, Squared

# Softmax ignores a constant added to every intercept, and a fold may lack a class. This much keeps both finite.
INTERCEPT_PENALTY = 1e-9
MAX_NEWTON_SIZE = 400
STEP_LENGTHS = 0.5 ** np.arange(50)


def scores_of(X: Floats, coef: Floats) -> Floats:
    return np.dot(X, coef[:-1]) + coef[-1]  # with one column, `@` takes a slow path


def pull_back(X: Floats, d_scores: Floats) -> Floats:
    """The derivative in the coefficients, from that in the scores."""
    return np.concatenate([np.dot(X.T, d_scores), d_scores.sum(axis=0, keepdims=True)])


def penalty_per_row(penalty: float | Floats, n_features: int) -> Floats:
    per_row = np.full(n_features + 1, INTERCEPT_PENALTY)
    per_row[: max(np.size(penalty), n_features)] = penalty
    return per_row


def hessian(X: Floats, scores: Floats, y: Floats, shares: Floats, loss: Loss, penalties: Floats) -> Floats:
    """Second derivative in the flattened coefficients. `shares` are the weights divided by their sum."""
    size, n_outputs = X.shape[1] + 1, y.shape[1]
    total = np.zeros((size, n_outputs, size, n_outputs))
    for rows in row_blocks(len(X), size * n_outputs):
        design = np.empty((size, len(shares[rows])))
        design[:-1], design[-1] = X[rows].T, 1
        if n_outputs == 1:
            curvature = loss.curvature(scores[rows], y[rows])[:, 0, 0] * shares[rows]
            total[:, 0, :, 0] += np.dot(design * curvature, design.T)
            continue
        # Softmax's curvature is diag(p) - pp', so two products serve every pair of classes.
        chances, rooted, each = loss.mean(scores[rows]), design * np.sqrt(shares[rows]), np.arange(n_outputs)
        by_class = (rooted[:, None] * chances.T).reshape(size * n_outputs, -1)
        total -= (by_class @ by_class.T).reshape(total.shape)
        total[:, each, :, each] += (by_class @ rooted.T).reshape(size, n_outputs, size).swapaxes(0, 1)
    square = total.reshape(size * n_outputs, -1)
    square.flat[:: len(square) + 1] += 2 * penalties.repeat(n_outputs)
    return square


def fit_linear(
    X: Floats,
    y: Floats,
    weights: Floats,
    loss: Loss,
    penalty: float | Floats,
    start: Floats | None = None,
    prior: Floats | float = 0.0,
    tolerance: float = 1e-10,
    offset: Floats | None = None,
) -> Floats:
    """Newton's method, which takes one last step once it expects to gain less than `tolerance`.

    `offset` (n, C) is added to the scores. A `penalty` with D + 1 entries covers the intercept too.
    """
    shares = weights / weights.sum()
    penalties = penalty_per_row(penalty, X.shape[1])
    if isinstance(loss, Squared):
        return _least_squares(X, y if offset is None else y - offset, shares, penalties, prior)
    coef = np.zeros((X.shape[1] + 1, y.shape[1])) if start is None else start

    def scores_at(coef: Floats) -> Floats:
        return scores_of(X, coef) if offset is None else scores_of(X, coef) + offset

    def value_at(coef: Floats, scores: Floats) -> float:
        return float(shares @ loss.value(scores, y) + (penalties @ (coef - prior) ** 2).sum())

    def gradient_at(coef: Floats, scores: Floats) -> Floats:
        return (pull_back(X, loss.gradient(scores, y) * shares[:, None]) + ridges * (coef - prior)).ravel()

    ridges = 2 * penalties[:, None]
    if coef.size > MAX_NEWTON_SIZE:
        start, whitening = coef, _whitening(X, loss.mean(scores_at(coef)), shares, penalties)

        def whitened(step: Floats) -> tuple[float, Floats]:
            point = start + whitening @ step.reshape(start.shape)
            scores = scores_at(point)
            return value_at(point, scores), (whitening.T @ gradient_at(point, scores).reshape(start.shape)).ravel()

        options = {"maxiter": 300, "ftol": tolerance / 100}
        step = minimize(whitened, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options).x
        return start + whitening @ step.reshape(start.shape)

    scores, value = scores_at(coef), None
    for _ in range(100):
        gradient = gradient_at(coef, scores)
        step = np.linalg.solve(hessian(X, scores, y, shares, loss, penalties), gradient)
        gain = float(step @ gradient)
        if not gain > tolerance:
            return coef - step.reshape(coef.shape)
        value = value_at(coef, scores) if value is None else value
        for length in STEP_LENGTHS:
            moved = coef - length * step.reshape(coef.shape)
            scores = scores_at(moved)
            if (new_value := value_at(moved, scores)) <= value - 1e-4 * length * gain:
                break
        coef, value = moved, new_value
    return coef


def _least_squares(X: Floats, y: Floats, shares: Floats, penalties: Floats, prior: Floats | float) -> Floats:
    """The normal equations, which are all read from one Gram matrix of the columns, a constant and y."""
    size = X.shape[1] + 1
    gram = np.zeros((size + 1, size + 1))
    for rows in row_blocks(len(X), size):
        rooted = np.empty((size + 1, len(X[rows])))
        rooted[:-2], rooted[-2], rooted[-1] = X[rows].T, 1, y[rows, 0]
        rooted *= np.sqrt(shares[rows])
        gram += rooted @ rooted.T
    return np.linalg.solve(gram[:-1, :-1] + np.diag(penalties), gram[:-1, -1:] + penalties[:, None] * prior)


def _whitening(X: Floats, chances: Floats, shares: Floats, penalties: Floats) -> Floats:
    """Coordinates in which an average class's Hessian is the identity, so that L-BFGS needs few steps."""
    if X.shape[1] >= MAX_NEWTON_SIZE:
        return np.eye(X.shape[1] + 1)
    design = np.column_stack([X, np.ones(len(X))]) * np.sqrt(shares * np.mean(chances * (1 - chances)))[:, None]
    return np.linalg.inv(np.linalg.cholesky(design.T @ design + np.diag(2 * penalties + 1e-6))).T
