"""The levels of one category column: which get an indicator of their own, and which share one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints
from edrcore.tables.schema.values import count_labels, factorize, match_labels

MAX_LEVELS = 100
GAP, POOL = "(missing)", "(other)"


@dataclass(frozen=True, eq=False)
class Levels:
    names: tuple[str, ...]  # one per indicator
    shares: Floats  # of the training rows, per indicator
    labels: tuple[str, ...]  # every label seen in training
    indicators: Ints  # of each label, then of a gap; -1 if training had no gap
    n_pooled: int

    @classmethod
    def fit(cls, column: pd.Series) -> "Levels":
        codes, labels = factorize(column)
        counts = count_labels(codes, len(labels))
        # Ties go by label, so that the order of the rows does not matter.
        common = np.flatnonzero(counts >= min(max(len(codes) // 100, 2), 10))
        kept = sorted(common, key=lambda at: (-counts[at], labels[at]))[:MAX_LEVELS]
        if len(kept) == len(labels) - 1:  # a pool of one would only hide its name
            kept = list(np.arange(len(labels)))
        kept.sort(key=labels.__getitem__)
        names = [labels[at] for at in kept]
        indicators = np.full(len(labels) + 1, len(kept))
        indicators[kept] = np.arange(len(kept))
        if n_pooled := len(labels) - len(kept):
            names.append(POOL)
        indicators[-1] = -1
        if counts.sum() < len(codes):
            indicators[-1] = len(names)
            names.append(GAP)
        shares = np.bincount(indicators[codes], minlength=len(names)) / len(codes)
        return cls(tuple(names), shares, tuple(labels), indicators, n_pooled)

    def locate(self, column: pd.Series) -> Ints:
        """Each row's indicator, or -1 for a value that training never had."""
        codes, labels = factorize(column)
        known = match_labels(labels, self.labels)
        return np.append(np.where(known >= 0, self.indicators[known], -1), self.indicators[-1])[codes]

    def is_pooled(self, column: pd.Series) -> np.ndarray:
        """Which rows have a level that was too rare in training for an indicator of its own."""
        pool = len(self.labels) - self.n_pooled if self.n_pooled else -2
        return self.locate(column) == pool

    def write(self, column: pd.Series, out: Floats) -> None:
        """Fill `out` with the indicators. An unseen value gets the training shares: the effect of an average level."""
        indicators = self.locate(column)
        np.equal(indicators[:, None], np.arange(len(self.names)), out=out)
        out[indicators < 0] = self.shares
