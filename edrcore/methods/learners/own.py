"""Any scikit-learn estimator or Pipeline as the final model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context, ensemble
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import has_fit_parameter

from edrcore.arrays import Floats, Ints, resampled
from edrcore.errors import InputError
from edrcore.methods.fitting import Fitting
from edrcore.methods.learners.base import Fit, Learner, Predictor
from edrcore.methods.sample import class_numbers
from edrcore.methods.target import NO_BOUNDS, Target
from edrcore.methods.weighting import Weighting

COMMITTEES = (
    ensemble.VotingClassifier,
    ensemble.VotingRegressor,
    ensemble.StackingClassifier,
    ensemble.StackingRegressor,
)


@dataclass(frozen=True, eq=False)
class OwnRegressor:
    estimator: Any
    target: Target

    def predict(self, rows: Floats) -> Floats:
        return self.target.encode(np.ravel(self.estimator.predict(rows)))


@dataclass(frozen=True, eq=False)
class OwnClassifier:
    estimator: Any
    classes: pd.Index  # as the estimator knows them

    def predict(self, rows: Floats) -> Floats:
        chances = np.zeros((len(rows), len(self.classes)))
        seen = self.classes.get_indexer(self.estimator.classes_)  # a fold may lack a rare class
        if len(seen) > 1 and hasattr(self.estimator, "predict_proba"):
            chances[:, seen] = self.estimator.predict_proba(rows)
        else:
            chances[np.arange(len(rows)), self.decide(rows)] = 1
        return chances[:, 1:] if len(self.classes) == 2 else chances

    def decide(self, rows: Floats) -> Ints:
        """The estimator's own choice, which need not be the likeliest class."""
        seen = self.estimator.classes_
        chosen = np.ravel(self.estimator.predict(rows)) if len(seen) > 1 else seen.repeat(len(rows))
        return self.classes.get_indexer(pd.Index(chosen))


class Own(Learner):
    """The estimator sees the encoded columns, and the target in the user's terms, which its settings may rely on."""

    label = "Your estimator"
    description = "your own estimator, fitted with the projection's weights"
    losses = ("squared",)

    def __init__(self, estimator: BaseEstimator, target: Target) -> None:
        kind, is_kind = ("regressor", is_regressor) if target.classes is None else ("classifier", is_classifier)
        if not hasattr(estimator, "__sklearn_tags__") or isinstance(estimator, type):
            raise InputError(f'learner is {estimator!r}. Give "linear", "flexible" or a scikit-learn {kind}.')
        if not is_kind(estimator):
            raise InputError(f"The learner, {type(estimator).__name__}, is not a {kind}. Give one that is.")
        self.estimator, self.target = clone(estimator), target

    def predictors(self, fitting: Fitting, weightings: Sequence[Weighting | None]) -> list[Predictor]:
        return [self._predictor(fitting, each) for each in weightings]

    def _predictor(self, fitting: Fitting, weighting: Weighting | None) -> Predictor:
        estimator, X, classes = clone(self.estimator), fitting.sample.train, self._classes()
        seeds = {name: value for name, value in estimator.get_params().items() if name.endswith("random_state")}
        unseeded = [name for name, value in seeds.items() if value is None]
        estimator.set_params(**dict.fromkeys(unseeded, int(fitting.rng("own").integers(2**31))))
        coded, options = fitting.sample.y, {}
        y = self.target.labels(coded) if classes is None else classes.to_numpy()[class_numbers(coded)]
        if weighting is not None and takes_weights(estimator):
            estimator, options = _handing_on_weights(estimator), {"sample_weight": weighting.weights}
        elif weighting is not None:
            rows = resampled(weighting.weights, len(y), fitting.rng("resampling").random())
            X, y = X[rows], y[rows]
        # With routing on, every inner estimator would have to ask for the weights first.
        with config_context(enable_metadata_routing=False):
            estimator.fit(X, y, **options)
        return OwnRegressor(estimator, self.target) if classes is None else OwnClassifier(estimator, classes)

    def _classes(self) -> pd.Index | None:
        """The user's own, unless scikit-learn refuses them as classes, as it does 0.5 or `pd.cut`'s intervals."""
        if self.target.classes is None:
            return None
        classes = pd.Index(self.target.classes).infer_objects()
        is_usable = type_of_target(classes.to_numpy()) in ("binary", "multiclass")
        return classes if is_usable else pd.RangeIndex(len(classes))

    def _limited(self, predictor: Predictor, fitting: Fitting, weights: Floats) -> Fit:
        """Its predictions are its own, but for bounds that the user stated."""
        return Fit(predictor, weights, None, fitting.sample.bounds if self.target.bounds_stated else NO_BOUNDS)


class WeightedPipeline(Pipeline):
    """Hands `sample_weight` to its last step, so that it can stand wherever a plain estimator can."""

    def fit(self, X: Floats, y: np.ndarray, sample_weight: Floats | None = None) -> Pipeline:
        return super().fit(X, y, **{f"{self.steps[-1][0]}__sample_weight": sample_weight})


class WeightedThreshold(FixedThresholdClassifier):
    """The same for a fixed threshold, which would otherwise need metadata routing."""

    def fit(self, X: Floats, y: np.ndarray, sample_weight: Floats | None = None) -> FixedThresholdClassifier:
        super().fit(X, y)
        self.estimator_ = clone(self.estimator).fit(X, y, sample_weight=sample_weight)
        return self


WEIGHTED_FORMS = {Pipeline: WeightedPipeline, FixedThresholdClassifier: WeightedThreshold}


def takes_weights(estimator: Any) -> bool:
    """A wrapper takes weights as `**params`, where no signature shows them, if all that it wraps takes them."""
    if isinstance(estimator, Pipeline):
        inner = [estimator.steps[-1][1]]
    elif isinstance(estimator, COMMITTEES):
        inner = [each for _, each in estimator.estimators if each != "drop"]
        inner.append(getattr(estimator, "final_estimator", None))
    elif isinstance(estimator, TransformedTargetRegressor):
        inner = [estimator.regressor]
    elif isinstance(estimator, FixedThresholdClassifier) or {"param_grid", "param_distributions"} & {*vars(estimator)}:
        inner = [estimator.estimator]
    else:
        return has_fit_parameter(estimator, "sample_weight")
    return all(each is None or takes_weights(each) for each in inner)  # each default takes them


def _handing_on_weights(estimator: Any) -> Any:
    inner = [name for name, each in estimator.get_params().items() if type(each) in WEIGHTED_FORMS]
    for name in sorted(inner, key=len, reverse=True):  # the innermost first
        if takes_weights(each := estimator.get_params()[name]) and not hasattr(each, "transform"):
            estimator.set_params(**{name: _weighted(each)})
    return _weighted(estimator)


def _weighted(estimator: Any) -> Any:
    for plain, weighted in WEIGHTED_FORMS.items():
        if isinstance(estimator, plain):
            return weighted(**estimator.get_params(deep=False))
    return estimator
