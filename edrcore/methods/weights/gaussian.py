"""The ratio of two fitted Gaussian densities (Shimodaira 2000).

Both are pulled towards their average, the means by one amount and the covariances by another, as in regularised
discriminant analysis. With a ridge on the average, this keeps one-hot, collinear and very many columns harmless.
"""

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.weights.validation import Ratios, bounded_exp, validated_ratio

# The share that is kept of the difference in means, and of the difference in covariances.
MEAN_KEPT, COVARIANCE_KEPT = (
    grid.ravel() for grid in np.meshgrid([0, 0.25, 0.5, 0.75, 1], [0, 0.25, 0.5, 0.75, 0.9, 1])
)


def gaussian(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    return validated_ratio(fit_gaussians, train, test, rng)


def fit_gaussians(train: Floats, test: Floats) -> Ratios:
    """Find coordinates z in which test rows are N(shift, 1 + stretch) and training rows N(-shift, 1 - stretch)."""
    centre = (train.mean(axis=0) + test.mean(axis=0)) / 2
    rows = np.vstack([train, test]) - centre
    # A table wider than it is long has covariances of low rank, which are cheaper in the span of its rows.
    span = np.linalg.qr(rows.T)[0] if rows.shape[1] > len(rows) else np.eye(rows.shape[1])
    train_cov, test_cov = (np.atleast_2d(np.cov(part.T)) for part in np.split(rows @ span, [len(train)]))
    variances, directions = np.linalg.eigh((train_cov + test_cov) / 2)
    ridge = rows.shape[1] / len(rows)
    whiten = directions / np.sqrt(variances + ridge)
    full_stretch, turn = np.linalg.eigh(whiten.T @ (test_cov - train_cov) @ whiten / 2)
    axes = span @ whiten @ turn

    shift = np.outer((test.mean(axis=0) - centre) @ axes, MEAN_KEPT)
    stretch = np.outer(full_stretch, COVARIANCE_KEPT)
    test_precision, train_precision = 1 / (1 + stretch), 1 / (1 - stretch)
    square, linear = (train_precision - test_precision) / 2, shift * (train_precision + test_precision)
    constant = (square * shift**2 + np.log(test_precision / train_precision) / 2).sum(axis=0)

    def ratios(rows: Floats) -> Floats:
        z = (rows - centre) @ axes
        return bounded_exp(z**2 @ square + z @ linear + constant)

    return ratios
