"""The methods that are compared, by name, and fitting several of them to one sample."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.utils.validation import has_fit_parameter

from edrcore.arrays import Floats, sample_rows
from edrcore.errors import InputError
from edrcore.methods import baselines
from edrcore.methods.fitting import Fitting
from edrcore.methods.learners.base import Fit, Learner
from edrcore.methods.learners.own import Own, OwnClassifier, OwnRegressor
from edrcore.methods.registry import LEARNERS, LINEAR, REFITS
from edrcore.methods.reweighting import Reweighting
from edrcore.methods.sample import Sample
from edrcore.methods.solver.search import SearchSettings
from edrcore.methods.target import Predicted, Target
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, UNWEIGHTED, fit_variants
from edrcore.methods.weighting import Weighting
from edrcore.methods.weights.estimate import METHODS as WEIGHTINGS
from edrcore.methods.weights.kernel import effective_sample_size

WeightFunction = Callable[[Floats, Floats], Floats]  # from encoded training and test rows to the former's weights

BASELINE = "unweighted"
# For each reweighted model that the Fit page can make, its learner and the name of its unweighted twin.
PAIRS: dict[str, tuple[Learner, str]] = {
    "default": (REFITS["auto"], BASELINE),
    "all": (REFITS["all"], BASELINE),
    "jp": (REFITS["projected"], BASELINE),
    **{name: (learner, f"{name}_unweighted") for name, learner in LEARNERS.items() if name != LINEAR},
}
LABELS = {
    BASELINE: "Linear, unweighted (UW)",
    **{name: learner.label for name, (learner, twin) in PAIRS.items() if twin == BASELINE},
    "recipe": "JP({k}) from random starts",
    **{
        method: f"{learner.label}, {variant}"
        for name, (learner, twin) in PAIRS.items()
        for method, variant in ((name, REWEIGHTED), (twin, UNWEIGHTED))
        if twin != BASELINE
    },
    "boosting": "Plain boosting",
    OWN: "Your own model",
    ADAPTED: "Adapted to your labels",
    **{name: f"IW: {weighting.label}" for name, weighting in WEIGHTINGS.items()},
    "rp": "Random projection, RP({k})",
    "sir": "Sliced regression, SIR({k})",
    "subgroup": "Subgroup only (SUB)",
}
PROJECTING = {*PAIRS, "recipe", "rp", "sir"}


def label(method: str, n_components: int | str) -> str:
    """A user's own method goes by the name that they gave it."""
    return LABELS[method].format(k=n_components) if method in LABELS else method


def pair_of(learner: Learner) -> tuple[str, str]:
    """The names of a learner's reweighted and unweighted models."""
    found = ((name, twin) for name, (each, twin) in PAIRS.items() if type(each) is type(learner))
    return next(found, ("Your learner, reweighted", "Your learner, unweighted"))


@dataclass(frozen=True, eq=False)
class MethodFit:
    """What is kept of one method's fit."""

    predictions: Predicted
    weights: Floats  # on the rows that it was fitted to
    projection: Floats | None = None
    coef: Floats | None = None  # of a linear model

    @property
    def ess(self) -> float:
        return effective_sample_size(self.weights)


@dataclass(frozen=True, eq=False)
class Run:
    """What one task returns."""

    fits: dict[str, MethodFit]
    failures: dict[str, str]  # each one's reason


