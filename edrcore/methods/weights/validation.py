"""How an estimator chooses its settings: by how well its ratio tells held-out test rows from training rows.

A ratio w says that a row is a test row with probability w / (1 + w), and the true ratio has the lowest Brier score.
That score is bounded, so one lucky huge ratio cannot win, as it can under a squared error or a likelihood.
"""

from collections.abc import Callable, Sequence

import numpy as np

from edrcore.arrays import Floats, in_blocks

Basis = Callable[[Floats], Floats]  # rows to features
Ratios = Callable[[Floats], Floats]  # features to ratios, with a column for each setting that the estimator tries
FitRatios = Callable[[Floats, Floats], Ratios]  # from the training and the test rows' features

N_FOLDS = 3
MAX_ROWS = 10_000  # of each table, for fitting; every training row gets a weight
MAX_CELLS = 3_000_000
BASIS_WIDTH = 500  # about the most features that a basis makes from a narrow table
TINY = 1e-150


def validated_ratio(
    fit: FitRatios,
    train: Floats,
    test: Floats,
    rng: np.random.Generator,
    bases: Sequence[Basis] = (np.asarray,),
    max_rows: int = MAX_ROWS,
) -> Floats:
    """The training rows' ratios under the best basis and setting, or ones if no shift shows."""
    some_train, some_test = (shuffled_sample(rows, rng, max_rows) for rows in (train, test))
    trials = [held_out_ratios(fit, basis(some_train), basis(some_test)) for basis in bases]
    on_train, on_test = (np.hstack(parts) for parts in zip(*trials, strict=True))
    best = best_column(on_train, on_test)
    if best is None:
        return np.ones(len(train))
    position, setting = divmod(best, on_train.shape[1] // len(bases))
    basis = bases[position]
    ratios = fit(basis(some_train), basis(some_test))
    return on_every_row(lambda rows: ratios(basis(rows))[:, setting].copy(), train, some_train)


def on_every_row(ratio: Callable[[Floats], Floats], train: Floats, fitted: Floats) -> Floats:
    """Apply a ratio that was fitted on a sample, `fitted`, to all the training rows in bounded memory."""

    width = max(train.shape[1], BASIS_WIDTH)
    # An outlier that the fit never saw could otherwise take all the weight.
    most = in_blocks(ratio, fitted, width).max() if len(fitted) < len(train) else np.inf
    return np.minimum(in_blocks(ratio, train, width), most)


def shuffled_sample(rows: Floats, rng: np.random.Generator, max_rows: int = MAX_ROWS) -> Floats:
    return rows[rng.permutation(len(rows))[: min(max_rows, MAX_CELLS // rows.shape[1])]]


def held_out_ratios(fit: FitRatios, train: Floats, test: Floats) -> tuple[Floats, Floats]:
    """Each table's out-of-fold ratios, scaled as weights are: to mean 1 on the training rows."""
    on_train, on_test = [], []
    for fold in range(N_FOLDS):
        held = slice(fold, None, N_FOLDS)
        ratios = fit(np.delete(train, held, axis=0), np.delete(test, held, axis=0))
        weights = ratios(train[held])
        mean = weights.mean(axis=0) + TINY
        on_train.append(weights / mean)
        on_test.append(ratios(test[held]) / mean)
    return np.vstack(on_train), np.vstack(on_test)


def best_column(on_train: Floats, on_test: Floats) -> int | None:
    """The column with the lowest Brier score, or None unless it beats flat weights by one standard error.

    When the tables barely overlap, the score keeps improving until one row holds all the weight. So only columns that
    keep √n effective rows compete or, failing that, the one that keeps the most.
    """
    losses = (on_train / (1 + on_train)) ** 2, (1 / (1 + on_test)) ** 2
    scores = losses[0].mean(axis=0) + losses[1].mean(axis=0)
    effective = on_train.sum(axis=0) ** 2 / ((on_train**2).sum(axis=0) + TINY)
    best = int(np.where(effective >= min(np.sqrt(len(on_train)), effective.max()), scores, np.inf).argmin())
    error = np.sqrt(sum(loss[:, best].var() / len(loss) for loss in losses))
    flat = 0.5  # a probability of one half costs a quarter on each table
    return best if scores[best] + error < flat else None


def bounded_exp(log_ratio: Floats) -> Floats:
    """Far enough from overflow and underflow for one such ratio to be divided by another."""
    return np.exp(np.clip(log_ratio, -300, 300))
