"""Losses on scores, with the two derivatives that Newton's method and implicit differentiation need.

Scores and targets are (n, C). C is 1 for regression and for two classes, and the number of classes otherwise. A class
target is a row of probabilities, so a model's own predictions can stand in for labels.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from edrcore.arrays import Floats


class Loss(ABC):
    @abstractmethod
    def value(self, scores: Floats, y: Floats) -> Floats:
        """(n,)"""

    @abstractmethod
    def gradient(self, scores: Floats, y: Floats) -> Floats:
        """(n, C)"""

    @abstractmethod
    def curvature(self, scores: Floats, y: Floats) -> Floats:
        """(n, C, C)"""

    def mean(self, scores: Floats) -> Floats:
        """The target that the scores predict, (n, C). For a number, it is the scores themselves."""
        return scores


@dataclass(frozen=True)
class Squared(Loss):
    def value(self, scores: Floats, y: Floats) -> Floats:
        return (scores - y)[:, 0] ** 2

    def gradient(self, scores: Floats, y: Floats) -> Floats:
        return 2 * (scores - y)

    def curvature(self, scores: Floats, y: Floats) -> Floats:
        return np.full((len(y), 1, 1), 2.0)


@dataclass(frozen=True)
class Huber(Loss):
    """Squared up to a residual of `delta`, and linear beyond it."""

    delta: float = 1.0

    def value(self, scores: Floats, y: Floats) -> Floats:
        size = np.abs(scores - y)[:, 0]
        inner = np.minimum(size, self.delta)
        return inner * (2 * size - inner)

    def gradient(self, scores: Floats, y: Floats) -> Floats:
        return 2 * np.clip(scores - y, -self.delta, self.delta)

    def curvature(self, scores: Floats, y: Floats) -> Floats:
        return 2.0 * (np.abs(scores - y) <= self.delta)[:, :, None]


@dataclass(frozen=True)
class Absolute(Loss):
    """The absolute error, which the median minimises. Its corner is rounded, as Newton's method needs a curve."""

    rounding: float = 0.05

    def value(self, scores: Floats, y: Floats) -> Floats:
        return np.hypot(scores - y, self.rounding)[:, 0] - self.rounding

    def gradient(self, scores: Floats, y: Floats) -> Floats:
        return (scores - y) / np.hypot(scores - y, self.rounding)

    def curvature(self, scores: Floats, y: Floats) -> Floats:
        return (self.rounding**2 / np.hypot(scores - y, self.rounding) ** 3)[:, :, None]


@dataclass(frozen=True)
class Logistic(Loss):
    def value(self, scores: Floats, y: Floats) -> Floats:
        # `logaddexp` gives the same, several times more slowly.
        return (np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores))) - y * scores)[:, 0]

    def gradient(self, scores: Floats, y: Floats) -> Floats:
        return expit(scores) - y

    def curvature(self, scores: Floats, y: Floats) -> Floats:
        p = expit(scores)
        return (p * (1 - p))[:, :, None]

    def mean(self, scores: Floats) -> Floats:
        return expit(scores)


@dataclass(frozen=True)
class Multinomial(Loss):
    def value(self, scores: Floats, y: Floats) -> Floats:
        shifted = scores - scores.max(axis=1, keepdims=True)
        return np.log(np.exp(shifted).sum(axis=1)) - (y * shifted).sum(axis=1)

    def gradient(self, scores: Floats, y: Floats) -> Floats:
        return self.mean(scores) - y

    def curvature(self, scores: Floats, y: Floats) -> Floats:
        p = self.mean(scores)
        return p[:, :, None] * (np.eye(p.shape[1]) - p[:, None, :])

    def mean(self, scores: Floats) -> Floats:
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def is_classification(loss: Loss) -> bool:
    return isinstance(loss, Logistic | Multinomial)


def blend_likelihoods(loss: Loss, shares: Floats, residuals: Floats, weights: Floats, n_rows: float) -> Floats:
    """The log-likelihood, up to a constant, of each blend of some models: Laplace's for the median, or else normal.

    `shares` is (blends, models), and the held-out `residuals` are (models, n, C).
    """
    if isinstance(loss, Absolute):
        return -n_rows * np.log(np.abs(shares @ residuals[:, :, 0]) @ weights + 1e-12)
    products = np.einsum("aic,bic,i->ab", residuals, residuals, weights)
    return -n_rows / 2 * np.log(np.einsum("sa,ab,sb->s", shares, products, shares).clip(0) + 1e-12)
