"""A fit's results as tables."""

import numpy as np
import pandas as pd

from edrcore.methods.variants import REWEIGHTED
from edrcore.model.importances import importances
from edrcore.results import Results, as_written, with_ids
from edrcore.tables.schema.written import with_empty_rows

INTERCEPT = "(intercept)"


def weights_table(results: Results) -> pd.DataFrame:
    """One row for each row of the training file. A row with no target took no part, and its weight is empty."""
    problem = results.problem
    weights = np.full(len(problem.X) + problem.n_dropped, np.nan)
    weights[problem.X.index if problem.n_dropped else slice(None)] = results.estimator.weights_
    return with_empty_rows(with_ids(pd.DataFrame({"weight": weights}), problem.train_ids), problem.empty_train_rows)


def loadings_table(results: Results) -> pd.DataFrame:
    estimator = results.estimator
    table = pd.DataFrame(estimator.components_.T, columns=estimator.get_feature_names_out())
    table.insert(0, "feature", estimator.encoded_names_)
    return table


def is_linear(results: Results) -> bool:
    return hasattr(results.estimator, "coef_")


def coefficients_table(results: Results) -> pd.DataFrame:
    """The reweighted model's, in the user's units, beside the other models'. For classes they are log-odds."""
    terms, classes = [*results.estimator.encoded_names_, INTERCEPT], results.target.classes
    n_outputs = np.size(results.estimator.intercept_)
    table = pd.DataFrame({"feature": terms * n_outputs})
    if classes is not None:
        table["class"] = as_written(pd.Series(np.repeat(classes[-n_outputs:], len(terms))), results.problem)
    for name, model in results.models.items():
        if hasattr(model, "coef_"):
            stacked = np.column_stack([np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)])
            table["coefficient" if name == REWEIGHTED else name] = stacked.ravel()
    return table


def importances_table(results: Results) -> pd.DataFrame:
    """Each input column's share of what the reweighted model relies on, largest first, beside the other models'."""
    shares = importances(results.core, results.report.assessment.adaptation).rename(columns={REWEIGHTED: "importance"})
    table = shares.sort_values("importance", ascending=False, kind="stable")
    return table.rename_axis("feature").reset_index()


def segments_table(results: Results) -> pd.DataFrame:
    """The error and the mean by segment, for the columns that matter most here."""
    parts = {
        name: results.report.segments(name).rename_axis("segment") for name in results.report.change.telling_columns
    }
    return pd.concat(parts, names=["column"]).reset_index()
