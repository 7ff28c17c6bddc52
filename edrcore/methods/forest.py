"""Extremely randomised trees, grown one by one, and trees as plain arrays.

On a few hundred rows, `ExtraTreesRegressor` spends longer cloning, seeding and checking each tree than growing it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor
from sklearn.tree._tree import NODE_DTYPE, Tree

from edrcore.arrays import Floats, Ints, in_blocks

NODE_FIELDS = ("left_child", "right_child", "feature", "threshold", "impurity")


@dataclass(frozen=True, eq=False)
class ExtraTrees:
    trees: tuple[Tree, ...]

    @classmethod
    def fit(
        cls, rows: Floats, y: Floats, n_trees: int, *, min_leaf: int, max_features: int, rng: np.random.Generator
    ) -> "ExtraTrees":
        """`y` is (n, C)."""
        rows, state = np.asfortranarray(rows, np.float32), np.random.RandomState(rng.integers(2**31))
        options = {"min_samples_leaf": min_leaf, "max_features": min(rows.shape[1], max_features)}
        trees = (ExtraTreeRegressor(**options, random_state=state) for _ in range(n_trees))
        with config_context(skip_parameter_validation=True):
            return cls(tuple(tree.fit(rows, y, check_input=False).tree_ for tree in trees))

    def leaves(self, rows: Floats) -> list[Ints]:
        """For each tree, the leaf of each row."""
        if rows.shape[1] != self.trees[0].n_features:  # the compiled code would read past the row
            raise ValueError("The trees are for rows of another width.")
        rows = rows.astype(np.float32)
        return [tree.apply(rows) for tree in self.trees]

    def predict(self, rows: Floats) -> Floats:
        """(n, C)"""
        return in_blocks(self._total, rows, rows.shape[1] + len(self.trees)) / len(self.trees)

    def _total(self, rows: Floats) -> Floats:
        return reduce(np.add, (tree.value[at, :, 0] for tree, at in zip(self.trees, self.leaves(rows), strict=True)))

    @property
    def importances(self) -> Floats:
        return np.mean([tree.compute_feature_importances() for tree in self.trees], axis=0)

    def as_arrays(self) -> dict[str, np.ndarray]:
        """Every tree's nodes, one tree after another. A leaf's children are -1."""
        nodes = np.concatenate([tree.__getstate__()["nodes"] for tree in self.trees])
        return {name: np.ascontiguousarray(nodes[name]) for name in NODE_FIELDS} | {
            "value": np.concatenate([tree.value[:, :, 0] for tree in self.trees]),
            "sizes": np.array([tree.node_count for tree in self.trees]),
            "width": np.array([self.trees[0].n_features]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "ExtraTrees":
        """They may come from a file, so every index is checked before compiled code follows it."""
        nodes, width, trees = np.zeros(len(arrays["value"]), NODE_DTYPE), int(arrays["width"][0]), []
        for name in NODE_FIELDS:
            nodes[name] = arrays[name]
        ends = np.cumsum(arrays["sizes"])[:-1]
        for own, value in zip(np.split(nodes, ends), np.split(arrays["value"].astype(float), ends), strict=True):
            splits = np.flatnonzero(own["left_child"] != -1)
            children, columns = np.array([own["left_child"], own["right_child"]])[:, splits], own["feature"][splits]
            is_sound = (splits < children) & (children < len(own)) & (columns >= 0) & (columns < width)
            if not (len(own) and is_sound.all()):
                raise ValueError("A tree's nodes do not form a tree.")
            trees.append(Tree(width, np.ones(value.shape[1], np.intp), value.shape[1]))
            state = {"max_depth": 0, "node_count": len(own), "nodes": own.copy(), "values": value[:, :, None].copy()}
            trees[-1].__setstate__(state)
        return cls(tuple(trees))
