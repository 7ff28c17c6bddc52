"""Nearest-neighbour weights: test rows per training row, in the ball that reaches a row's k nearest training rows.

Loog (2012) counts the test rows nearest to each training row, which stays noisy at any sample size. Widening the count
to k neighbours makes it converge. Rows at the same distance are all in or all out, so their order does not matter.
"""

import numpy as np

from edrcore.arrays import Floats, in_blocks
from edrcore.methods.weights.kernel import squared_distances
from edrcore.methods.weights.validation import Ratios, validated_ratio

NEIGHBOUR_SHARES = 0.5 ** np.arange(1, 9)  # k, as a share of the training rows
MAX_ROWS = 2_000
TIE = 1e-9  # squared distances closer than this differ only by rounding


def nearest(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    return validated_ratio(fit_neighbours, train, test, rng, max_rows=MAX_ROWS)


def fit_neighbours(train: Floats, test: Floats) -> Ratios:
    ks = np.ceil(NEIGHBOUR_SHARES * len(train)).astype(int)

    def on_block(rows: Floats) -> Floats:
        # Entry 0 of a training row's sorted distances is the row itself.
        to_train, to_test = (np.sort(squared_distances(rows, table), axis=1) for table in (train, test))
        radii = to_train[:, ks] + TIE
        counts = [
            test_row.searchsorted(radius) / train_row.searchsorted(radius)
            for train_row, test_row, radius in zip(to_train, to_test, radii, strict=True)
        ]
        return np.array(counts)

    return lambda rows: in_blocks(on_block, rows, len(train) + len(test))
