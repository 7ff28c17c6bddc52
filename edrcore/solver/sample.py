"""The numbers that the solver works on."""

from dataclasses import dataclass, replace

import numpy as np

from edrcore.arrays import Floats, Ints, fold_labels, sample_rows
from edrcore.solver.losses import Loss


@dataclass(frozen=True, eq=False)
class Sample:
    train: Floats  # (n, D), standardised
    y: Floats  # (n, C), standardised or class indicators
    test: Floats  # (m, D)
    loss: Loss
    groups: Ints | None = None  # (n,); rows of one group share a fold
    shifted: bool = True  # False when there are no test rows, and `test` is the training rows again

    def take(self, rows: np.ndarray) -> "Sample":
        """The same test rows with some of the training rows."""
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, train=self.train[rows], y=self.y[rows], groups=groups)

    def thinned(self, at_most: int, rng: np.random.Generator) -> "Sample":
        if max(len(self.train), len(self.test)) <= at_most:
            return self
        fewer = self.take(sample_rows(len(self.train), at_most, rng))
        return replace(fewer, test=self.test[sample_rows(len(self.test), at_most, rng)])

    def folds(self, n_folds: int, rng: np.random.Generator) -> list[np.ndarray]:
        """One mask of held-out training rows for each fold; fewer folds when there are too few rows."""
        _, group = np.unique(np.arange(len(self.y)) if self.groups is None else self.groups, return_inverse=True)
        if group.max() == 0:
            group = np.arange(len(self.y))
        labels = fold_labels(group.max() + 1, n_folds, rng)[group]
        return [labels == fold for fold in range(labels.max() + 1)]
