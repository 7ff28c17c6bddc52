"""What the projection hides: the bias of its loss estimate (Lemma 3.2) and the bound on that bias (Lemma 3.3)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp
from sklearn.neighbors import NearestNeighbors

from edrcore.arrays import Floats
from edrcore.assess.estimates import Evaluation
from edrcore.assess.metrics import Metric, mean_and_influence, row_errors, row_metric
from edrcore.methods.losses import Logistic
from edrcore.methods.sample import Sample
from edrcore.methods.solver.ridge import Validation
from edrcore.methods.variants import REWEIGHTED
from edrcore.methods.weights.kernel import mean_one
from edrcore.model.model import Model


@dataclass(frozen=True)
class Bias:
    """All in the units of the test loss, but for the divergence, which has none."""

    projected_estimate: float  # the held-out losses, averaged under the projection's weights
    standard_error: float  # of that average
    estimate: float  # that average minus the all-features estimate: below zero, the projection flatters the model
    divergence: float  # Pearson's, of the directions left out, given the projection. Estimates of it run low.
    loss_variance: float  # among rows at one point of the projection

    @property
    def bound(self) -> float:
        return float(np.sqrt(self.divergence * self.loss_variance))

    @property
    def vacuous(self) -> bool:
        """The bound allows a bias as large as the loss itself."""
        return self.bound >= self.projected_estimate


def check_bias(model: Model, evaluation: Evaluation, metric: Metric, divergence: float) -> Bias:
    """A held-out loss takes the weight from its own fold, which may have chosen another projection.

    The lemmas are about a mean over rows, so AUC gives way to the misclassification rate.
    """
    metric = row_metric(metric)
    losses = row_errors(metric, evaluation.target, evaluation.predictions[REWEIGHTED], evaluation.y)
    projected, influence = mean_and_influence(losses, model.held_out.weights)
    coordinates, weights = model.sample.train @ model.projection, model.weights
    return Bias(
        projected_estimate=projected,
        standard_error=evaluation.standard_error(influence),
        estimate=projected - evaluation.error(REWEIGHTED, metric),
        divergence=divergence,
        loss_variance=conditional_variance(coordinates, losses, mean_one(weights)),
    )


def remaining_divergence(sample: Sample, weights: Floats, rng: np.random.Generator) -> float:
    """E_test[r] - 1, where r is the odds of a classifier that tells the test rows from the weighted training rows."""
    n, m = len(sample.train), len(sample.test)
    pooled = np.vstack([sample.train, sample.test])
    pooled = (pooled - pooled.mean(axis=0)) / (pooled.std(axis=0) + 1e-12)
    is_test = np.r_[np.zeros(n), np.ones(m)][:, None]
    validation = Validation(Sample(pooled, is_test, pooled, Logistic()), rng)
    fitted = validation.fit(np.r_[weights / weights.sum(), np.full(m, 1 / m)])
    log_odds = fitted.held_out_scores[validation.part.y == 1]
    return float(max(np.expm1(min(logsumexp(log_odds) - np.log(len(log_odds)), 100)), 0))


def conditional_variance(coordinates: Floats, losses: Floats, weights: Floats) -> float:
    """Half the mean squared difference between a row's loss and its neighbours' in the projection."""
    neighbours = NearestNeighbors(n_neighbors=min(3, len(losses) - 1)).fit(coordinates).kneighbors()[1]
    return float(np.average(((losses[:, None] - losses[neighbours]) ** 2).mean(axis=1), weights=weights) / 2)
