"""A fit to two tables and its results: what every page, printout and file is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, row_blocks
from edrcore.assess.decision import Decision, decision_in_force
from edrcore.assess.metrics import METRICS, as_shown, mean_error
from edrcore.assess.report import Report
from edrcore.errors import InputError
from edrcore.estimators import DEFAULT_LAM, DEFAULT_RESTARTS, EDRClassifier, EDREstimator, EDRRegressor
from edrcore.methods.registry import LINEAR, Refit
from edrcore.methods.solver.search import Starts
from edrcore.methods.target import RegressionLoss, Target
from edrcore.methods.variants import ADAPTED, REWEIGHTED, UNWEIGHTED
from edrcore.model.model import Model
from edrcore.tables.datasets.sources import Source, reading_notes
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem, Task
from edrcore.tables.schema.written import with_empty_rows

ROW_COLUMNS = ("low", "high", "in support", "column at fault")
AFTER_FIT: dict[str, Any] = {"same_rule": False, "threshold": None, "flagged_class": None}


@dataclass(frozen=True)
class Settings:
    """The estimators' parameters, and how their results are read."""

    n_components: int = 1
    lam: float | Literal["cv"] = DEFAULT_LAM
    n_restarts: int = DEFAULT_RESTARTS
    refit: Refit = "auto"
    loss: RegressionLoss = "squared"  # classes always use logistic loss
    starts: Starts = "screened"
    random_state: int = 0
    learner: str = LINEAR
    bounds: tuple[float | None, float | None] | None = None
    # The rest are no part of the fit, so changing them is quick.
    same_rule: bool = False
    threshold: float | None = None  # on the chance of one class, from which a row is predicted to have it
    flagged_class: int | None = None  # its position among the classes; by default the positive one, or the rarest

    @property
    def for_fit(self) -> "Settings":
        return replace(self, **AFTER_FIT)

    def estimator(self, task: Task) -> EDREstimator:
        options = {name: value for name, value in vars(self).items() if name not in AFTER_FIT}
        if task == "regression":
            return EDRRegressor(**options)
        del options["loss"]
        if options.pop("bounds") is not None:
            raise InputError("Bounds apply to a number, and the target holds classes. Leave them out.")
        return EDRClassifier(**options)


@dataclass(frozen=True, eq=False)
class Fitted:
    """The fit alone, which the app draws before the report is ready."""

    source: Source | None  # the tables as they were read, if they are known
    problem: Problem
    settings: Settings
    estimator: EDREstimator  # the reweighted one

    @property
    def core(self) -> Model:
        return self.estimator.model_

    @property
    def target(self) -> Target:
        return self.core.target

    @property
    def title(self) -> str:
        return "two tables" if self.source is None else self.source.title

    @property
    def form(self) -> str:
        return self.core.learner.description.format(k=self.settings.n_components)

    @property
    def notes(self) -> tuple[Note, ...]:
        """From reading the files, preparing them and fitting."""
        reading = () if self.source is None else reading_notes(self.source)
        return tuple(dict.fromkeys((*reading, *self.problem.notes, *self.estimator.notes_)))

    @cached_property
    def reweighted(self) -> pd.DataFrame:
        """That model's bare predictions, to draw until the report is ready."""
        return self.target.table(self.core.fits[REWEIGHTED].predicted(self.core.encode(self.problem.X_test)))

    @cached_property
    def train_coordinates(self) -> Floats:
        """(n, K)"""
        return self._coordinates(self.problem.X)

    @cached_property
    def test_coordinates(self) -> Floats:
        return self._coordinates(self.problem.X_test)

    def _coordinates(self, table: pd.DataFrame) -> Floats:
        blocks = row_blocks(len(table), len(self.core.projection))
        return np.concatenate([self.estimator.transform(table.iloc[block]) for block in blocks])


@dataclass(frozen=True, eq=False)
class Results(Fitted):
    report: Report
    labels: pd.Series | None  # that were handed over, by position among the test rows
    adapted: EDREstimator | None
    # Each model's result for each test row, as `Assessment.table` gives it.
    rows: Mapping[str, pd.DataFrame]

    @property
    def models(self) -> dict[str, EDREstimator]:
        pair = {REWEIGHTED: self.estimator, UNWEIGHTED: self.estimator.unweighted_}
        return pair if self.adapted is None else pair | {ADAPTED: self.adapted}

    @property
    def model(self) -> EDREstimator:
        """The best of our models. It takes any later table just as `read_table` returns it."""
        return self.models[self.report.use]

    @property
    def advised(self) -> pd.DataFrame:
        return self.rows[self.report.advised]

    @property
    def notes(self) -> tuple[Note, ...]:
        """Without those that the report gives as reasons."""
        notes = dict.fromkeys((*super().notes, *(() if self.adapted is None else self.adapted.notes_)))
        return tuple(note for note in notes if note.text not in self.report.reasons)

    @property
    def predictions(self) -> pd.DataFrame:
        """The advised model's result for each row of the test file, as in predictions.csv."""
        return self.predictions_of(self.report.advised)

    @cached_property
    def scores(self) -> pd.DataFrame | None:
        """If the test table has labels: a row for each measure, and a column for each model and the paper's JP(K)."""
        assessment = self.report.assessment
        if self.problem.y_test is None or (measured := assessment.labels.measured) is None:
            return None
        projected = self.core.paper_fit.predicted(assessment.rows[assessment.labels.positions])
        predicted = {**(assessment.errors.measured or measured).predictions, "projected": projected}
        scores = {
            metric: {
                name: as_shown(mean_error(metric, self.target, each, measured.y, measured.weights), metric)
                for name, each in predicted.items()
            }
            for metric in METRICS[self.problem.task]
        }
        return pd.DataFrame.from_dict(scores, orient="index").dropna()

    @property
    def decision(self) -> Decision | None:
        """What the threshold achieves, if there is one."""
        return decision_in_force(self.report.assessment, self.report.advised)

    def predictions_of(self, name: str) -> pd.DataFrame:
        """The same from the "reweighted", "unweighted" or "adapted" model."""
        if name not in self.rows:
            raise InputError(f"There is no model {name!r}. Choose one of: {', '.join(self.rows)}.")
        return for_test_file(self.rows[name], self.problem)


@dataclass(frozen=True)
class Written:
    files: tuple[str, ...]
    to_label: Path  # the sheet with the rows to label next
    notes: tuple[Note, ...]  # on what became of the files that were there


def for_test_file(rows: pd.DataFrame, problem: Problem) -> pd.DataFrame:
    """Results for the test rows, with their ids, the file's spelling of each class, and its empty rows."""
    if problem.test_ids is not None and (id_name := problem.test_ids.name) in ROW_COLUMNS:
        rows = rows.rename(columns={id_name: f"{id_name} (prediction)"})  # programs find the id by its own name
    table = with_ids(rows.assign(prediction=as_written(rows["prediction"], problem)), problem.test_ids)
    return with_empty_rows(table, problem.empty_test_rows)


def as_written(labels: pd.Series, problem: Problem) -> pd.Series:
    """Classes as the training file spells them, such as 01 or TRUE."""
    if not problem.written_classes:
        return labels
    return labels.astype(object).map(lambda each: problem.written_classes.get(each, str(each)), na_action="ignore")


def with_ids(table: pd.DataFrame, ids: pd.Series | None) -> pd.DataFrame:
    if ids is None:
        return table
    name = f"{ids.name} (id)" if ids.name in table else str(ids.name)
    return pd.concat([ids.rename(name).reset_index(drop=True), table], axis=1)
