"""A fit's results as tables."""

import numpy as np
import pandas as pd

from edrcore.analysis import Analysis
from edrcore.data.problem import Problem
from edrcore.data.schema.written import with_empty_rows
from edrcore.estimators import EDREstimator

INTERCEPT = "(intercept)"


def predictions_table(analysis: Analysis) -> pd.DataFrame:
    return for_test_rows(analysis.predictions, analysis.problem)


def unweighted_predictions_table(analysis: Analysis) -> pd.DataFrame:
    return for_test_rows(analysis.unweighted_predictions, analysis.problem)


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


def coefficients_table(analysis: Analysis) -> pd.DataFrame:
    """In the user's units, beside the unweighted model's. For classes they are log-odds of the class named."""

    def stacked(model: EDREstimator) -> np.ndarray:
        return np.column_stack([np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)]).ravel()

    terms, classes = [*analysis.estimator.encoded_names_, INTERCEPT], analysis.target.classes
    n_outputs = np.size(analysis.estimator.intercept_)
    table = pd.DataFrame(
        {
            "feature": terms * n_outputs,
            "coefficient": stacked(analysis.estimator),
            "unweighted": stacked(analysis.estimator.unweighted_),
        }
    )
    if classes is not None:
        table.insert(1, "class", as_written(pd.Series(np.repeat(classes[-n_outputs:], len(terms))), analysis.problem))
    return table


def with_ids(table: pd.DataFrame, ids: pd.Series | None) -> pd.DataFrame:
    if ids is None:
        return table
    name = f"{ids.name} (id)" if ids.name in table else str(ids.name)
    return pd.concat([ids.rename(name).reset_index(drop=True), table], axis=1)
