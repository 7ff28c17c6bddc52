"""Measures of error, in the user's units. Each is worked out as a loss, which for "auc" is 1 − AUC."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.methods.sample import by_class
from edrcore.methods.target import Predicted, Target
from edrcore.tables.problem import Task

Metric = Literal["absolute", "squared", "zero_one", "log_loss", "auc", "brier"]

# The first of each task is the default.
METRICS: dict[Task, tuple[Metric, ...]] = {
    "regression": ("absolute", "squared"),
    "classification": ("zero_one", "log_loss", "auc", "brier"),
}
LABELS: dict[Metric, str] = {
    "absolute": "Mean absolute error",
    "squared": "Mean squared error",
    "zero_one": "Misclassification rate",
    "log_loss": "Log loss",
    "auc": "AUC",
    "brier": "Brier score",
}
LOSS_LABELS: dict[Metric, str] = {**LABELS, "auc": "1 − AUC"}  # for an axis or a column of losses
SHARES: tuple[Metric, ...] = ("zero_one", "auc")  # these lie between 0 and 1


def metric_for(task: Task, asked: str | None) -> Metric:
    for metric in METRICS[task]:
        if asked in (None, metric):
            return metric
    raise InputError(f"There is no measure {asked!r} for {task}. Choose one of: {', '.join(METRICS[task])}.")


def in_sentence(metric: Metric) -> str:
    return LABELS[metric] if metric in ("auc", "brier") else LABELS[metric].lower()


def as_shown(loss: float, metric: Metric) -> float:
    """The figure that goes by the measure's name."""
    return 1 - loss if metric == "auc" else loss


def better_is(metric: Metric) -> str:
    return "higher" if metric == "auc" else "lower"


def row_metric(metric: Metric) -> Metric:
    """For work that needs each row's error, AUC gives way to the misclassification rate."""
    return "zero_one" if metric == "auc" else metric


def row_errors(metric: Metric, target: Target, predicted: Predicted, y: ArrayLike) -> Floats:
    """Each row's error, for every metric but AUC, which is no mean over rows.

    Intervals need them, and scikit-learn's metrics give only their mean. `predicted` is coded, and `y` is the user's.
    """
    y = np.asarray(y)
    if metric == "zero_one":
        return (target.labels(predicted) != y).astype(float)
    if metric in ("log_loss", "brier"):
        chances, members = by_class(predicted.values), y[:, None] == target.classes
        if metric == "brier":  # halved for two classes, as in scikit-learn
            squares = ((chances - members) ** 2).sum(axis=1) + ~target.knows(y)
            return squares / 2 if predicted.values.shape[1] == 1 else squares
        return -np.log(np.maximum((chances * members).sum(axis=1), 1e-15))
    sizes = np.abs(target.labels(predicted) - y.astype(float))
    return sizes if metric == "absolute" else sizes**2


def mean_error(
    metric: Metric, target: Target, predicted: Predicted, y: ArrayLike, weights: Floats | None = None
) -> float:
    return error_and_influence(metric, target, predicted, y, np.ones(len(predicted)) if weights is None else weights)[0]


def error_and_influence(
    metric: Metric, target: Target, predicted: Predicted, y: ArrayLike, weights: Floats
) -> tuple[float, Floats]:
    """The weighted error, and its derivative in the logarithm of each row's weight, from which intervals are built.

    AUC is one class against the rest, averaged over the classes present. It is NaN when only one is.
    """
    undefined = np.nan, np.zeros(len(predicted))
    if metric != "auc":
        return mean_and_influence(row_errors(metric, target, predicted, y), weights) if weights.any() else undefined
    members = (np.asarray(y)[:, None] == target.classes).T
    classes = [
        (1 - roc_auc_score(member, chance, sample_weight=weights), _auc_influence(chance, member, weights))
        for member, chance in zip(members, by_class(predicted.ranking).T, strict=True)
        if weights[member].any() and weights[~member].any()
    ]
    if not classes:
        return undefined
    errors, influences = zip(*classes, strict=True)
    return float(np.mean(errors)), np.mean(influences, axis=0)


def mean_and_influence(values: Floats, weights: Floats) -> tuple[float, Floats]:
    shares = weights / weights.sum()
    mean = float(shares @ values)
    return mean, shares * (values - mean)


def _auc_influence(chance: Floats, member: np.ndarray, weights: Floats) -> Floats:
    """DeLong's: by how much more than average a row is ranked on the wrong side of the other class."""
    rank = np.unique(chance, return_inverse=True)[1]

    def share_below(among: Floats) -> Floats:
        at_rank = np.bincount(rank, among) / among.sum()
        return (np.cumsum(at_rank) - at_rank / 2)[rank]

    members, others = weights * member, weights * ~member
    return mean_and_influence(-share_below(others), members)[1] + mean_and_influence(share_below(members), others)[1]
