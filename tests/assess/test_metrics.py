import numpy as np
import pytest
from sklearn import metrics

from edrcore.assess.metrics import error_and_influence, mean_error
from edrcore.methods.target import Predicted, Target


def scikit_learn(metric, y, predicted, labels, weights):
    chances = predicted[:, 0] if predicted.shape[1] == 1 else predicted
    if metric == "auc":
        return 1 - metrics.roc_auc_score(y, chances, sample_weight=weights, multi_class="ovr")
    function, given = {
        "absolute": (metrics.mean_absolute_error, labels),
        "squared": (metrics.mean_squared_error, labels),
        "zero_one": (metrics.zero_one_loss, labels),
        "log_loss": (metrics.log_loss, chances),
        "brier": (metrics.brier_score_loss, chances),
    }[metric]
    return function(y, given, sample_weight=weights)


@pytest.mark.parametrize(
    ("metric", "n_classes"),
    [
        ("absolute", 0),
        ("squared", 0),
        *((each, n) for each in ("zero_one", "log_loss", "brier", "auc") for n in (2, 3)),
    ],
)
def test_each_error_is_scikit_learns_and_its_influence_the_finite_difference(metric, n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=20) if n_classes else rng.normal(5, 3, size=20)
    target = Target.fit(y, "classification" if n_classes else "regression")
    predicted = target.loss.mean(rng.normal(size=(20, 3 if n_classes == 3 else 1)).round(1))  # with ties
    weights = rng.exponential(size=20)
    error, influence = error_and_influence(metric, target, Predicted(predicted), y, weights)
    assert error == pytest.approx(scikit_learn(metric, y, predicted, target.labels(predicted), weights))
    nudged = [mean_error(metric, target, Predicted(predicted), y, weights * np.exp(1e-6 * row)) for row in np.eye(20)]
    assert influence == pytest.approx((np.array(nudged) - error) / 1e-6, abs=1e-4)


def test_auc_is_undefined_with_one_class():
    target = Target.fit(np.array([0, 1]), "classification")
    assert np.isnan(mean_error("auc", target, Predicted(np.zeros((4, 1))), np.ones(4, int)))
