"""Any scikit-learn estimator or Pipeline as the final model."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from edrcore.arrays import Floats, Ints
from edrcore.errors import InputError
from edrcore.methods.learners.base import Fitting, Weighting
from edrcore.methods.sample import class_numbers
from edrcore.methods.target import Target


@dataclass(frozen=True, eq=False)
class Wrapped:
    """A fitted estimator, whose classes are numbered from 0 or whose target is in the units of `target`."""

    estimator: Any
    n_outputs: int
    target: Target | None = None  # None if it was fitted to the coded target

    def predict(self, rows: Floats) -> Floats:
        if not is_classifier(self.estimator):
            values = np.asarray(self.estimator.predict(rows), float).ravel()
            return values[:, None] if self.target is None else self.target.encode(values)
        chances = np.zeros((len(rows), max(self.n_outputs, 2)))
        seen = self.estimator.classes_  # a fold may lack a rare class
        if len(seen) > 1 and hasattr(self.estimator, "predict_proba"):
            chances[:, seen] = self.estimator.predict_proba(rows)
        else:
            chances[np.arange(len(rows)), self.estimator.predict(rows) if len(seen) > 1 else seen[0]] = 1
        return chances[:, -self.n_outputs :]


@dataclass(frozen=True, eq=False)
class Own:
    """The estimator sees the encoded columns, and a numeric target in the user's units, which its loss may rely on."""

    estimator: BaseEstimator
    target: Target
    besides_weights: ClassVar[str] = ""

    def __post_init__(self) -> None:
        kind, is_kind = ("regressor", is_regressor) if self.target.classes is None else ("classifier", is_classifier)
        if not hasattr(self.estimator, "__sklearn_tags__") or isinstance(self.estimator, type):
            raise InputError(f'learner is {self.estimator!r}. Give "linear", "flexible" or a scikit-learn {kind}.')
        if not is_kind(self.estimator):
            raise InputError(f"The learner, {type(self.estimator).__name__}, is not a {kind}. Give one that is.")

    def fit(self, fitting: Fitting, weighting: Weighting | None) -> Wrapped:
        sample, estimator = fitting.sample, clone(self.estimator)
        unseeded = [
            name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, int(fitting.rng("own").integers(2**31))))
        X, y = sample.train, self.target.labels(sample.y) if self.target.classes is None else class_numbers(sample.y)
        options = {}
        if weighting is not None and (name := weight_argument(estimator)):
            options = {name: weighting.weights}
        elif weighting is not None:
            rows = _resampled(weighting.weights, fitting.rng("resampling"))
            X, y = X[rows], y[rows]
        # With routing on, a Pipeline would refuse the step's name in the argument's.
        with config_context(enable_metadata_routing=False):
            return Wrapped(estimator.fit(X, y, **options), sample.y.shape[1], self.target)


def weight_argument(estimator: Any) -> str | None:
    """The argument of `fit` that takes row weights, if there is one."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        inner = weight_argument(last)
        return inner and f"{step}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _resampled(weights: Floats, rng: np.random.Generator) -> Ints:
    """Systematic resampling: each row appears its weight's number of times, rounded up or down."""
    ends = np.cumsum(weights)
    return np.searchsorted(ends * len(weights) / ends[-1], rng.random() + np.arange(len(weights)), "right")
