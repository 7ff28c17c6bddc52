"""Measures of error, in the user's units. Lower is better for all of them."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score

from edrcore.arrays import Floats
from edrcore.data.problem import Task
from edrcore.model import Target

Metric = Literal["absolute", "squared", "zero_one", "log_loss", "auc"]

# The first of each task is the headline one.
METRICS: dict[Task, tuple[Metric, ...]] = {
    "regression": ("absolute", "squared"),
    "classification": ("zero_one", "log_loss", "auc"),
}
LABELS: dict[Metric, str] = {
    "absolute": "Mean absolute error",
    "squared": "Mean squared error",
    "zero_one": "Share misclassified",
    "log_loss": "Log loss",
    "auc": "1 − AUC",
}


def row_errors(metric: Metric, target: Target, scores: Floats, y: ArrayLike) -> Floats:
    """Each row's error, for every metric but AUC, which is no mean over rows."""
    y = np.asarray(y)
    if metric == "zero_one":
        return (target.predictions(scores) != y).astype(float)
    if metric == "log_loss":
        chance = (target.probabilities(scores) * (y[:, None] == target.classes)).sum(axis=1)
        return -np.log(np.maximum(chance, 1e-15))
    misses = np.abs(target.predictions(scores) - y.astype(float))
    return misses if metric == "absolute" else misses**2


def mean_error(metric: Metric, target: Target, scores: Floats, y: ArrayLike, weights: Floats | None = None) -> float:
    """AUC is one class against the rest, averaged over the classes present; NaN when only one is."""
    if metric != "auc":
        return float(np.average(row_errors(metric, target, scores, y), weights=weights))
    counted = np.ones(len(scores), bool) if weights is None else weights > 0
    members = (np.asarray(y)[:, None] == target.classes).T
    areas = [
        roc_auc_score(member, chance, sample_weight=weights)
        for member, chance in zip(members, target.probabilities(scores).T, strict=True)
        if 0 < member[counted].sum() < counted.sum()
    ]
    return 1 - float(np.mean(areas)) if areas else np.nan
