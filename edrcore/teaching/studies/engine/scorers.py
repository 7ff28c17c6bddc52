"""Scoring other methods beside an analysis: on its own rows and by its own evidence, or on fresh draws of its data."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from edrcore.arrays import Floats
from edrcore.assess.estimates import Errors, Interval
from edrcore.assess.expected import ExpectedErrors
from edrcore.assess.metrics import Metric
from edrcore.methods.fitting import Fitting
from edrcore.methods.target import Target
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, UNWEIGHTED
from edrcore.model.encoding import encode
from edrcore.model.held_out import Folds
from edrcore.results import Results, Settings
from edrcore.tables.names import counted
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.engine.grid import by_method, check_repeats, usable
from edrcore.teaching.studies.engine.methods import Batch, Lineup, pair_of
from edrcore.teaching.studies.engine.replicates import MAX_ROWS, Draws, size_notes
from edrcore.teaching.studies.engine.scoring import Repeats
from edrcore.teaching.studies.engine.trials import Design, subgroup_weights

Run = Batch | str  # a task's fits, or the reason that there are none
Task = Callable[[], Run]

DEFAULT_REPEATS = 10


@dataclass(frozen=True, eq=False)
class Scorer(ABC):
    results: Results
    given: Mapping[str, Floats] = field(default_factory=dict, kw_only=True)  # a user's weights for the training rows

    @property
    def on_fit(self) -> dict[str, str]:
        """The analysis's own models: each one's name among the methods, and its name in the report."""
        names = dict(zip(pair_of(self.results.core.learner), (REWEIGHTED, UNWEIGHTED), strict=True))
        return names | {name: name for name in (ADAPTED, OWN) if name in self.results.rows}

    @property
    def can_rank(self) -> bool:
        return True

    @property
    def is_estimate(self) -> bool:
        """Whether no test label is used."""
        return False

    @property
    def n_train(self) -> int:
        """The most training rows that a task has."""
        return len(self.results.problem.X)

    @property
    def notes(self) -> tuple[Note, ...]:
        return ()

    def whole_fit(self, lineup: Lineup) -> Task:
        """A task that fits to every training row, as `fit` does, and predicts every test row."""
        return partial(_fit_whole, self.results.problem, self.results.settings, lineup, self._given)

    @abstractmethod
    def tasks(self, lineup: Lineup) -> list[Task]: ...

    @abstractmethod
    def errors(self, runs: Sequence[Run]) -> tuple[Errors, list[str], str]:
        """From what `tasks` returned, in order, to the errors, the methods scored so far, and what they rest on."""

    @property
    def _given(self) -> dict[str, Floats]:
        return {**subgroup_weights(self.results.problem), **self.given}


@dataclass(frozen=True, eq=False)
class OnTheseRows(Scorer):
    """By the analysis's labels if it has any, and otherwise by its estimate, with its folds and weights."""

    use_labels: bool = True

    @property
    def can_rank(self) -> bool:
        return self._errors.can_rank(self.results.report.metric)

    @property
    def is_estimate(self) -> bool:
        return not (self.use_labels and self.results.report.n_labels)

    @property
    def n_train(self) -> int:
        return (
            min(int((~held).sum()) for held in self.results.core.folds.masks) if self.is_estimate else super().n_train
        )

    def tasks(self, lineup: Lineup) -> list[Task]:
        if not self.is_estimate:
            return [self.whole_fit(lineup)]
        model, quick = self.results.core, replace(lineup, search=lineup.search.quick())
        folds, given = model.folds, {name: weights[model.sampled_rows] for name, weights in self._given.items()}
        return [partial(_fit_fold, folds, fold, model.target, quick, given) for fold in range(len(folds.masks))]

    def errors(self, runs: Sequence[Run]) -> tuple[Errors, list[str], str]:
        report, fits = self.results.report, by_method([run for run in runs if isinstance(run, Batch)])
        if self.is_estimate:
            folds = self.results.core.folds
            whole = {name: each for name, each in fits.items() if len(each) == len(folds.masks)}
            found = {name: folds.joined([fit.predictions for fit in each]) for name, each in whole.items()}
            errors = self._errors.including({_apart(name): each for name, each in found.items()}, {})
        else:
            labelled = report.assessment.labels.positions
            found = {name: each[0].predictions[labelled] for name, each in fits.items()}
            errors = self._errors.including({}, {_apart(name): each for name, each in found.items()})
        names = {here: there for here, there in self.on_fit.items() if errors.can_score(there, report.metric)}
        names |= {name: _apart(name) for name in found}
        basis = (
            "Estimated without test labels"
            if self.is_estimate
            else f"Scored with {counted(report.n_labels, 'test label')}"
        )
        return _Renamed(errors, names, report.losses if self.use_labels else {}), list(names), basis

    @property
    def _errors(self) -> ExpectedErrors:
        errors = self.results.report.assessment.errors
        return errors.without_labels if self.is_estimate else errors


@dataclass(frozen=True, eq=False)
class OnFreshDraws(Scorer):
    """How each method does on average over data like these. It has no say in the advice, which is for these rows."""

    draw: Callable[[int], Problem]
    repeats: int = DEFAULT_REPEATS

    @property
    def n_train(self) -> int:
        return min(super().n_train, MAX_ROWS)

    @property
    def notes(self) -> tuple[Note, ...]:
        return size_notes(self.results.problem)

    def tasks(self, lineup: Lineup) -> list[Task]:
        settings = self.results.settings
        check_repeats(self.repeats, settings.random_state)
        design = Design(Draws(self.draw), lineup, settings.random_state, settings.loss)
        return [partial(design.run, repeat) for repeat in range(self.repeats)]

    def errors(self, runs: Sequence[Run]) -> tuple[Errors, list[str], str]:
        trials = usable(runs)
        return (
            Repeats(trials),
            list(by_method(trials)),
            f"Scored with the test labels of {counted(len(trials), 'fresh draw')}",
        )


@dataclass(frozen=True, eq=False)
class _Renamed(Errors):
    errors: Errors
    names: Mapping[str, str]
    reported: Mapping[str, Interval]  # the report's figures allow for its having chosen a model

    def error(self, name: str, metric: Metric) -> float:
        return self.loss(name, metric).estimate

    def loss(self, name: str, metric: Metric) -> Interval:
        return self.reported.get(self.names[name]) or self.errors.loss(self.names[name], metric)

    def difference(self, name: str, other: str, metric: Metric) -> Interval:
        return self.errors.difference(self.names[name], self.names[other], metric)


def _apart(method: str) -> str:
    """So that the linear "unweighted" is never taken for the report's."""
    return f"method {method}"


def _fit_whole(problem: Problem, settings: Settings, lineup: Lineup, given: Mapping[str, Floats]) -> Batch:
    tables = encode(problem, settings.loss, settings.bounds)
    fitting, given = (
        Fitting(tables.sample, settings.random_state),
        {name: each[tables.origins] for name, each in given.items()},
    )
    return lineup.run(fitting, tables.target, tables.schema.encode(problem.X_test), given)


def _fit_fold(folds: Folds, fold: int, target: Target, lineup: Lineup, given: Mapping[str, Floats]) -> Batch:
    fitting, rows = folds.split(fold)
    return lineup.run(fitting, target, rows, {name: weights[~folds.masks[fold]] for name, weights in given.items()})
