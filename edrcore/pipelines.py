"""A Pipeline transforms `X` on its way to the last step, but by default hands `X_test` over as it is."""

import inspect

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from edrcore.errors import InputError
from edrcore.tables.schema.encoding import Table

CURE = (
    "This Pipeline transforms X before its last step, but not X_test, so the two cannot be compared. Turn on metadata "
    'routing and build it with Pipeline(steps, transform_input=["X_test"]); or give X_test as the earlier steps '
    "transform it; or leave those steps out, as the estimator encodes and scales its columns itself."
)


def check_pipeline(estimator: BaseEstimator, X: Table, X_test: Table) -> None:
    """A step is told nothing about its Pipeline, so that is found among the callers of the estimator's `fit`."""
    frame = inspect.currentframe()
    while frame is not None:
        caller, raw = frame.f_locals.get("self"), frame.f_locals.get("X")
        if isinstance(caller, Pipeline) and caller.steps[-1][1] is estimator and raw is not None and raw is not X:
            is_routed = "X_test" in (caller.transform_input or ())
            if not is_routed and _is_raw(X_test, raw, X):
                raise InputError(CURE)
        frame = frame.f_back


def _is_raw(test: Table, raw: Table, transformed: Table) -> bool:
    """Whether the test rows resemble the training rows as they entered the Pipeline, more than as they left it."""
    return _distance(test, raw) < _distance(test, transformed) or np.isinf(_distance(test, transformed))


def _distance(test: Table, train: Table) -> float:
    try:
        first, second = (np.nanquantile(np.asarray(each, float), [0.1, 0.5, 0.9], axis=0) for each in (test, train))
    except (TypeError, ValueError):  # text, which only a table of the same columns can match
        return 0.0 if list(getattr(test, "columns", [0])) == list(getattr(train, "columns", [1])) else np.inf
    if first.shape != second.shape:
        return np.inf
    return float(np.nansum(np.abs(first - second) / (np.ptp(np.vstack([first, second]), axis=0) + 1e-300)))
