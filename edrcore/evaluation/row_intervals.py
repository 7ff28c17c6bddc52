"""An interval for each row's value: conformal, on held-out misses divided by the size of miss to expect there.

With weights that carry the held-out rows to the test rows, it covers its level's share of the test rows, provided that
the rule for y is the same there (Tibshirani et al. 2019). With labelled test rows it needs no such assumption.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from edrcore.arrays import Floats
from edrcore.weights.kernel import effective_sample_size

FLOOR = 0.2  # of the mean miss, added to every size, so that a lucky stretch does not get an interval of no width


@dataclass(frozen=True, eq=False)
class MissSize:
    """A forest's estimate of how far off a prediction is, from the row and the prediction."""

    forest: ExtraTreesRegressor
    floor: float

    @classmethod
    def fit(cls, rows: Floats, predicted: Floats, y: Floats, rng: np.random.Generator) -> "MissSize":
        features, misses = np.hstack([rows, predicted]), np.abs(y - predicted)[:, 0]
        forest = ExtraTreesRegressor(
            60,
            min_samples_leaf=max(4, len(rows) // 150),
            max_features=min(features.shape[1], 30),
            bootstrap=True,
            oob_score=True,
            random_state=int(rng.integers(2**31)),
            n_jobs=1,
        )
        return cls(forest.fit(features, misses), FLOOR * float(misses.mean()) + 1e-12)

    @property
    def on_own_rows(self) -> Floats:
        """From the trees that did not see each row, or its own miss would explain itself."""
        return self.forest.oob_prediction_ + self.floor

    def __call__(self, rows: Floats, predicted: Floats) -> Floats:
        return self.forest.predict(np.hstack([rows, predicted])) + self.floor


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
