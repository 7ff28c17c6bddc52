"""`analyse`: two tables in, and the predictions, the advice and the result files out."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Self
from uuid import uuid4

import pandas as pd

from edrcore.assess.assessment import Assessment, assess
from edrcore.assess.decision import classes_of
from edrcore.assess.means import default_event
from edrcore.assess.metrics import metric_for
from edrcore.assess.own import OwnPredictions
from edrcore.assess.report import report_on
from edrcore.choices import SETTINGS, TableOrPath, file_name, named, named_table, settings_from, source_from
from edrcore.errors import InputError
from edrcore.methods.target import Predicted
from edrcore.methods.variants import ADAPTED
from edrcore.monitoring.batches import batches_of
from edrcore.monitoring.check import Check, check_batches
from edrcore.progress import Progress, part_of, silent
from edrcore.results import Fitted, Results, Settings, Written
from edrcore.saved import archive
from edrcore.tables.dataset import Dataset
from edrcore.tables.datasets.sources import NamedTable, Source
from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.roles import Roles


@dataclass(frozen=True, eq=False)
class Analysis(Results):
    """What `analyse` returns. It never changes: each method that would change it returns a new one.

    Attributes
    ----------
    predictions : DataFrame
        The advised model's result for each row of the test table, as in predictions.csv.
    report : Report
        As `diagnose` returns it.
    model : EDRRegressor or EDRClassifier
        The best of our models. It takes any later table just as `read_table` returns it.
    notes : tuple
        What was done to the data, and any doubts.

    Examples
    --------
    >>> from edrcore import analyse, make_example
    >>> data = make_example(1)
    >>> analysis = analyse(data.X.join(data.y), data.X_test, target="y", learner="linear")
    >>> analysis.with_labels(data.y_test[:30]).report.use
    'adapted'
    """

    def with_labels(self, labels: pd.Series, progress: Progress = silent) -> Self:
        """Measure the error and correct the model with 5 or more labels, indexed by test row position from 0.

        They join any earlier labels, and replace those of the same rows. Missing ones are skipped.
        """
        labels, n_rows = pd.Series(labels).dropna(), len(self.problem.X_test)
        if len(strange := labels.index[~labels.index.isin(range(n_rows)) | labels.index.duplicated()]):
            raise InputError(
                f"The labels' index has {listing(strange, 3)}. Give each row's position once, from 0 to {n_rows - 1}."
            )
        if self.labels is not None:
            labels = pd.concat([self.labels.drop(labels.index, errors="ignore").astype(object), labels.astype(object)])
        labels, metric = labels.set_axis(labels.index.astype(int)).sort_index().infer_objects(), self.report.metric
        # The model to correct is the one that every label at hand favours.
        unadapted = self.report.assessment.but(adaptation=None)
        base = self.models[report_on(unadapted, metric).use]
        adapted = base.adapt(self.problem.X_test.iloc[labels.index], labels)
        progress(0.3)
        assessment = unadapted.but(adaptation=adapted.adaptation_)
        rows = {**self.rows, ADAPTED: assessment.table(ADAPTED)}
        return replace(self, report=report_on(assessment, metric), labels=labels, adapted=adapted, rows=rows)

    def without_labels(self) -> Self:
        """As it was before any were handed over."""
        report, rows = report_on(self.report.assessment.but(adaptation=None), self.report.metric), dict(self.rows)
        rows.pop(ADAPTED, None)
        return replace(self, report=report, labels=None, adapted=None, rows=rows)

    def by(self, metric: str | None) -> Self:
        """The same analysis in another measure of error, which may change the advice. It is quick."""
        return replace(self, report=self.report.by(metric))

    def with_threshold(self, threshold: float | None = None, **choice: Any) -> Self:
        """The same, with predictions that follow a threshold, chosen as in `report.decision`."""
        decision = self.report.decision(threshold, **choice)
        at = classes_of(self.report.assessment).index(decision.event)
        return self.read_with(replace(self.settings, threshold=decision.threshold, flagged_class=at))

    def read_with(self, settings: Settings) -> Self:
        """Under those of the settings that are no part of the fit."""
        if settings == self.settings:
            return self
        assessment = _under(self.report.assessment, settings)
        rows = {name: assessment.table(name) for name in self.rows}
        return replace(self, settings=settings, report=report_on(assessment, self.report.metric), rows=rows)

    def check(self, new: TableOrPath, **reading: Any) -> Check:
        """Predict a later table, as raw as the first, and say whether it is "fine", "drifted" or "broken".

        Any labels in it measure the real error. `reading` takes the options of `read_table`.
        """
        return self.history([new], **reading)[0]

    def history(
        self,
        tables: Sequence[TableOrPath | NamedTable] | TableOrPath,
        *,
        by: str | None = None,
        period: str = "month",
        labels: Sequence[TableOrPath | NamedTable] = (),
        progress: Progress = silent,
        **reading: Any,
    ) -> list[Check]:
        """`check` for several tables in order of time, or for each day, week, month, quarter or year of the date `by`.

        A batch's labels correct the model for the batches that follow. They stand in its own target column or, if they
        came late, in the tables `labels`, which have the id and the target.
        """
        several: Any = tables if isinstance(tables, list | tuple) else [tables]
        named_tables = [_named(each, f"batch {at}", reading) for at, each in enumerate(several, 1)]
        late = [_named(each, "labels", {}) for each in labels]
        return check_batches(self, batches_of(self.problem, named_tables, late, by, period), progress)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `load` reopens whole. It holds the data, so share it only with those who may see them."""
        archive.replace_file(Path(path).expanduser(), self.to_bytes())

    def to_bytes(self) -> bytes:
        """The content of that file."""
        from edrcore.present.export.bundle import readable_files  # it loads Plotly

        contents = {name: getattr(self, name) for name in ("problem", "settings", "labels", "rows")}
        contents |= {name: getattr(self.report.assessment, name) for name in ("model", "adaptation", "by_fits")}
        contents |= {"metric": self.report.metric, "source": _detached(self.source)}
        return archive.packed(contents, readable_files(self))

    def write(
        self,
        folder: str | os.PathLike[str],
        *,
        full_workbook: bool = False,
        notes: Iterable[Note] = (),
        inputs: Iterable[Path] = (),
    ) -> Written:
        """Write the files that `edr fit` writes, and return their names and what became of those that were there.

        `notes` join the analysis's own. Neither the two tables' files nor `inputs` are ever replaced.
        """
        from edrcore.present.export.folder import write_results  # it loads Plotly, which nothing else here needs

        return write_results(self, Path(folder).expanduser(), full_workbook, tuple(notes), tuple(inputs))


