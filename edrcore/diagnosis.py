"""`diagnose`: from a fitted estimator and some rows to a report."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from edrcore.assess.assessment import assess
from edrcore.assess.metrics import metric_for
from edrcore.assess.own import OwnPredictions
from edrcore.assess.report import Report, report_on
from edrcore.errors import InputError
from edrcore.estimators import EDREstimator
from edrcore.methods.groups import RowIdentities, joined_groups
from edrcore.methods.target import labels_of
from edrcore.model.model import Model
from edrcore.progress import Progress, silent
from edrcore.tables.dataset import Dataset
from edrcore.tables.schema.encoding import Table
from edrcore.tables.schema.frames import as_frame


def diagnose(
    model: EDREstimator,
    X: Table | None = None,
    y: ArrayLike | None = None,
    X_test: Table | None = None,
    *,
    groups: ArrayLike | None = None,
    progress: Progress = silent,
    metric: str | None = None,
    y_test: ArrayLike | None = None,
    own_predictions: tuple[ArrayLike, ArrayLike] | None = None,
    own_class: Hashable | None = None,
    same_rule: bool = False,
    test_weight: ArrayLike | None = None,
) -> Report:
    """Say which predictions to use for some rows, and how wrong they will be.

    Parameters
    ----------
    model : EDRRegressor or EDRClassifier
        Fitted, and perhaps adapted. Its predictions are left as they were.
    X, y : optional
        The training rows. The model remembers them, so they are only checked, and lend other columns to segments.
    X_test : table
        The rows to judge it on: those that it was fitted for, some of them, or a later table.
    groups : array-like, optional
        Rows of one group are held out together. By default, the groups that `fit` was given.
    progress : callable, optional
        Called with the share done, from 0 to 1.
    metric : str, optional
        "absolute" (the default) or "squared" error; for classes "zero_one" (the default), "brier", "log_loss" or "auc".
    y_test : array-like, optional
        Labels for `X_test`, missing where unknown. They score the models and choose among them, and fit nothing.
    own_predictions : pair of array-likes, optional
        Another model's held-out predictions for the training rows, and its predictions for `X_test`. For two classes,
        floats are the probability of `own_class`.
    own_class : optional
        By default, the class that the training labels show those probabilities to describe.
    same_rule : bool, default False
        True if you know that y follows the same rule in both tables. Otherwise ranges allow for the usual change.
    test_weight : array-like, optional
        Survey weights for `X_test`. By default those that `fit` was given, if these are the same rows.

    Returns
    -------
    report : Report
        `print(report)` gives it in words. From all the evidence, `advised` is "reweighted", "unweighted", "adapted" or
        "own", `use` is the best of our own models, `expected_loss` is the advised model's loss and `losses` has each
        model's. `verdict`, `test_loss`, `unweighted_loss` and their `difference` use no labels but those of `adapt`.
        A loss has an `estimate`, and the `low` and `high` ends of a 90% range. Lower is better, so for "auc" it is
        1 − AUC. `labels` holds what an adapted model's labels show. `shift`, `variance`, `bias` and `rivals` hold the
        evidence. `report.by(metric)` judges it again in another measure.

    Examples
    --------
    >>> from edrcore import EDRRegressor, diagnose, make_example
    >>> data = make_example(1)
    >>> model = EDRRegressor().fit(data.X, data.y, X_test=data.X_test)
    >>> report = diagnose(model, X_test=data.X_test)
    >>> print(report.verdict, report.use)
    reweight reweighted
    """
    if not isinstance(model, EDREstimator):
        raise InputError("diagnose takes a fitted EDRRegressor or EDRClassifier. From a Pipeline, pass its last step.")
    check_is_fitted(model)
    metric_for(model.model_.target.task, metric)
    if X_test is None:
        raise InputError("There are no rows to judge the model on. Pass them as X_test.")
    _check_training_rows(model.model_, X, y)
    fitted = model.model_ if groups is None else _regrouped(model.model_, groups)
    assessment, own = assess(fitted, Dataset(X_test, y_test, weights=test_weight), progress), None
    if own_predictions is not None:
        own = OwnPredictions.read(own_predictions, fitted, len(assessment.rows), own_class)
    others = (_named_columns(X), _named_columns(X_test)) if fitted.schema.by_name else None
    assessment = replace(assessment, own=own, adaptation=model.adaptation_, same_rule=same_rule, other_columns=others)
    report = report_on(assessment, metric)
    progress(1)
    return report


def _check_training_rows(model: Model, X: Table | None, y: ArrayLike | None) -> None:
    given = None if X is None else model.encode(X), None if y is None else model.target.encode(labels_of(y))
    for rows, known in zip(given, (model.sample.train, model.sample.y), strict=True):
        if rows is not None and not (len(rows) == model.n_train and np.allclose(rows[model.sampled_rows], known)):
            raise InputError("X or y is not the table that the model was fitted on. Leave both out.")


def _regrouped(model: Model, groups: ArrayLike) -> Model:
    copies = RowIdentities.of(model.sample.train, model.sample.y, model.schema.encoder.sources).copy_numbers()
    joined = joined_groups(groups, copies, model.n_train, model.sampled_rows)
    assert joined is not None
    if model.sample.groups is not None and np.array_equal(joined, model.sample.groups):
        return model
    return replace(model, sample=replace(model.sample, groups=joined))


def _named_columns(table: Table | None) -> pd.DataFrame:
    return frame if isinstance(frame := None if table is None else as_frame(table), pd.DataFrame) else pd.DataFrame()
