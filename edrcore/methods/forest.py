"""Extremely randomised trees, grown one by one.

On a few hundred rows, `ExtraTreesRegressor` spends longer cloning, seeding and checking each tree than growing it.
"""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from edrcore.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class ExtraTrees:
    trees: tuple[ExtraTreeRegressor, ...]

    @classmethod
    def fit(
        cls, rows: Floats, y: Floats, n_trees: int, *, min_leaf: int, max_features: int, rng: np.random.Generator
    ) -> "ExtraTrees":
        """`y` is (n, C)."""
        rows, state = np.asfortranarray(rows, np.float32), np.random.RandomState(rng.integers(2**31))
        options = {"min_samples_leaf": min_leaf, "max_features": min(rows.shape[1], max_features)}
        trees = tuple(ExtraTreeRegressor(**options, random_state=state) for _ in range(n_trees))
        with config_context(skip_parameter_validation=True):
            return cls(tuple(tree.fit(rows, y, check_input=False) for tree in trees))

    def leaves(self, rows: Floats) -> list[Ints]:
        """For each tree, the leaf of each row."""
        rows = rows.astype(np.float32)
        return [tree.tree_.apply(rows) for tree in self.trees]

    def predict(self, rows: Floats) -> Floats:
        """(n, C)"""
        values = (tree.tree_.value[leaves, :, 0] for tree, leaves in zip(self.trees, self.leaves(rows), strict=True))
        return np.asarray(sum(values)) / len(self.trees)