def analyse(
    train: TableOrPath | Problem,
    test: TableOrPath | None = None,
    target: str | Roles | None = None,
    *,
    metric: str | None = None,
    progress: Progress = silent,
    **choices: Any,
) -> Analysis:
    """Predict a test table from a training table, and say how wrong the predictions will be.

    Parameters
    ----------
    train, test : paths or tables
        Any labels in the test table score the models and choose among them, and fit nothing. In place of both tables
        and the target, give what `prepare`, `make_example` or a split returned.
    target : str or Roles
        The column to predict.
    metric : str, optional
        The measure of error, as in `diagnose`.
    progress : callable, optional
        Called with the share done, from 0 to 1.
    **choices
        Those of `edr fit`: the estimators' parameters, `same_rule`, the fields of `Roles` and the options of
        `read_table`. The learner is "flexible", unless `refit` or `loss="huber"` asks for the linear one.

    Returns
    -------
    analysis : Analysis

    Examples
    --------
    >>> from edrcore import analyse, make_example
    >>> data = make_example(1)
    >>> analysis = analyse(data.X.join(data.y), data.X_test, target="y", learner="linear")
    >>> print(analysis.report.use, list(analysis.predictions)[:3])
    reweighted ['prediction', 'low', 'high']
    """
    given, source = named(choices), None
    settings = settings_from(given)
    if isinstance(train, Problem):
        if test is not None or target is not None or set(given) - set(SETTINGS):
            raise InputError("A prepared problem has its tables and their roles. Give it with settings only.")
        problem = train
    elif test is None or target is None:
        raise InputError('Give a training table, a test table and the target, as in analyse(train, test, target="y").')
    else:
        source = source_from(train, test, target, given)
        problem = source.draw(settings.random_state)
    metric_for(problem.task, metric)
    return assessed(fit(source, problem, settings, part_of(progress, 0, 0.3)), metric, part_of(progress, 0.3, 1))


