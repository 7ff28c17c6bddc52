"""A fit's results as tables."""

import numpy as np
import pandas as pd

from edrcore.analysis import Analysis
from edrcore.answer import Answer
from edrcore.labels.findings import ADAPTED
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED
from edrcore.tables.problem import Problem
from edrcore.tables.schema.written import with_empty_rows

INTERCEPT = "(intercept)"
PREDICTION_FILES = {
    REWEIGHTED: "predictions.csv",
    UNWEIGHTED: "unweighted_predictions.csv",
    ADAPTED: "adapted_predictions.csv",
}
ROW_COLUMNS = ("low", "high", "in support", "column at fault")


def predictions_table(answer: Answer, name: str) -> pd.DataFrame:
    """One model's result for each row of the test file. `name` is "reweighted", "unweighted" or "adapted"."""
    problem, rows = answer.analysis.problem, answer.rows[name]
    if problem.test_ids is not None and (id_name := problem.test_ids.name) in ROW_COLUMNS:
        rows = rows.rename(columns={id_name: f"{id_name} (prediction)"})  # programs find the id by its own name
    return for_test_rows(rows, problem)


def for_test_rows(predictions: pd.DataFrame, problem: Problem) -> pd.DataFrame:
    table = with_ids(predictions.assign(prediction=as_written(predictions["prediction"], problem)), problem.test_ids)
    return with_empty_rows(table, problem.empty_test_rows)


def as_written(labels: pd.Series, problem: Problem) -> pd.Series:
    """Classes as the training file spells them, such as 01 or TRUE."""
    if not problem.written_classes:
        return labels
    return labels.astype(object).map(lambda each: problem.written_classes.get(each, str(each)), na_action="ignore")


def weights_table(analysis: Analysis) -> pd.DataFrame:
    """One row for each row of the training file. A row with no target took no part, and its weight is empty."""
    problem = analysis.problem
    weights = np.full(len(problem.X) + problem.n_dropped, np.nan)
    weights[problem.X.index if problem.n_dropped else slice(None)] = analysis.estimator.weights_
    return with_empty_rows(with_ids(pd.DataFrame({"weight": weights}), problem.train_ids), problem.empty_train_rows)


def loadings_table(analysis: Analysis) -> pd.DataFrame:
    estimator = analysis.estimator
    table = pd.DataFrame(estimator.components_.T, columns=estimator.get_feature_names_out())
    table.insert(0, "feature", estimator.encoded_names_)
    return table


def is_linear(answer: Answer) -> bool:
    return hasattr(answer.analysis.estimator, "coef_")


def coefficients_table(answer: Answer) -> pd.DataFrame:
    """The reweighted model's, in the user's units, beside the other models'. For classes they are log-odds."""
    analysis = answer.analysis
    terms, classes = [*analysis.estimator.encoded_names_, INTERCEPT], analysis.target.classes
    n_outputs = np.size(analysis.estimator.intercept_)
    table = pd.DataFrame({"feature": terms * n_outputs})
    if classes is not None:
        table["class"] = as_written(pd.Series(np.repeat(classes[-n_outputs:], len(terms))), analysis.problem)
    for name, model in answer.models.items():
        if hasattr(model, "coef_"):
            stacked = np.column_stack([np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)])
            table["coefficient" if name == REWEIGHTED else name] = stacked.ravel()
    return table


def importances_table(answer: Answer) -> pd.DataFrame:
    """Each input column's share of what the reweighted model relies on, largest first, beside the other models'."""
    shares = {"importance" if name == REWEIGHTED else name: model.importances_ for name, model in answer.models.items()}
    table = pd.DataFrame(shares).sort_values("importance", ascending=False, kind="stable")
    return table.rename_axis("feature").reset_index()


def with_ids(table: pd.DataFrame, ids: pd.Series | None) -> pd.DataFrame:
    if ids is None:
        return table
    name = f"{ids.name} (id)" if ids.name in table else str(ids.name)
    return pd.concat([ids.rename(name).reset_index(drop=True), table], axis=1)
