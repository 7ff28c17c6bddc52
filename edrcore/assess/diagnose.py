"""`diagnose`: from a fitted estimator and its tables to a report."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from edrcore.arrays import Floats
from edrcore.assess.evidence import Evidence, gather
from edrcore.assess.report import Report, report_on
from edrcore.assess.wording import OWN
from edrcore.errors import InputError
from edrcore.estimators import EDREstimator
from edrcore.evaluation.estimates import Evaluation
from edrcore.evaluation.metrics import metric_for
from edrcore.labels.adaptation import N_TO_LABEL
from edrcore.labels.findings import ADAPTED
from edrcore.methods.groups import row_hashes
from edrcore.methods.target import Target, labels_of
from edrcore.model import Model
from edrcore.progress import Progress, silent
from edrcore.tables.schema.encoding import Table
from edrcore.training import fingerprint


def diagnose(
    model: EDREstimator,
    X: Table,
    y: ArrayLike,
    X_test: Table,
    *,
    groups: ArrayLike | None = None,
    progress: Progress = silent,
    metric: str | None = None,
    y_test: ArrayLike | None = None,
    own_predictions: tuple[ArrayLike, ArrayLike] | None = None,
) -> Report:
    """Judge whether reweighting helped, and estimate the error on the test rows.

    Without labels, every figure assumes that y follows the same rule in both tables. For a model that `adapt` returned,
    the figures rest on its labels instead.

    Parameters
    ----------
    model : EDRRegressor or EDRClassifier
        Fitted with `X_test`. Its predictions are left as they were.
    X, y, X_test : tables
        The ones that it was fitted on, in the same order.
    groups : array-like, optional
        Rows of one group are held out together. By default, the groups that `fit` was given.
    progress : callable, optional
        Called with the share done, from 0 to 1.
    metric : str, optional
        "absolute" (the default) or "squared" error; for classes "zero_one" (the default), "brier", "log_loss" or
        "auc", which is 1 − AUC, so that lower is better for all of them.
    y_test : array-like, optional
        Test labels, with gaps where unknown. They never change the verdict; the report says if they contradict it.
    own_predictions : pair of array-likes, optional
        Another model's held-out predictions for `X`, and its predictions for `X_test`, to be judged beside ours. For
        two classes, floats are the probability of the later class.

    Returns
    -------
    report : Report
        `print(report)` gives it in words. Its fields include `verdict`, `reasons`, `next_step`, and `use`, which is
        "reweighted", "unweighted" or "adapted". `test_loss`, `unweighted_loss`, their `difference` and `own_loss` each
        have an `estimate`, and the `low` and `high` ends of a 90% interval. `gain_from_weights` and
        `gain_from_imputation` split the gain. `labels` holds what an adapted model's labels show. `shift`, `variance`,
        `bias` and `rivals` hold the evidence. `report.by(metric)` judges it again in another measure.

    Examples
    --------
    >>> from edrcore import EDRRegressor, diagnose, make_example
    >>> data = make_example(1)
    >>> model = EDRRegressor().fit(data.X, data.y, X_test=data.X_test)
    >>> report = diagnose(model, data.X, data.y, X_test=data.X_test)
    >>> print(report.verdict, report.use)
    reweight reweighted
    """
    if not isinstance(model, EDREstimator):
        raise InputError("diagnose takes a fitted EDRRegressor or EDRClassifier. From a Pipeline, pass its last step.")
    check_is_fitted(model)
    fitted, training = model.model_, model.model_.training
    metric_for(training.coding.target.task, metric)
    if not training.sample.shifted or X_test is None:
        raise InputError("There are no test rows to judge by. Pass X_test both to fit and to diagnose.")
    whole = training.coding.sample(X, y, X_test, groups)[0]
    if not np.allclose(fingerprint(whole), training.fingerprint, rtol=1e-7, atol=1e-6):
        raise InputError("X, y or X_test is not the table that the model was fitted on. Pass the same rows, in order.")
    if groups is not None and whole.groups is not None:
        asked = whole.groups[training.rows]
        if training.sample.groups is None or not np.array_equal(asked, training.sample.groups):
            training = replace(training, sample=replace(training.sample, groups=asked))
            fitted = replace(fitted, training=training)
    del whole

    evidence = replace(training.kept("evidence", lambda: gather(training, X_test, progress)), model=fitted)
    own_test = None
    if own_predictions is not None:
        sizes = len(training.hashes), training.n_test
        own, own_test = (_coded(each, fitted.coding.target, n) for each, n in zip(own_predictions, sizes, strict=True))
        evidence = replace(evidence, evaluation=evidence.evaluation.including({OWN: own[training.rows]}))
    if y_test is not None:
        evidence = replace(evidence, scored=scored_on(fitted, X_test, y_test, own_test))
    report = report_on(_with_adaptation(evidence, X_test, own_test), metric)
    progress(1)
    return report


def scored_on(model: Model, X_test: Table, y_test: ArrayLike, own: Floats | None = None) -> Evaluation | None:
    """The models that saw no test label, on the test rows that have one."""
    labels, rows = labels_of(y_test), model.coding.rows(X_test)
    if len(labels) != len(rows):
        raise InputError(f"X_test has {len(rows)} rows and y_test has {len(labels)}. Give a label, or a gap, for each.")
    if not (known := pd.notna(labels)).any():
        return None
    predictions = {name: predictor.predict(rows[known]) for name, predictor in model.training.predictors.items()}
    if own is not None:
        predictions[OWN] = own[known]
    return Evaluation(model.coding.target, labels[known], predictions, np.inf)


def _with_adaptation(evidence: Evidence, X_test: Table, own: Floats | None) -> Evidence:
    model = evidence.model
    if model.adaptation is None:
        return evidence
    labelled, target = model.adaptation.labelled, model.coding.target
    predictions = {name: predictor.predict(labelled.train) for name, predictor in model.training.predictors.items()}
    predictions[ADAPTED] = model.adaptation.held_out
    if own is not None:
        by_row = dict(zip(row_hashes(model.coding.rows(X_test)), own, strict=True))
        if all(each in by_row for each in row_hashes(labelled.train)):
            predictions[OWN] = np.array([by_row[each] for each in row_hashes(labelled.train)])
    # The estimates are for the test rows that still have no label or, if hardly any are left, for as many again.
    n_left = model.training.n_test - len(labelled.y)
    n_left = n_left if n_left >= N_TO_LABEL else len(labelled.y)
    learning = {ADAPTED: model.adaptation.learning}
    measured = Evaluation(
        target, target.labels(labelled.y), predictions, n_left, groups=labelled.groups, learning=learning
    )
    return replace(evidence, measured=measured)


def _coded(predictions: ArrayLike, target: Target, n_rows: int) -> Floats:
    values = labels_of(predictions)
    if len(values) != n_rows or pd.isna(values).any():
        raise InputError("own_predictions needs a prediction for each row of X, and one for each row of X_test.")
    if target.classes is None:
        if not np.isfinite(numbers := pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)).all():
            raise InputError("own_predictions must be finite numbers, as the target is a number.")
        return target.encode(numbers)
    if (values[:, None] == target.classes).any(axis=1).all():
        return target.encode(values)
    if len(target.classes) == 2 and values.dtype.kind == "f" and 0 <= values.min() <= values.max() <= 1:
        return values[:, None]
    raise InputError("own_predictions must be training's classes or, for two classes, the later one's probability.")
