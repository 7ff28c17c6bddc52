"""The levels of one category column: which get an indicator of their own, and which share one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints

MAX_LEVELS = 100
MISSING, POOL = "(missing)", "(other)"


@dataclass(frozen=True, eq=False)
class Levels:
    names: tuple[str, ...]  # one per indicator
    shares: Floats  # of the training rows, per indicator
    labels: tuple[str, ...]  # every label seen in training
    indicators: Ints  # of each label, then of a missing value; -1 if training had none
    n_pooled: int

    @classmethod
    def fit(cls, column: pd.Series) -> "Levels":
        counts = column.value_counts(sort=False).loc[lambda each: each > 0]  # by label, so ties ignore the rows' order
        common = counts[counts >= min(max(len(column) // 100, 2), 10)].nlargest(MAX_LEVELS)
        is_kept = counts.index.isin(common.index) | (len(common) == len(counts) - 1)  # a pool of one only hides a name
        names, n_pooled = list(counts.index[is_kept]), int((~is_kept).sum())
        indicators = np.where(is_kept, np.cumsum(is_kept) - 1, len(names))
        names += [POOL] * bool(n_pooled) + [MISSING] * column.hasnans
        indicators = np.append(indicators, len(names) - 1 if column.hasnans else -1)
        sizes = np.bincount(indicators.clip(0), np.append(counts, column.isna().sum()), len(names))
        return cls(tuple(names), sizes / len(column), tuple(counts.index), indicators, n_pooled)

    def locate(self, column: pd.Series) -> Ints:
        """Each row's indicator, or -1 for a value that training never had."""
        known = pd.Index(self.labels).get_indexer(column.cat.categories)
        return np.append(np.where(known >= 0, self.indicators[known], -1), self.indicators[-1])[column.cat.codes]

    def is_pooled(self, column: pd.Series) -> np.ndarray:
        """Which rows have a level that was too rare in training for an indicator of its own."""
        pool = len(self.labels) - self.n_pooled if self.n_pooled else -2
        return self.locate(column) == pool

    def write(self, column: pd.Series, out: Floats) -> None:
        """Fill `out` with the indicators. An unseen value gets the training shares: the effect of an average level."""
        indicators = self.locate(column)
        np.equal(indicators[:, None], np.arange(len(self.names)), out=out)
        out[indicators < 0] = self.shares