@dataclass(frozen=True)
class Lineup:
    """Some methods, with the search that those which need one share."""

    names: tuple[str, ...]
    search: SearchSettings
    n_train: int | None = None  # fit to only this many of the training rows
    brought: Mapping[str, WeightFunction | BaseEstimator] = field(default_factory=dict)  # by the user
    given: Mapping[str, Floats] = field(default_factory=dict)  # the user's weights, one for each training row

    def run(self, fitting: Fitting, target: Target, rows: Floats, given: Mapping[str, Floats]) -> Run:
        """Fit each method, and predict `rows`. They all start from the same seed, so that they pair well.

        `given` has the weights of each method that has fixed ones, such as 1 inside a subgroup and 0 outside it.
        """
        if self.n_train is not None and self.n_train < len(fitting.sample.y):
            some = sample_rows(len(fitting.sample.y), self.n_train, fitting.rng("sample size"))
            fitting = Fitting(fitting.sample.take(some), fitting.seed)
            given = {name: weights[some] for name, weights in given.items()}
        fit_of, fits, failures = self._fitter(fitting, target, given), {}, {}
        k, width = self.search.n_components, fitting.sample.train.shape[1]
        for name in self.names:
            try:
                if name in PROJECTING and k > width:  # a draw may lack a rare category
                    raise InputError(f"K is {k}, but there are only {width} feature(s) after encoding.")
                fit, weighting = fit_of(name)
                kept = MethodFit(fit.predicted(rows), fit.weights, getattr(weighting, "projection", None), fit.coef)
                if not np.isfinite(kept.predictions.values).all():
                    raise InputError("The fit did not give finite predictions.")
            except Exception as error:  # whatever goes wrong in one method, the others still count
                failures[name] = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            else:
                fits[name] = kept
        return Run(fits, failures)

    def _fitter(
        self, fitting: Fitting, target: Target, given: Mapping[str, Floats]
    ) -> Callable[[str], tuple[Fit, Weighting | None]]:
        ours, twins = Reweighting(fitting, self.search), {twin: name for name, (_, twin) in reversed(PAIRS.items())}

        @cache
        def pair(name: str) -> tuple[dict[str, Fit], Weighting]:
            return fit_variants(PAIRS[name][0], ours, (REWEIGHTED, UNWEIGHTED))

        def fit_of(name: str) -> tuple[Fit, Weighting | None]:
            if name in PAIRS:
                return pair(name)[0][REWEIGHTED], pair(name)[1]
            if name != BASELINE and twins.get(name) in self.names:
                return pair(twins[name])[0][UNWEIGHTED], None
            if isinstance(own := self.brought.get(name), BaseEstimator) and has_fit_parameter(own, "X_test"):
                return _shown_the_test_rows(own, fitting.sample, target), None
            if name in twins:
                return PAIRS[twins[name]][0].fit(fitting, None)[0], None
            learner, weighting = self._rival(name, fitting, target, given)
            return learner.fit(fitting, weighting)[0], weighting

        return fit_of

    def _rival(
        self, name: str, fitting: Fitting, target: Target, given: Mapping[str, Floats]
    ) -> tuple[Learner, Weighting | None]:
        on_all, on_projection, k = REFITS["all"], REFITS["projected"], self.search.n_components
        if isinstance(brought := self.brought.get(name), BaseEstimator):
            return Own(brought, target), None
        if brought is not None:
            weights = brought(fitting.sample.train.copy(), fitting.sample.test.copy())
            return on_all, baselines.fixed(np.ravel(weights), fitting)
        if name in WEIGHTINGS:
            return on_all, baselines.on_all_features(fitting, name)
        match name:
            case "recipe":
                return on_projection, Reweighting(fitting, replace(self.search, starts="random")).weighting(True)
            case "rp":
                return on_projection, baselines.on_random_directions(fitting, k)
            case "sir":
                return on_projection, baselines.on_sliced_directions(fitting, k)
            case "boosting":
                booster = HistGradientBoostingRegressor if target.classes is None else HistGradientBoostingClassifier
                return Own(booster(random_state=fitting.seed % 2**32), target), None
        return on_all, baselines.fixed(given.get(name, np.zeros(len(fitting.sample.y))), fitting)


def by_method(runs: Sequence[Run]) -> dict[str, list[MethodFit]]:
    """Each method's fits, in the order of `LABELS`."""
    names = dict.fromkeys([*LABELS, *(name for run in runs for name in run.fits)])
    found = {name: [run.fits[name] for run in runs if name in run.fits] for name in names}
    return {name: fits for name, fits in found.items() if fits}


def _shown_the_test_rows(estimator: BaseEstimator, sample: Sample, target: Target) -> Fit:
    fitted = clone(estimator).fit(sample.train, target.labels(sample.y), X_test=sample.test)
    weights = getattr(fitted, "weights_", np.ones(len(sample.y)))
    if target.classes is None:
        return Fit(OwnRegressor(fitted, target), weights)
    return Fit(OwnClassifier(fitted, pd.Index(target.classes)), weights)
