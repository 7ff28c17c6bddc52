"""Other methods set beside one answer: fitted with its rows, folds and seed, and scored by its `Evaluation`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from edrcore.answer import Answer
from edrcore.arrays import Floats, Ints
from edrcore.evaluation.estimates import Errors, Evaluation
from edrcore.evaluation.heldout import Folds, HeldOut
from edrcore.labels.given import given_labels
from edrcore.methods.coding import Coding
from edrcore.methods.learners.base import Fitting
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED
from edrcore.methods.target import Target, labels_of
from edrcore.tables.limits import MIN_TEST_ROWS
from edrcore.tables.names import counted
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.engine.grid import by_method, check_repeats, usable
from edrcore.teaching.studies.engine.methods import Batch, Lineup, pair_of
from edrcore.teaching.studies.engine.replicates import Draws
from edrcore.teaching.studies.engine.scoring import Repeats
from edrcore.teaching.studies.engine.trials import Design, subgroup_mask
from edrcore.training import Training

# By the label-free estimate; the test table's labels; the labels handed over for adapting; or fresh draws' labels.
Scoring = Literal["estimate", "labels", "adapting", "draws"]
Run = Batch | str  # a task's fits, or the reason that there are none
Draw = Callable[[int], Problem]

DEFAULT_REPEATS = 10


def scoring_for(answer: Answer, *, can_draw: bool = False) -> Scoring:
    """Labels that were handed over come first, as the report's figures rest on them."""
    evidence = answer.report.evidence
    if evidence.measured is not None:
        return "adapting"
    if evidence.scored is None or len(evidence.scored.y) < MIN_TEST_ROWS:
        return "estimate"
    return "draws" if can_draw else "labels"


@dataclass(frozen=True, eq=False)
class Bench:
    """Its tasks never depend on the answer's measure or labels, so their results serve any view of the same fit."""

    answer: Answer
    scoring: Scoring
    draw: Draw | None = None  # from a seed to a fresh problem like the answer's
    repeats: int = DEFAULT_REPEATS

    @property
    def training(self) -> Training:
        return self.answer.analysis.training

    @property
    def pair(self) -> tuple[str, str]:
        """The names of the answer's reweighted and unweighted models among the methods."""
        return pair_of(self.training.recipe.learner)

    @property
    def can_rank(self) -> bool:
        return self.scoring != "estimate" or self.answer.report.evidence.evaluation.can_rank

    @property
    def evaluation(self) -> Evaluation:
        """The report's own, with its pair under the names that they have among the methods."""
        evidence = self.answer.report.evidence
        found = {"estimate": evidence.evaluation, "adapting": evidence.measured}.get(self.scoring, evidence.scored)
        assert found is not None
        names = dict(zip((REWEIGHTED, UNWEIGHTED), self.pair, strict=True))
        return replace(found, predictions={names.get(name, name): each for name, each in found.predictions.items()})

    def basis(self, errors: Errors) -> str:
        """What the errors were measured on, as the opening of a sentence."""
        if isinstance(errors, Repeats):
            return f"Scored with the test labels of {counted(len(errors.trials), 'fresh draw')}"
        if self.scoring == "estimate":
            return "Estimated without test labels"
        whose = "your" if self.scoring == "adapting" else "the"
        return f"Scored with {whose} {counted(len(self.evaluation.y), 'test label')}"

    def whole_fit(self, lineup: Lineup) -> Callable[[], Run]:
        """A task that fits to every training row, as `fit` does, and predicts every test row."""
        return partial(_fit_whole, self.answer.analysis.problem, self.training.coding, self.training.seed, lineup)

    def scoring_tasks(self, lineup: Lineup) -> list[Callable[[], Run]]:
        """One for each fresh draw or fold. Test labels score the whole fit."""
        analysis, training = self.answer.analysis, self.training
        if self.scoring == "draws":
            assert self.draw is not None
            check_repeats(self.repeats, training.seed)
            design = Design(Draws(self.draw), lineup, training.seed, analysis.settings.loss)
            return [partial(design.run, repeat) for repeat in range(self.repeats)]
        if self.scoring != "estimate":
            return [self.whole_fit(lineup)]
        folds, members = training.folds, subgroup_mask(analysis.problem)
        members = None if members is None else members[training.rows]
        in_folds = replace(lineup, search=replace(training.recipe, search=lineup.search).in_folds().search)
        return [partial(_fit_fold, folds, at, analysis.target, in_folds, members) for at in range(len(folds.masks))]

    def errors(self, runs: Sequence[Run]) -> tuple[Errors, list[str]]:
        """From what `scoring_tasks` returned, in order, to the errors and the methods that they can score so far."""
        fits = by_method([run for run in runs if isinstance(run, Batch)])
        if self.scoring == "draws":
            return Repeats(usable(runs)), list(fits)
        predictions: dict[str, Floats]
        if self.scoring == "estimate":
            folds = self.training.folds
            predictions = {
                name: folds.joined([HeldOut(fit.predictions, None, ()) for fit in each]).predictions
                for name, each in fits.items()
                if len(each) == len(folds.masks)
            }
        else:
            rows = self._labelled_rows()
            predictions = {name: each[0].predictions[rows] for name, each in fits.items()}
        return self.evaluation.including(predictions), list(predictions)

    def _labelled_rows(self) -> Ints:
        if (labels := self.answer.labels) is not None and self.scoring == "adapting":
            return labels.index.to_numpy()[given_labels(labels_of(labels), self.training.coding, None)[0]]
        y_test = self.answer.analysis.problem.y_test
        assert y_test is not None
        return np.flatnonzero(y_test.notna())


def _fit_whole(problem: Problem, coding: Coding, seed: int, lineup: Lineup) -> Batch:
    sample = coding.sample(problem.X, problem.y, problem.X_test, problem.groups)[0]
    return lineup.run(Fitting(sample, seed), coding.target, coding.rows(problem.X_test), subgroup_mask(problem))


def _fit_fold(folds: Folds, fold: int, target: Target, lineup: Lineup, in_subgroup: np.ndarray | None) -> Batch:
    held = folds.masks[fold]
    members = None if in_subgroup is None else in_subgroup[~held]
    return lineup.run(folds.fitting(fold), target, folds.sample.train[held], members)
