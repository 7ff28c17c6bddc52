"""Whether two sets of encoded rows differ: column by column, and jointly."""

import numpy as np
from scipy.stats import ks_2samp

from edrcore.arrays import Floats, sample_rows
from edrcore.methods.weights.kernel import squared_distances

ROUNDING = 0.05  # of a column's standard deviation
N_PERMUTATIONS = 999
MAX_KERNEL_ROWS = 400
MAX_QUICK_ROWS = 1000
N_SUSPECTS = 4


def without_rounding(reference: Floats, rows: Floats) -> Floats:
    """`rows`, with each value that is only a rounding away from a value of `reference` put on it.

    In a column with few values, 0.33 for 0.333333 would otherwise move a whole step of the distribution.
    """
    snapped = rows.copy()
    for known, column in zip(reference.T, snapped.T, strict=True):
        values = np.unique(known)
        nearest = values[np.searchsorted((values[1:] + values[:-1]) / 2, column)]
        np.copyto(column, nearest, where=np.abs(column - nearest) <= ROUNDING * known.std() + 1e-6)
    return snapped


def column_tests(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Each column's Kolmogorov-Smirnov distance and p-value. The test is cautious on ties."""
    result = ks_2samp(first, without_rounding(first, second), method="asymp")
    return result.statistic, result.pvalue


def joint_p_value(first: Floats, second: Floats, rng: np.random.Generator) -> float:
    """A permutation test of the maximum mean discrepancy, summed over a wide and a narrow kernel."""
    first, second = (rows[sample_rows(len(rows), MAX_KERNEL_ROWS, rng)] for rows in (first, second))
    pooled = np.vstack([first, without_rounding(first, second)])
    pooled = (pooled - pooled.mean(axis=0)) / (pooled.std(axis=0) + 1e-12)
    distances = squared_distances(pooled, pooled)
    distances /= np.median(distances.ravel()[:: len(pooled) // 50 * 2 + 1]) or 1.0
    wide = np.exp(-distances.clip(max=15).astype(np.float32))  # the cap keeps single precision from underflowing
    kernel = wide + np.square(np.square(wide))
    sides = np.r_[np.full(len(first), 1 / len(first)), np.full(len(second), -1 / len(second))].astype(np.float32)
    splits = np.vstack([sides, rng.permuted(np.tile(sides, (N_PERMUTATIONS, 1)), axis=1)])
    discrepancies = np.einsum("ij,ij->i", splits @ (kernel - kernel.mean()), splits)
    return float(np.mean(discrepancies >= discrepancies[0] - 1e-4 * abs(discrepancies[0])))


def clearest_difference(reference: Floats, rows: Floats, min_distance: float, significance: float) -> int | None:
    """The column in which `rows` differ most from `reference`, if that is by much and beyond doubt.

    Only the few columns whose deciles moved most are tested, which keeps it quick enough for `predict`.
    """
    rng = np.random.default_rng(0)
    reference, rows = (each[sample_rows(len(each), MAX_QUICK_ROWS, rng)] for each in (reference, rows))
    deciles, slack = np.quantile(reference, [0.1, 0.5, 0.9], axis=0), ROUNDING * reference.std(axis=0) + 1e-6
    cuts = np.vstack([deciles - slack, deciles + slack])
    moved = np.max([np.abs((reference < cut).mean(axis=0) - (rows < cut).mean(axis=0)) for cut in cuts], axis=0)
    suspects = np.argsort(-moved, kind="stable")[:N_SUSPECTS]
    if moved[suspects[0]] < min_distance / 2:
        return None
    distances, p_values = column_tests(reference[:, suspects], rows[:, suspects])
    clear = (distances >= min_distance) & (p_values * rows.shape[1] < significance)
    return int(suspects[np.argmax(distances * clear)]) if clear.any() else None
