"""Scoring methods side by side; and doing so on an analysis's own rows, by its own evidence."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

import numpy as np
import pandas as pd

from edrcore.arrays import Floats
from edrcore.assess.estimates import MIN_GAIN, Interval
from edrcore.assess.metrics import Metric
from edrcore.assess.rounding import relative
from edrcore.methods.fitting import Fitting
from edrcore.methods.target import Target
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, UNWEIGHTED
from edrcore.model.encoding import encode
from edrcore.model.held_out import Folds
from edrcore.results import Results, Settings
from edrcore.tables.names import counted
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.engine.methods import Lineup, Run, by_method, pair_of

FitTask = Callable[[], Run]


class Errors(Protocol):
    """Several methods' errors, on the test rows or on fresh draws of the data."""

    def loss(self, name: str, metric: Metric) -> Interval: ...

    def difference(self, name: str, other: str, metric: Metric) -> Interval: ...


@dataclass(frozen=True, eq=False)
class Scores:
    """The errors of the methods that can be scored so far."""

    errors: Errors
    keys: Mapping[str, str]  # each method's name in `errors`
    basis: str  # what they rest on, as the opening of a sentence
    reported: Mapping[str, Interval] = field(default_factory=dict)  # a report's allow for its having chosen a model

    def loss(self, method: str, metric: Metric) -> Interval:
        return self.reported.get(self.keys[method]) or self.errors.loss(self.keys[method], metric)

    def difference(self, method: str, other: str, metric: Metric) -> Interval:
        return self.errors.difference(self.keys[method], self.keys[other], metric)

    def beats(self, method: str, other: str, metric: Metric) -> bool:
        """Whether it is clearly the better, and by enough to be worth having."""
        difference, base = self.difference(method, other, metric), self.loss(other, metric).estimate
        return difference.high < 0 and difference.estimate <= -MIN_GAIN * base < 0

    def change(self, method: str, other: str, metric: Metric) -> str:
        """The difference in words, as a share of the other's error."""
        return relative(self.difference(method, other, metric), self.loss(other, metric).estimate)

    def table(self, metric: Metric, baseline: str) -> pd.DataFrame:
        """By method: its loss, and its paired difference from the baseline, each with its interval."""
        rows = {
            method: [*vars(loss).values(), *vars(self.difference(method, baseline, metric)).values()]
            for method in self.keys
            if np.isfinite((loss := self.loss(method, metric)).estimate)
        }
        columns = ["loss", "loss_low", "loss_high", "difference", "low", "high"]
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="method"), columns, float)


class Scorer(ABC):
    @property
    def is_estimate(self) -> bool:
        """Whether no test label is used."""
        return False

    @property
    def can_rank(self) -> bool:
        return True

    @abstractmethod
    def tasks(self, lineup: Lineup) -> list[FitTask]: ...

    @abstractmethod
    def scores(self, runs: Sequence[Run]) -> Scores:
        """From some or all of what `tasks` returned, in order."""


@dataclass(frozen=True, eq=False)
class OnTheseRows(Scorer):
    """Fits to every training row, scored by the analysis's labels; or else its estimate, with its folds and weights."""

    results: Results
    by_labels: bool

    @property
    def is_estimate(self) -> bool:
        return not self.by_labels

    @property
    def can_rank(self) -> bool:
        errors = self.results.report.assessment.errors
        return errors.estimate.can_rank if self.is_estimate else errors.can_rank(self.results.report.metric)

    def tasks(self, lineup: Lineup) -> list[FitTask]:
        problem, model = self.results.problem, self.results.core
        given = {**subgroup_weights(problem), **lineup.given}
        if not self.is_estimate:
            return [partial(_fit_whole, problem, self.results.settings, lineup, given)]
        folds, quick = model.folds, replace(lineup, search=lineup.search.quick())
        given = {name: weights[model.sampled_rows] for name, weights in given.items()}
        return [partial(_fit_fold, folds, fold, model.target, quick, given) for fold in range(len(folds.masks))]

    def scores(self, runs: Sequence[Run]) -> Scores:
        report, folds, fits = self.results.report, self.results.core.folds, by_method(runs)
        # A key keeps the linear "unweighted" from being taken for the report's.
        keys = {name: f"method {name}" for name in fits if not self.is_estimate or len(fits[name]) == len(folds.masks)}
        if self.is_estimate:
            held_out = {key: folds.joined([fit.predictions for fit in fits[name]]) for name, key in keys.items()}
            errors = report.assessment.errors.without_labels.including(held_out, {})
            basis = "Estimated without test labels"
        else:
            labelled = report.assessment.labels.positions
            predicted = {key: fits[name][0].predictions[labelled] for name, key in keys.items()}
            errors = report.assessment.errors.including({}, predicted)
            basis = f"Scored with {counted(report.n_labels, 'test label')}"
        own = {name: key for name, key in own_models(self.results).items() if errors.can_score(key, report.metric)}
        return Scores(errors, own | keys, basis, report.losses if self.by_labels == bool(report.n_labels) else {})


def own_models(results: Results) -> dict[str, str]:
    """An analysis's own models: each one's name among the methods, and its name in the report."""
    names = dict(zip(pair_of(results.core.learner), (REWEIGHTED, UNWEIGHTED), strict=True))
    return names | {name: name for name in (ADAPTED, OWN) if name in results.rows}


def subgroup_weights(problem: Problem) -> dict[str, Floats]:
    return {} if problem.in_subgroup is None else {"subgroup": problem.in_subgroup.to_numpy(float)}


def _fit_whole(problem: Problem, settings: Settings, lineup: Lineup, given: Mapping[str, Floats]) -> Run:
    """Fit to every training row, as the analysis did, and predict every test row."""
    tables = encode(problem, settings.loss, settings.bounds)
    fitting, rows = Fitting(tables.sample, settings.random_state), tables.schema.encode(problem.X_test)
    return lineup.run(fitting, tables.target, rows, {name: weights[tables.origins] for name, weights in given.items()})


def _fit_fold(folds: Folds, fold: int, target: Target, lineup: Lineup, given: Mapping[str, Floats]) -> Run:
    fitting, rows = folds.split(fold)
    return lineup.run(fitting, target, rows, {name: weights[~folds.masks[fold]] for name, weights in given.items()})
