"""An interval for each row's value: conformal, on held-out misses divided by the size of miss to expect there.

With weights that carry the held-out rows to the test rows, it covers its level's share of the test rows, provided that
the rule for y is the same there (Tibshirani et al. 2019). With labelled test rows it needs no such assumption.
"""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.forest import ExtraTrees
from edrcore.methods.sample import Sample
from edrcore.methods.weights.kernel import effective_sample_size

N_FOLDS, N_TREES = 3, 20
FLOOR = 0.2  # of the mean miss, added to every size, so that a lucky stretch does not get an interval of no width


@dataclass(frozen=True, eq=False)
class MissSize:
    """A forest's estimate of how far off a prediction is, from the row and the prediction."""

    forests: tuple[ExtraTrees, ...]  # one for each fold
    floor: float
    on_own_rows: Floats  # from the forest that saw neither the row nor its group, or its miss would explain itself

    @classmethod
    def fit(cls, sample: Sample, held_out: Floats, rng: np.random.Generator) -> "MissSize":
        features, misses = np.hstack([sample.train, held_out]), np.abs(sample.y - held_out)
        forests, sizes, floor = [], np.empty(len(misses)), FLOOR * float(misses.mean()) + 1e-12
        for held in sample.folds(N_FOLDS, rng):
            min_leaf = max(4, len(misses) // 150)
            forests.append(
                ExtraTrees.fit(features[~held], misses[~held], N_TREES, min_leaf=min_leaf, max_features=30, rng=rng)
            )
            sizes[held] = forests[-1].predict(features[held]).ravel()
        return cls(tuple(forests), floor, sizes + floor)

    def __call__(self, rows: Floats, predicted: Floats) -> Floats:
        features = np.hstack([rows, predicted])
        return np.mean([forest.predict(features).ravel() for forest in self.forests], axis=0) + self.floor


@dataclass(frozen=True, eq=False)
class Calibration:
    scores: Floats  # held-out misses, each over its expected size
    weights: Floats

    def factor(self, level: float) -> float:
        """What to multiply an expected size by, for an interval that holds `level` of the rows."""
        n_rows = effective_sample_size(self.weights)
        reachable = min(level, n_rows / (n_rows + 1))
        # The new row counts as one more, with an unknown miss.
        share = min(reachable * (n_rows + 1) / n_rows, 1) - 1e-12
        quantile = np.quantile(self.scores, max(share, 0), weights=self.weights, method="inverted_cdf")
        # Past the largest miss, conformal intervals are infinite. An exponential tail gives a usable one.
        return float(quantile * np.log1p(-level) / np.log1p(-reachable))
