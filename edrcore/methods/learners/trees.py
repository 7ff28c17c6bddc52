"""The flexible model's two tree ensembles."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import trim_mean
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingClassifier, HistGradientBoostingRegressor

from edrcore.arrays import Floats, row_blocks, sample_rows
from edrcore.methods.losses import Absolute, is_classification
from edrcore.methods.sample import Sample, class_numbers
from edrcore.methods.solver.linear import scores_of

MAX_FOREST_ROWS = 5000
MAX_SPLIT_FEATURES = 30
TRIM = 0.3  # of the trees' answers at each end, which moves a skewed target's prediction towards its median
MAX_ROUNDS = 150
MAX_TREES = 600  # for many classes, each of which has a tree in every round
PATIENCE = 8


@dataclass(frozen=True, eq=False)
class Forest:
    """Extremely randomised trees, which may also split on the linear model's scores."""

    trees: ExtraTreesRegressor
    ridge_coef: Floats
    median: bool  # whether it aims at the median, and not the mean

    @classmethod
    def fit(cls, sample: Sample, ridge_coef: Floats, n_trees: int, rng: np.random.Generator) -> "Forest":
        part = sample.take(sample_rows(len(sample.y), MAX_FOREST_ROWS, rng))
        features = np.hstack([part.train, scores_of(part.train, ridge_coef)])
        trees = ExtraTreesRegressor(
            n_trees,
            min_samples_leaf=2,
            max_features=min(features.shape[1], int(np.clip(0.6 * features.shape[1], 4, MAX_SPLIT_FEATURES))),
            random_state=int(rng.integers(2**31)),
            n_jobs=1,
        )
        return cls(trees.fit(features, part.y.squeeze()), ridge_coef, isinstance(sample.loss, Absolute))

    def predict(self, rows: Floats) -> Floats:
        features = np.hstack([rows, scores_of(rows, self.ridge_coef)]).astype(np.float32)
        if not self.median:
            return self.trees.predict(features).reshape(len(rows), -1)
        blocks = row_blocks(len(rows), 2 * len(self.trees))
        return np.concatenate([trim_mean(self._neighbours(features[block]), TRIM) for block in blocks])[:, None]

    def _neighbours(self, features: Floats) -> Floats:
        """The training targets in each row's leaves. A leaf holds about two, which its mean and variance give back."""
        values = []
        for tree in self.trees:
            leaves = tree.apply(features, check_input=False)
            mean, deviation = tree.tree_.value[leaves, 0, 0], np.sqrt(tree.tree_.impurity[leaves].clip(0))
            values += [mean - deviation, mean + deviation]
        return np.array(values)


@dataclass(frozen=True, eq=False)
class Boosting:
    estimator: HistGradientBoostingClassifier | HistGradientBoostingRegressor
    n_outputs: int

    def predict(self, rows: Floats) -> Floats:
        if isinstance(self.estimator, HistGradientBoostingRegressor):
            return self.estimator.predict(rows)[:, None]
        chances, seen = np.zeros((len(rows), max(self.n_outputs, 2))), self.estimator.classes_  # a fold may lack one
        chances[:, seen] = self.estimator.predict_proba(rows) if len(seen) > 1 else 1
        return chances[:, -self.n_outputs :]


def fit_boosting(
    sample: Sample, rng: np.random.Generator, *, held: Sample | None = None, rounds: int = MAX_ROUNDS
) -> Boosting:
    """Stops early when `held` rows no longer gain."""
    n_rows, n_outputs = sample.y.shape
    options = {
        "max_iter": min(rounds, max(MAX_TREES // n_outputs, 20)),
        "learning_rate": 0.15,
        "max_leaf_nodes": int(np.clip(n_rows // 40, 6, 20 if n_rows < 5000 else 31)),
        "min_samples_leaf": int(np.clip(n_rows // 40, 3, 20)),
        "max_features": 0.5 if sample.train.shape[1] > 4 else 1.0,
        "max_bins": 127 if n_rows < 5000 else 255,
        "early_stopping": False,
        "n_iter_no_change": PATIENCE,
        "random_state": int(rng.integers(2**31)),
    }
    y: np.ndarray
    y_held: np.ndarray | None
    if is_classification(sample.loss):
        booster = HistGradientBoostingClassifier(l2_regularization=3, **options)
        y, y_held = class_numbers(sample.y), None if held is None else class_numbers(held.y)
    else:
        loss = "absolute_error" if isinstance(sample.loss, Absolute) else "squared_error"
        booster = HistGradientBoostingRegressor(loss=loss, **options)
        y, y_held = sample.y[:, 0], None if held is None else held.y[:, 0]
    stopping = {}
    if held is not None and y_held is not None:
        known = np.isin(y_held, y) if is_classification(sample.loss) else np.ones(len(y_held), bool)
        stopping = {"X_val": held.train[known], "y_val": y_held[known]} if known.any() else {}
    return Boosting(booster.set_params(early_stopping=bool(stopping)).fit(sample.train, y, **stopping), n_outputs)
