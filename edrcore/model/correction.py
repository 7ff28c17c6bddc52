"""A small correction to a model's scores, from a few labelled rows.

The correction has three parts: a constant, a line in the model's own score, and a function of the features. That is a
line, plus smooth bumps around the labelled rows unless the model has to stay linear. Each part has a normal prior of
one of several sizes, none included, and the fits are averaged by their evidence. So the correction stays near zero
until the labels show otherwise. For classes it acts on the log-odds, with Laplace's approximation.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from edrcore.arrays import Floats
from edrcore.methods.learners.base import Predictor
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.losses import Loss, Squared, is_classification
from edrcore.methods.sample import as_probabilities
from edrcore.methods.solver.linear import fit_linear, hessian, scores_of

# A part's prior variance over the noise's, and how likely that size is before any label is seen.
SIZES = {0.0: 0.35, 0.15: 0.3, 0.6: 0.25, 4.0: 0.1}
UNCHANGED = 0.1  # the prior chance, on top of that, that nothing at all needs correcting
BY_RELEVANCE = 0.6  # of the features' prior variance, shared by how much each matters in training; the rest equally
BUMP_SHARE = 0.6  # of that variance
MAX_COEFFICIENTS = 120
MAX_SCORE_DIRECTIONS = 5
OUTLIER = 1.2  # mean misses from the fit, beyond which a label counts for less (Huber's weights)
SWITCHED_OFF = 1e9


def scores_from(predictor: Predictor, rows: Floats, loss: Loss) -> Floats:
    """The predictions on the scale where corrections add: the coded target, or log-odds."""
    if isinstance(predictor, LinearModel):
        return scores_of(rows, predictor.coef)
    predicted = predictor.predict(rows)
    if not is_classification(loss):
        return predicted
    chances = predicted.clip(0.005, 0.995)
    return np.log(chances / (1 - chances)) if chances.shape[1] == 1 else np.log(chances)


@dataclass(frozen=True, eq=False)
class Corrected:
    base: Predictor
    on_scores: Floats  # (C, C)
    on_rows: Floats  # (D + 1, C), with the constant last
    bumps: Pipeline  # from rows to their features
    on_bumps: Floats
    loss: Loss
    bounds: tuple[float, float]

    def predict(self, rows: Floats) -> Floats:
        scores = scores_from(self.base, rows, self.loss)
        correction = (
            scores @ self.on_scores + scores_of(rows, self.on_rows) + self.bumps.transform(rows) @ self.on_bumps
        )
        predicted = self.loss.mean(scores + correction)
        return as_probabilities(predicted) if is_classification(self.loss) else predicted.clip(*self.bounds)


@dataclass(frozen=True, eq=False)
class _Axes:
    """The main directions of some columns over the test rows, scaled to a total variance of 1."""

    centre: Floats
    directions: Floats

    @classmethod
    def of(cls, values: Floats, at_most: int, emphasis: Floats | float = 1.0) -> "_Axes":
        centre = np.median(values, axis=0)
        spread = values.std(axis=0)
        scale = np.divide(np.sqrt(emphasis), spread, out=np.zeros_like(spread), where=spread > 1e-9)
        _, sizes, directions = np.linalg.svd((values - values.mean(axis=0)) * scale, full_matrices=False)
        total = np.linalg.norm(sizes[:at_most]) / np.sqrt(len(values)) or 1.0
        return cls(centre, scale[:, None] * directions[:at_most].T / total)

    def __call__(self, values: Floats) -> Floats:
        return (values - self.centre) @ self.directions


class Corrector:
    """Corrects one predictor for one test population. It needs no labels until `fit`."""

    def __init__(
        self, base: Predictor, test: Floats, relevance: Floats, loss: Loss, bounds: tuple[float, float]
    ) -> None:
        self.base, self.bounds = base, bounds
        self.loss = loss if is_classification(loss) else Squared()
        scores = scores_from(base, test, loss)
        self.score_axes = _Axes.of(scores, MAX_SCORE_DIRECTIONS)
        self.width = max(MAX_COEFFICIENTS // max(scores.shape[1], 3), 2)
        self.row_axes = _Axes.of(test, self.width, BY_RELEVANCE * relevance + (1 - BY_RELEVANCE) / len(relevance))

    def fit(self, rows: Floats, y: Floats) -> Predictor:
        scores = scores_from(self.base, rows, self.loss)
        by_score, by_row = self.score_axes(scores), self.row_axes(rows)
        n_straight, bump_share = by_row.shape[1], 0.0 if isinstance(self.base, LinearModel) else BUMP_SHARE
        if bump_share:
            kernel = Nystroem(gamma=0.5, n_components=min(self.width, len(rows)), random_state=0)
            bumps = make_pipeline(FunctionTransformer(self.row_axes), kernel).fit(rows)
            by_row = np.hstack([np.sqrt(1 - bump_share) * by_row, np.sqrt(bump_share) * bumps.transform(rows)])
        design, widths = np.hstack([by_score, by_row]), (by_score.shape[1], by_row.shape[1], 1)
        coef = self._averaged(design, widths, scores, y, np.ones(len(y)))
        if not is_classification(self.loss):
            misses = np.abs(y - scores - scores_of(design, coef))[:, 0] + 1e-12
            coef = self._averaged(design, widths, scores, y, np.minimum(OUTLIER * misses.mean() / misses, 1))

        for_scores, for_rows, for_bumps = np.split(coef[:-1], [widths[0], widths[0] + n_straight])
        on_scores = self.score_axes.directions @ for_scores
        slopes = np.sqrt(1 - bump_share) * self.row_axes.directions @ for_rows
        on_rows = np.vstack([slopes, coef[-1] - self.score_axes.centre @ on_scores - self.row_axes.centre @ slopes])
        if isinstance(self.base, LinearModel):  # a linear model stays one, with coefficients that can be read
            return LinearModel(self.base.coef + self.base.coef @ on_scores + on_rows, self.base.loss)
        return Corrected(self.base, on_scores, on_rows, bumps, np.sqrt(bump_share) * for_bumps, self.loss, self.bounds)

    def _averaged(self, design: Floats, widths: tuple[int, ...], scores: Floats, y: Floats, weights: Floats) -> Floats:
        classes, total = is_classification(self.loss), weights.sum()
        coefs, evidences = [], []
        for sizes in product(SIZES, repeat=3):
            precisions = np.repeat([1 / size if size else SWITCHED_OFF for size in sizes], widths)
            penalties = precisions / total / (2 if classes else 1)
            coef = fit_linear(design, y, weights, self.loss, penalties, tolerance=1e-4, offset=scores)
            corrected = scores + scores_of(design, coef)
            misfit = weights @ self.loss.value(corrected, y) + total * penalties @ (coef**2).sum(axis=1)
            curvature = hessian(design, corrected, y, weights / total, self.loss, penalties)
            complexity = np.linalg.slogdet(curvature)[1] - y.shape[1] * np.log(2 * penalties).sum()
            # For a number, the noise's variance is unknown, and is integrated out.
            likelihood = -misfit if classes else -len(y) / 2 * np.log(misfit + 1e-12)
            prior = (1 - UNCHANGED) * np.prod([SIZES[size] for size in sizes]) + UNCHANGED * (not any(sizes))
            coefs.append(coef)
            evidences.append(likelihood - complexity / 2 + np.log(prior))
        return np.tensordot(softmax(evidences), np.array(coefs), 1)
