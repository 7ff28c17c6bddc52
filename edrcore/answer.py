"""A fit, its report and each test row's result: what every page, the command line and the result files show."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.analysis import Analysis, diagnose_analysis
from edrcore.assess.report import Report
from edrcore.estimators import EDREstimator
from edrcore.evaluation.estimates import LEVEL
from edrcore.labels.findings import ADAPTED
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED
from edrcore.progress import Progress, part_of, silent


@dataclass(frozen=True, eq=False)
class Answer:
    analysis: Analysis
    report: Report
    models: Mapping[str, EDREstimator]  # "reweighted" and "unweighted", and "adapted" once there are labels
    # For each model, a row for each test row: "prediction"; then "probability <class>" for each class, or "low" and
    # "high"; then "in support" and "column at fault".
    rows: Mapping[str, pd.DataFrame]
    labels: pd.Series | None = None  # that were handed over for adapting, by position among the test rows

    @property
    def advised(self) -> pd.DataFrame:
        return self.rows[self.report.use]

    def by(self, metric: str | None) -> "Answer":
        """The same answer in another measure, which may change the verdict. It is quick."""
        return replace(self, report=self.report.by(metric))


def answer_for(analysis: Analysis, progress: Progress = silent) -> Answer:
    report = diagnose_analysis(analysis, part_of(progress, 0, 0.9))
    models = {REWEIGHTED: analysis.estimator, UNWEIGHTED: analysis.estimator.unweighted_}
    return Answer(analysis, report, models, _rows(analysis, models))


def with_labels(answer: Answer, labels: pd.Series, progress: Progress = silent) -> Answer:
    """Adapt the model that the verdict advised. `answer` has no labels yet; `labels` is indexed by test position."""
    analysis, labels = answer.analysis, labels.dropna().sort_index()
    adapted = answer.models[answer.report.use].adapt(analysis.problem.X_test.iloc[labels.index], labels)
    progress(0.3)
    report = diagnose_analysis(analysis, part_of(progress, 0.3, 0.9), adapted).by(answer.report.metric)
    models = {ADAPTED: adapted}
    return Answer(analysis, report, {**answer.models, **models}, {**answer.rows, **_rows(analysis, models)}, labels)


def importances_of(model: EDREstimator, progress: Progress = silent) -> pd.Series:
    """As a task for a worker, since a flexible model on a wide table takes seconds."""
    return model.importances_


def _rows(analysis: Analysis, models: Mapping[str, EDREstimator]) -> dict[str, pd.DataFrame]:
    X_test, training = analysis.problem.X_test, analysis.training
    support = training.support.check(X_test)
    at_fault = np.array([*training.coding.encoder.columns, None], object)[support.column]
    tables = {}
    for name, model in models.items():
        table = model.model_.predictions(X_test)
        if analysis.problem.task == "regression":
            table[["low", "high"]] = model.model_.intervals(X_test, LEVEL)
        tables[name] = table.assign(**{"in support": support.supported, "column at fault": at_fault})
    return tables
