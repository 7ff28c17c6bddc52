"""Which training rows must share a fold: one person's, and copies of one row."""

from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class RowIdentities:
    """Labelled rows as hashes, by which their copies are known.

    With a few yes-or-no columns most rows repeat by chance. Test rows then repeat training rows too, so treating every
    repeat as a copy would mislead the fit.
    """

    features: np.ndarray
    labelled: np.ndarray  # of the features and the target together
    chance: float  # that two rows are equal, if the columns are unrelated

    @classmethod
    def of(cls, rows: Floats, y: Floats, sources: tuple[str, ...]) -> "RowIdentities":
        """`sources` names the input column behind each encoded one."""
        chance = _share_of_equal_pairs(row_hashes(y))
        for encoded in pd.Series(sources).groupby(list(sources)).indices.values():
            if chance > 1e-20:  # any less decides nothing, and a wide table has thousands of columns to hash
                chance *= _share_of_equal_pairs(row_hashes(rows[:, encoded]))
        features = row_hashes(rows)
        return cls(features, features + 3 * row_hashes(y), chance)

    def copy_numbers(self) -> Ints | None:
        """A number for each row, shared by its copies; None if there are none, or if chance explains them."""
        is_chance = self.chance >= CHANCE_SHARE * _share_of_equal_pairs(self.labelled)
        return None if is_chance else pd.factorize(self.labelled)[0]

    def are_copies(self, rows: Floats, y: Floats) -> np.ndarray:
        """Which of some other labelled rows copy one of these; none of them if chance explains it."""
        n_equal = pd.Series(self.labelled).value_counts().reindex(row_hashes(rows) + 3 * row_hashes(y), fill_value=0)
        return (n_equal > 0).to_numpy() & (self.chance < CHANCE_SHARE * n_equal.mean() / len(self.labelled))


def joined_groups(groups: ArrayLike | None, copies: Ints | None, n_rows: int, origins: Ints) -> Ints | None:
    """Rows that are linked by either get one number. A row whose group is missing stands alone.

    `groups` are for the table's `n_rows`. `copies` and the result are for the rows at `origins` in it.
    """
    if groups is None:
        return copies
    codes = pd.factorize(np.ravel(groups))[0]
    if len(codes) != n_rows:
        raise InputError(f"X has {n_rows} rows and groups has {len(codes)}. Give one group for each row.")
    codes[codes < 0] = codes.max() + 1 + np.arange((codes < 0).sum())
    codes, n_rows = pd.factorize(codes[origins])[0], len(origins)
    if copies is None:
        return codes
    links = coo_array((np.ones(n_rows), (codes, n_rows + copies)), shape=(2 * n_rows, 2 * n_rows))
    joined = connected_components(links, directed=False)[1][codes]
    # A few rows that are equal across groups could chain them all together, and leave nothing to hold out.
    return joined if np.bincount(joined).max() <= max(n_rows / 2, np.bincount(codes).max()) else codes


def _share_of_equal_pairs(values: np.ndarray) -> float:
    counts = np.bincount(pd.factorize(values)[0])
    return float(counts @ (counts - 1) / max(len(values) * (len(values) - 1), 1))