def load(file: str | os.PathLike[str] | IO[bytes]) -> Analysis:
    """Reopen an analysis that `save`, `edr fit --save` or the app wrote. Nothing is refitted, and no code in it is run.

    Parameters
    ----------
    file : path or binary file

    Examples
    --------
    >>> import io
    >>> from edrcore import analyse, load, make_example
    >>> analysis = analyse(make_example(1), learner="linear")
    >>> load(io.BytesIO(analysis.to_bytes())).predictions.equals(analysis.predictions)
    True
    """
    opened = Path(file).expanduser() if isinstance(file, str | os.PathLike) else file
    with archive.unpacked(opened, quote(file_name(Path(getattr(opened, "name", "") or "The file")))) as saved:
        problem, settings, model, adaptation = (saved[name] for name in ("problem", "settings", "model", "adaptation"))
        estimator = settings.estimator(problem.task).holding(model)
        fitted = Fitted(_detached(saved["source"]), problem, settings, estimator)
        report = report_on(_assessment_of(fitted, silent, saved["by_fits"]).but(adaptation=adaptation), saved["metric"])
        adapted = None if adaptation is None else settings.estimator(problem.task).holding(model, adaptation)
        return Analysis(fitted.source, problem, settings, estimator, report, saved["labels"], adapted, saved["rows"])


def fit(source: Source | None, problem: Problem, settings: Settings, progress: Progress = silent) -> Fitted:
    """The first half of `analyse`."""
    estimator = settings.estimator(problem.task)
    estimator.fit(
        problem.X,
        problem.y,
        problem.X_test,
        groups=problem.groups,
        progress=progress,
        schema=problem.schema,
        sample_weight=problem.sample_weight,
        test_weight=problem.test_weight,
    )
    return Fitted(source, problem, settings, estimator)


def assessed(fitted: Fitted, metric: str | None = None, progress: Progress = silent) -> Analysis:
    """The second half."""
    report = report_on(_assessment_of(fitted, part_of(progress, 0, 0.95)), metric)
    rows = {name: report.assessment.table(name) for name in report.assessment.predicted}
    return Analysis(fitted.source, fitted.problem, fitted.settings, fitted.estimator, report, None, None, rows)


def _assessment_of(fitted: Fitted, progress: Progress, by_fits: Mapping[str, Predicted] | None = None) -> Assessment:
    problem, model, own = fitted.problem, fitted.core, None
    assessment = assess(model, Dataset(problem.X_test, problem.y_test, weights=problem.test_weight), progress, by_fits)
    if problem.own_predictions is not None:
        own = OwnPredictions.read(problem.own_predictions, model, len(problem.X_test), problem.own_class)
    return _under(replace(assessment, own=own, other_columns=problem.other_columns), fitted.settings)


def _detached(source: Source | None) -> Source | None:
    """Its tables keep no path, and can be taken for no other table: not by a saved file, and not by the app's cache."""
    tables = {name: each for name, each in vars(source).items() if isinstance(each, NamedTable)} if source else {}
    changes: dict[str, Any] = {
        name: replace(table, key=uuid4().hex, path=None, private=True, content=None) for name, table in tables.items()
    }
    return source and replace(source, **changes)


def _named(table: TableOrPath | NamedTable, name: str, reading: dict[str, Any]) -> NamedTable:
    return table if isinstance(table, NamedTable) else named_table(table, name, reading)


def _under(assessment: Assessment, settings: Settings) -> Assessment:
    if settings.threshold is None:
        return assessment.but(same_rule=settings.same_rule, flag=None)
    at, n_classes = settings.flagged_class, len(classes_of(assessment))
    at = default_event(assessment) if at is None or at >= n_classes else at
    return assessment.but(same_rule=settings.same_rule, flag=(at, settings.threshold))
