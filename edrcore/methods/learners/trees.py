"""The flexible model's two tree ensembles."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax
from scipy.stats import trim_mean
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from edrcore.arrays import Floats, Ints, in_blocks, sample_rows
from edrcore.methods.forest import ExtraTrees
from edrcore.methods.losses import Absolute, is_classification
from edrcore.methods.sample import Sample, by_class, class_numbers
from edrcore.methods.solver.linear import scores_of

MAX_FOREST_ROWS = 5000
MAX_SPLIT_FEATURES = 30
TRIM = 0.3  # of the trees' answers at each end, which moves a skewed target's prediction towards its median
MAX_ROUNDS = 150
MAX_TREES = 600  # for many classes, each of which has a tree in every round


@dataclass(frozen=True, eq=False)
class Forest:
    """Extremely randomised trees, which may also split on the linear model's scores."""

    trees: ExtraTrees
    ridge_coef: Floats
    median: bool  # whether it aims at the median, and not the mean

    @classmethod
    def fit(cls, sample: Sample, ridge_coef: Floats, n_trees: int, rng: np.random.Generator) -> "Forest":
        part = sample.take(sample_rows(len(sample.y), MAX_FOREST_ROWS, rng))
        features = np.hstack([part.train, scores_of(part.train, ridge_coef)])
        n_tried = int(np.clip(0.6 * features.shape[1], 4, MAX_SPLIT_FEATURES))
        trees = ExtraTrees.fit(features, part.y, n_trees, min_leaf=2, max_features=n_tried, rng=rng)
        return cls(trees, ridge_coef, isinstance(sample.loss, Absolute))

    def predict(self, rows: Floats) -> Floats:
        features = np.hstack([rows, scores_of(rows, self.ridge_coef)])
        if not self.median:
            return self.trees.predict(features)
        return in_blocks(self._trimmed_mean, features, 2 * len(self.trees.trees))[:, None]

    def _trimmed_mean(self, features: Floats) -> Floats:
        """Of the training targets in a row's leaves. A leaf holds about two, which its mean and variance give back."""
        values = []
        for tree, leaves in zip(self.trees.trees, self.trees.leaves(features), strict=True):
            mean, deviation = tree.value[leaves, 0, 0], np.sqrt(tree.impurity[leaves].clip(0))
            values += [mean - deviation, mean + deviation]
        return trim_mean(values, TRIM)


@dataclass(frozen=True, eq=False)
class Boosting:
    """scikit-learn's histogram boosting, as plain trees, which are quicker to apply and can be saved."""

    trees: tuple[ExtraTrees, ...]  # for each score
    baseline: Floats
    classes: Ints | None  # that it has seen, since a fold may lack one
    n_outputs: int

    @classmethod
    def of(cls, booster: HistGradientBoostingClassifier | HistGradientBoostingRegressor, n_outputs: int) -> "Boosting":
        forests = []
        for trees in zip(*booster._predictors, strict=True):
            nodes = np.concatenate([tree.nodes for tree in trees])
            arrays = {
                "left_child": np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
                "right_child": np.where(nodes["is_leaf"], -1, nodes["right"].astype(int)),
                "feature": nodes["feature_idx"],
                "threshold": nodes["num_threshold"],
                "impurity": np.zeros(len(nodes)),
                "value": nodes["value"][:, None] * len(trees),  # their mean is then the sum
                "sizes": np.array([len(tree.nodes) for tree in trees]),
                "width": np.array([booster.n_features_in_]),
            }
            forests.append(ExtraTrees.from_arrays(arrays))
        return cls(tuple(forests), booster._baseline_prediction, getattr(booster, "classes_", None), n_outputs)

    @property
    def n_rounds(self) -> int:
        return len(self.trees[0].trees)

    def predict(self, rows: Floats) -> Floats:
        scores = self.baseline + np.hstack([each.predict(rows) for each in self.trees])
        if self.classes is None:
            return scores
        chances = np.zeros((len(rows), max(self.n_outputs, 2)))
        seen = by_class(expit(scores)) if scores.shape[1] == 1 else softmax(scores, axis=1)
        chances[:, self.classes] = seen if len(self.classes) > 1 else 1
        return chances[:, -self.n_outputs :]


def fit_boosting(
    sample: Sample,
    rng: np.random.Generator,
    *,
    coarse: bool = False,
    held: Sample | None = None,
    rounds: int = MAX_ROUNDS,
) -> Boosting:
    """Stops early when `held` rows no longer gain. `coarse` trees take half the time, and err about as much."""
    n_rows, n_outputs = sample.y.shape
    rate, patience, max_leaves, min_leaf = (0.25, 6, 12, 10) if coarse else (0.15, 8, 20, 20)
    options = {
        "max_iter": min(rounds, max(MAX_TREES // n_outputs, 20)),
        "learning_rate": rate,
        "max_leaf_nodes": int(np.clip(n_rows // 40, 6, np.clip(n_rows // 160, max_leaves, 31))),
        "min_samples_leaf": int(np.clip(n_rows // 40, 3, min_leaf)),
        "max_features": 0.5 if sample.train.shape[1] > 4 else 1.0,
        "max_bins": 127 if n_rows < 5000 else 255,
        "early_stopping": False,
        "n_iter_no_change": patience,
        "random_state": int(rng.integers(2**31)),
    }
    if classes := is_classification(sample.loss):
        booster = HistGradientBoostingClassifier(l2_regularization=3, **options)
    else:
        loss = "absolute_error" if isinstance(sample.loss, Absolute) else "squared_error"
        booster = HistGradientBoostingRegressor(loss=loss, **options)
    y, stopping = class_numbers(sample.y) if classes else sample.y[:, 0], {}
    if held is not None:
        y_held = class_numbers(held.y) if classes else held.y[:, 0]
        known = np.isin(y_held, y) if classes else np.ones(len(y_held), bool)
        stopping = {"X_val": held.train[known], "y_val": y_held[known]} if known.any() else {}
    rows = sample.train.astype(np.float32)  # as the plain trees will see them
    return Boosting.of(booster.set_params(early_stopping=bool(stopping)).fit(rows, y, **stopping), n_outputs)
