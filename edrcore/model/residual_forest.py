"""From held-out training residuals to the errors to expect elsewhere."""

from dataclasses import dataclass, replace

import numpy as np

from edrcore.arrays import Floats, Ints
from edrcore.methods.forest import ExtraTrees
from edrcore.methods.sample import Sample

# Rows, and the trees for that many. With more rows, the mean over them evens out more of each tree's noise.
TREES_BY_ROWS = (1500, 2000), (60, 20)
N_SCALE_FOLDS, N_SCALE_TREES = 3, 20
FLOOR = 0.2  # of the mean residual, added to every scale, so that a lucky stretch does not get an interval of no width


@dataclass(frozen=True, eq=False)
class LossForest:
    """Learns where the held-out losses are large.

    Averaging its predictions over some rows is the same as a weighted mean of the training rows' losses, so it hands
    out those weights: several models' losses can then be scored, and paired, by one common estimate.
    """

    forest: ExtraTrees
    train_leaves: list[Ints]

    @classmethod
    def fit(cls, train: Floats, losses: Floats, rng: np.random.Generator) -> "LossForest":
        """`losses` is (n, models): each model's held-out loss on each row."""
        n_trees, min_leaf = int(np.interp(len(train), *TREES_BY_ROWS)), max(5, len(train) // 200)
        forest = ExtraTrees.fit(train, losses, n_trees, min_leaf=min_leaf, max_features=30, rng=rng)
        return cls(forest, forest.leaves(train))

    def weights(self, test: Floats) -> Floats:
        """On the training rows, with mean 1."""
        weights = np.zeros(len(self.train_leaves[0]))
        for train_leaves, test_leaves in zip(self.train_leaves, self.forest.leaves(test), strict=True):
            in_train = np.bincount(train_leaves)
            weights += np.bincount(test_leaves, minlength=len(in_train))[train_leaves] / in_train[train_leaves]
        return weights / weights.mean()


@dataclass(frozen=True, eq=False)
class ResidualScale:
    """A forest's estimate of how far off a prediction is, from the row and the prediction."""

    forests: tuple[ExtraTrees, ...]  # one for each fold
    floor: float
    held_out: Floats  # each training row's scale, from the forest that saw neither that row nor its group
    scores: Floats  # each held-out residual's size, over that scale

    @classmethod
    def fit(cls, sample: Sample, held_out: Floats, rng: np.random.Generator) -> "ResidualScale":
        features, sizes = np.hstack([sample.train, held_out]), np.abs(sample.y - held_out)
        forests, scales, floor = [], np.empty(len(sizes)), FLOOR * float(sizes.mean()) + 1e-12
        options = {"min_leaf": max(4, len(sizes) // 150), "max_features": 30}
        for held in sample.folds(N_SCALE_FOLDS, rng):
            forests.append(ExtraTrees.fit(features[~held], sizes[~held], N_SCALE_TREES, **options, rng=rng))
            scales[held] = forests[-1].predict(features[held]).ravel()
        return cls(tuple(forests), floor, scales + floor, sizes[:, 0] / (scales + floor))

    def rescored(self, y: Floats, held_out: Floats) -> "ResidualScale":
        """For another model, which errs in the same places."""
        return replace(self, scores=np.abs(y - held_out)[:, 0] / self.held_out)

    def __call__(self, rows: Floats, predicted: Floats) -> Floats:
        features = np.hstack([rows, predicted])
        return np.mean([forest.predict(features).ravel() for forest in self.forests], axis=0) + self.floor
