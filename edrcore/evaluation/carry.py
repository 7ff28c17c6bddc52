"""Carrying held-out training errors over to the test rows.

A forest learns where the out-of-fold losses are large. Averaging its predictions over the test rows is the same as
a weighted mean of the training rows' losses, so the estimate is handed out as those weights: several models' losses
can then be scored, and paired, by one common estimate.
"""

import numpy as np

from edrcore.arrays import Floats, sample_rows
from edrcore.methods.forest import ExtraTrees

N_TREES = 60
MAX_TEST_ROWS = 5000


def carry_weights(train: Floats, test: Floats, losses: Floats, rng: np.random.Generator) -> Floats:
    """Mean-1 weights on the training rows. `losses` is (n, models): each model's out-of-fold loss on each row."""
    forest = ExtraTrees.fit(train, losses, N_TREES, min_leaf=max(5, len(train) // 200), max_features=30, rng=rng)
    test = test[sample_rows(len(test), MAX_TEST_ROWS, rng)]
    weights = np.zeros(len(train))
    for train_leaves, test_leaves in zip(forest.leaves(train), forest.leaves(test), strict=True):
        in_train = np.bincount(train_leaves)
        weights += np.bincount(test_leaves, minlength=len(in_train))[train_leaves] / in_train[train_leaves]
    return weights / weights.mean()
