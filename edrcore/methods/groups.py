"""Which training rows must share a fold: one person's, and copies of one row."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from edrcore.arrays import Floats, Ints
from edrcore.errors import InputError

CHANCE_SHARE = 0.1  # of the pairs of equal rows; generous, as related columns coincide more often than unrelated ones


def row_hashes(rows: Floats) -> np.ndarray:
    return pd.util.hash_pandas_object(pd.DataFrame(rows, copy=False), index=False).to_numpy()


def copy_numbers(train: Floats, y: Floats, sources: tuple[str, ...]) -> Ints | None:
    """A number for each row, shared by its copies; None if there are none, or if chance explains them.

    With a few yes-or-no columns most rows repeat by chance. Test rows then repeat training rows too, so holding out
    every copy would mislead the fit. `sources` names the input column behind each encoded one.
    """
    copies = pd.factorize(row_hashes(train) + 3 * row_hashes(y))[0]
    if copies.max() == len(copies) - 1:
        return None
    by_chance = _share_of_equal_pairs(row_hashes(y))
    for encoded in pd.Series(sources).groupby(list(sources)).indices.values():
        by_chance *= _share_of_equal_pairs(row_hashes(train[:, encoded]))
    return None if by_chance >= CHANCE_SHARE * _share_of_equal_pairs(copies) else copies


def joined_groups(groups: ArrayLike | None, copies: Ints | None, n_rows: int) -> Ints | None:
    """Rows that are linked by either get one number. A row whose group is missing stands alone."""
    if groups is None:
        return copies
    codes = pd.factorize(np.ravel(groups))[0]
    if len(codes) != n_rows:
        raise InputError(f"X has {n_rows} rows and groups has {len(codes)}. Give one group for each row.")
    codes[codes < 0] = codes.max() + 1 + np.arange((codes < 0).sum())
    if copies is None:
        return codes
    links = coo_array((np.ones(n_rows), (codes, n_rows + copies)), shape=(2 * n_rows, 2 * n_rows))
    joined = connected_components(links, directed=False)[1][codes]
    # A few rows that are equal across groups could chain them all together, and leave nothing to hold out.
    return joined if np.bincount(joined).max() <= max(n_rows / 2, np.bincount(codes).max()) else codes


def _share_of_equal_pairs(values: np.ndarray) -> float:
    counts = np.bincount(pd.factorize(values)[0])
    return float(counts @ (counts - 1) / (len(values) * (len(values) - 1)))
