"""Encoded rows, and the only source of validation folds."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from edrcore.arrays import Floats, Ints
from edrcore.methods.groups import row_hashes
from edrcore.methods.losses import Loss, is_classification

MANY_GROUPS = 50


@dataclass(frozen=True, eq=False)
class Sample:
    train: Floats  # (n, D), standardised
    y: Floats  # (n, C), standardised or class indicators
    test: Floats  # (m, D)
    loss: Loss
    groups: Ints | None = None  # (n,); shared by the rows of one person and by copies of one row
    shifted: bool = True  # False when there are no test rows, and `test` is the training rows again
    bounds: tuple[float, float] = (-np.inf, np.inf)  # that y cannot cross, as a count cannot fall below zero

    @property
    def n_independent(self) -> int:
        return len(self.y) if self.groups is None else len(np.unique(self.groups))

    @property
    def units(self) -> Ints:
        """Each row's group, numbered from 0. A few groups, such as sites, are too few, so each distinct row is one."""
        if self.groups is None:
            return np.arange(len(self.y))
        keys = self.groups if self.n_independent >= MANY_GROUPS else row_hashes(np.hstack([self.train, self.y]))
        return np.unique(keys, return_inverse=True)[1]

    def independent_rows(self, rng: np.random.Generator) -> Ints:
        """One row of each unit, at random."""
        order = np.arange(len(self.y)) if self.groups is None else rng.permutation(len(self.y))
        return np.sort(order[np.unique(self.units[order], return_index=True)[1]])

    def take(self, rows: np.ndarray) -> "Sample":
        """The same test rows with some of the training rows."""
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, train=self.train[rows], y=self.y[rows], groups=groups)

    def folds(self, n_folds: int, rng: np.random.Generator) -> list[np.ndarray]:
        """One mask of held-out training rows for each fold; fewer folds when there are too few rows.

        A group stays whole, and classes are spread evenly. The groups themselves are split, each under the class of its
        first row, because `StratifiedGroupKFold` loops over them in Python and takes longer than a whole fit.
        """
        groups = self.groups if self.groups is not None and self.n_independent > 1 else np.arange(len(self.y))
        _, first_rows, group = np.unique(groups, return_index=True, return_inverse=True)
        n_folds = min(n_folds, len(first_rows))
        strata = self._strata(first_rows, n_folds)
        splitter = KFold if strata is None else StratifiedKFold
        splits = splitter(n_folds, shuffle=True, random_state=int(rng.integers(2**31))).split(first_rows, strata)
        fold = np.empty(len(first_rows), int)
        for number, (_, held) in enumerate(splits):
            fold[held] = number
        return [fold[group] == number for number in range(n_folds)]

    def _strata(self, rows: Ints, n_folds: int) -> Ints | None:
        if not is_classification(self.loss):
            return None
        classes = class_numbers(self.y[rows])
        counts = np.bincount(classes)
        return np.where(counts[classes] < n_folds, counts.argmax(), classes) if counts.max() >= n_folds else None


def class_numbers(coded: Floats) -> Ints:
    """The likeliest class of each row of indicators or probabilities."""
    return coded.argmax(axis=1) if coded.shape[1] > 1 else (coded[:, 0] > 0.5).astype(int)


def by_class(coded: Floats) -> Floats:
    """A column for every class. Two classes are coded by the second one's column alone."""
    return np.hstack([1 - coded, coded]) if coded.shape[1] == 1 else coded


def as_probabilities(estimates: Floats) -> Floats:
    """The nearest valid probabilities to a regression's estimates of class indicators."""
    clipped = estimates.clip(1e-9, 1 - 1e-9)
    return clipped if clipped.shape[1] == 1 else clipped / clipped.sum(axis=1, keepdims=True)
