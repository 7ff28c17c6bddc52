"""Nearest-neighbour weights: test rows per training row among a row's k nearest.

Loog (2012) counts the test rows nearest to each training row, which stays noisy at any sample size. Widening the count
to k neighbours makes it converge, and leave-one-out validation chooses k. Equal rows count as one neighbour, so that
the order of tied rows does not matter.
"""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from edrcore.arrays import Floats, row_blocks
from edrcore.weights.validation import sample_both

MAX_ROWS = 2_000
MAX_NEIGHBOURS = 400


def nearest(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    some_train, some_test = sample_both(train, test, MAX_ROWS, rng)
    points, position = np.unique(np.vstack([some_train, some_test]), axis=0, return_inverse=True)
    n_train, n_test = (np.bincount(part, minlength=len(points)) for part in np.split(position, [len(some_train)]))
    index = NearestNeighbors(algorithm="brute").fit(points)
    neighbours = index.kneighbors(points, min(MAX_NEIGHBOURS, len(points)), return_distance=False)
    k = choose_k(n_train[neighbours].cumsum(axis=1), n_test[neighbours].cumsum(axis=1))
    if k is None:
        return np.ones(len(train))
    near = (index.kneighbors(train[block], k, return_distance=False) for block in row_blocks(len(train), k))
    return np.concatenate([n_test[rows].sum(axis=1) / np.maximum(n_train[rows].sum(axis=1), 1) for rows in near])


def choose_k(train_near: Floats, test_near: Floats) -> int | None:
    """The k that best predicts each row's table from the other rows (Brier score), or None if ignoring them is better.

    Entry (i, k - 1) counts a table's rows at the k points nearest to point i, starting with itself.
    """
    train_here, test_here = train_near[:, 0], test_near[:, 0]
    test_share = test_here.sum() / (train_here.sum() + test_here.sum())
    others = train_near + test_near - 1
    # One imaginary row at the overall share stands in when there are no others.
    for_train, for_test = (test_near + test_share) / (others + 1), (test_near - 1 + test_share) / (others + 1)
    losses = train_here @ for_train**2 + test_here @ (1 - for_test) ** 2
    return int(losses.argmin()) + 1 if losses.min() < train_here.sum() * test_share else None
