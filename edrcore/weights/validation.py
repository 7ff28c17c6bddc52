"""Held-out scoring, by which the estimators choose their own settings."""

from collections.abc import Iterator

import numpy as np

from edrcore.arrays import Floats, Ints, fold_labels, sample_rows

N_FOLDS = 3


def sample_both(train: Floats, test: Floats, at_most: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    return train[sample_rows(len(train), at_most, rng)], test[sample_rows(len(test), at_most, rng)]


def held_out_masks(n_train: int, n_test: int, rng: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
    """For each fold, which training rows and which test rows it holds out."""
    train_folds, test_folds = fold_labels(n_train, N_FOLDS, rng), fold_labels(n_test, N_FOLDS, rng)
    return ((train_folds == fold, test_folds == fold) for fold in range(N_FOLDS))


def separation_loss(on_train: Floats, on_test: Floats) -> Floats:
    """Log loss of telling test rows from training rows by each column of log ratios. The true ratio minimises it.

    Unlike a squared error or a likelihood it is bounded below, so one lucky huge ratio cannot win the choice.
    """
    return np.logaddexp(0, on_train).mean(axis=0) + np.logaddexp(0, -on_test).mean(axis=0)
