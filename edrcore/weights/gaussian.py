"""The ratio of two fitted Gaussian densities (Shimodaira 2000).

Both are pulled towards their average, the means by one amount and the covariances by another, as in regularised
discriminant analysis. With a ridge on the average, this keeps one-hot, collinear and very many columns harmless.
"""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats, row_blocks
from edrcore.weights.validation import held_out_masks, sample_both, separation_loss

# The share that is kept of the difference in means, and of the difference in covariances. Flat weights come first.
MEAN_KEPT, COVARIANCE_KEPT = (
    grid.ravel() for grid in np.meshgrid([0, 0.25, 0.5, 0.75, 1], [0, 0.25, 0.5, 0.75, 0.9, 1])
)
MAX_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class GaussianPair:
    """In the coordinates (x - centre) @ axes, test is N(gap, 1 + stretch) and training is N(-gap, 1 - stretch)."""

    centre: Floats
    axes: Floats
    gap: Floats
    stretch: Floats

    @classmethod
    def fit(cls, train: Floats, test: Floats) -> "GaussianPair":
        train_mean, test_mean = train.mean(axis=0), test.mean(axis=0)
        train_cov, test_cov = (np.atleast_2d(np.cov(rows, rowvar=False)) for rows in (train, test))
        ridge = train.shape[1] / (len(train) + len(test))
        variances, directions = np.linalg.eigh((train_cov + test_cov) / 2)
        whiten = directions / np.sqrt(variances + ridge)
        stretch, turn = np.linalg.eigh(whiten.T @ (test_cov - train_cov) @ whiten / 2)
        axes = whiten @ turn
        return cls((train_mean + test_mean) / 2, axes, (test_mean - train_mean) / 2 @ axes, stretch)

    def log_ratio(self, rows: Floats, mean_kept: Floats, covariance_kept: Floats) -> Floats:
        """One column for each pair of settings."""
        gap, stretch = np.outer(self.gap, mean_kept), np.outer(self.stretch, covariance_kept)
        test_precision, train_precision = 1 / (1 + stretch), 1 / (1 - stretch)
        square = (train_precision - test_precision) / 2
        constant = (square * gap**2 + np.log(test_precision / train_precision) / 2).sum(axis=0)
        z = (rows - self.centre) @ self.axes
        return z**2 @ square + z @ (gap * (test_precision + train_precision)) + constant


def gaussian(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    some_train, some_test = sample_both(train, test, MAX_ROWS, rng)
    losses = np.zeros(len(MEAN_KEPT))
    for held_train, held_test in held_out_masks(len(some_train), len(some_test), rng):
        pair = GaussianPair.fit(some_train[~held_train], some_test[~held_test])
        held = some_train[held_train], some_test[held_test]
        losses += separation_loss(*(pair.log_ratio(rows, MEAN_KEPT, COVARIANCE_KEPT) for rows in held))
    best = [losses.argmin()]
    pair = GaussianPair.fit(some_train, some_test)
    blocks = row_blocks(*train.shape)
    log_ratio = np.vstack([pair.log_ratio(train[block], MEAN_KEPT[best], COVARIANCE_KEPT[best]) for block in blocks])
    return np.exp(log_ratio[:, 0] - log_ratio.max())
