"""`analyse`: two tables in, and the predictions, the advice and the result files out."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from edrcore.assess.metrics import metric_for
from edrcore.assess.report import report_on
from edrcore.choices import SETTINGS, TableOrPath, named, settings_from, source_from
from edrcore.diagnosis import diagnose
from edrcore.errors import InputError
from edrcore.methods.variants import ADAPTED
from edrcore.progress import Progress, part_of, silent
from edrcore.results import Fitted, Results, Settings, Written
from edrcore.tables.datasets.sources import Source
from edrcore.tables.names import listing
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
        unadapted = replace(self.report.assessment, adaptation=None)
        base = self.models[report_on(unadapted, metric).use]
        adapted = base.adapt(self.problem.X_test.iloc[labels.index], labels)
        progress(0.3)
        assessment = replace(unadapted, adaptation=adapted.adaptation_)
        rows = {**self.rows, ADAPTED: assessment.table(ADAPTED)}
        return replace(self, report=report_on(assessment, metric), labels=labels, adapted=adapted, rows=rows)

    def by(self, metric: str | None) -> Self:
        """The same analysis in another measure of error, which may change the advice. It is quick."""
        return replace(self, report=self.report.by(metric))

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
        Those of `edr fit`: the estimators' parameters, the fields of `Roles` and the options of `read_table`. The
        learner is "flexible", unless `refit` or `loss="huber"` asks for the linear one.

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


def fit(source: Source | None, problem: Problem, settings: Settings, progress: Progress = silent) -> Fitted:
    """The first half of `analyse`."""
    estimator = settings.estimator(problem.task)
    estimator.fit(problem.X, problem.y, problem.X_test, groups=problem.groups, progress=progress, schema=problem.schema)
    return Fitted(source, problem, settings, estimator)


def assessed(fitted: Fitted, metric: str | None = None, progress: Progress = silent) -> Analysis:
    """The second half."""
    problem = fitted.problem
    report = diagnose(
        fitted.estimator,
        X_test=problem.X_test,
        progress=part_of(progress, 0, 0.95),
        metric=metric,
        y_test=problem.y_test,
        own_predictions=problem.own_predictions,
        own_class=problem.own_class,
    )
    rows = {name: report.assessment.table(name) for name in report.assessment.predicted}
    return Analysis(fitted.source, problem, fitted.settings, fitted.estimator, report, None, None, rows)
