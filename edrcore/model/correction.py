"""A small correction to a model's scores, from a few labelled rows: a Bayesian regression on its residuals.

It has a level, a slope in the model's own score, and a function of the features: linear, plus smooth bumps around the
labelled rows. Where the model usually errs more, the correction may be larger and a label counts for less. A linear
model gets only the terms that keep it linear. For classes it acts on the log-odds, with Laplace's approximation.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from edrcore.arrays import Floats
from edrcore.methods.learners.base import Predictor
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.losses import Loss, Squared, is_classification
from edrcore.methods.sample import as_probabilities
from edrcore.methods.solver.linear import fit_linear, hessian, scores_of
from edrcore.model.model import Model
from edrcore.model.residual_forest import ResidualScale

# Each term's prior standard deviation, in held-out errors; for the slope, per held-out error of the score. They gave
# the least error on the natural shifts of benchmarks/natural_shifts.csv.
LEVEL, LEVEL_BY_NOISE, SLOPE, FEATURES = 0.16, 0.33, 0.12, 0.28
# The fits are averaged by their evidence over these sizes of change: factors on the prior variances of the level and
# slope and of the rest, and the prior odds of each size. The last two are for a rule that has changed beyond all use.
SIZES = ((0.15, 0.15, 1.0), (1.0, 1.0, 1.0), (6.0, 6.0, 0.3), (1000.0, 1.0, 0.03), (1000.0, 100.0, 0.02))
DOUBT = 1.5  # the priors grow with the distance from the plain linear model on the test rows, in held-out errors
LOG_ODDS_NOISE = 2.0  # what stands for the held-out error, for classes
NOISE_ROWS = 5  # how many labels the held-out error is worth, as an estimate of the noise in the test rows
OUTLIER = 2.0  # standard deviations from the fit, beyond which a label counts for less (Huber's weights)
BY_RELEVANCE = 0.6  # of the features' prior variance, shared by how much each matters in training; the rest equally
MAX_COEFFICIENTS = 120
MAX_SCORE_DIRECTIONS = 5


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
class Axes:
    """The main directions of some columns over the test rows, scaled to a total variance of `size` squared."""

    centre: Floats
    directions: Floats

    @classmethod
    def of(cls, values: Floats, at_most: int, size: float, emphasis: Floats | float = 1.0) -> "Axes":
        centre, spread = values.mean(axis=0), values.std(axis=0)
        # A column that hardly varies here, as a rare flag does, must not be blown up.
        scale = np.where(spread > 1e-9, np.sqrt(emphasis) / np.maximum(spread, 0.3), 0)
        _, sizes, directions = np.linalg.svd((values - centre) * scale, full_matrices=False)
        total = np.linalg.norm(sizes[:at_most]) / np.sqrt(len(values)) or 1.0
        return cls(centre, size * scale[:, None] * directions[:at_most].T / total)

    def __call__(self, values: Floats) -> Floats:
        return (values - self.centre) @ self.directions


@dataclass(frozen=True)
class Tails:
    """What the held-out residuals' tails mean for a few labels. A rare large claim is no outlier, and no proof."""

    outlier: float = OUTLIER
    noise_rows: float = NOISE_ROWS

    @classmethod
    def of(cls, scores: Floats) -> "Tails":
        """`scores` are the sizes of the standardised held-out residuals."""
        scores = scores / (np.sqrt(np.mean(scores**2)) or 1)
        # Normal tails give 2.6 and 2, and so the two constants.
        reach, kurtosis = float(np.quantile(scores, 0.99)), np.mean(scores**4)
        return cls(OUTLIER * max(reach / 2.6, 1) ** 2, NOISE_ROWS * max((kurtosis - 1) / 2, 1))


@dataclass(frozen=True, eq=False)
class Correction:
    """Corrects one predictor for one test population. `fit` gives it its coefficients."""

    base: Predictor
    loss: Loss
    by_score: Axes
    by_row: Axes
    error: float  # the base's usual error, on the scale of its scores
    noise: ResidualScale | None  # None if it is the same in every row
    mean_noise: float
    tails: Tails
    room: float  # a factor on every prior standard deviation
    landmarks: Floats | None = None  # the bumps' centres, in the rows' axes
    whitening: Floats | None = None  # the inverse root of their kernel matrix
    coef: Floats | None = None
    segment: Floats | None = None  # a column, and the ends of its values between which the rule has a step of its own

    @classmethod
    def of(cls, model: Model, name: str, test: Floats) -> "Correction":
        """For the model's fit `name`, and these encoded rows."""
        base, loss, bounds = model.fits[name].predictor, model.sample.loss, model.sample.bounds
        noise, error, relevance = model.held_out.scales.get(name), model.usual_error(name), model.support.shares
        doubt = np.sqrt(np.mean((base.predict(test) - model.baseline.linear.predict(test).clip(*bounds)) ** 2)) / error
        scores, loss = scores_from(base, test, loss), loss if is_classification(loss) else Squared()
        error = LOG_ODDS_NOISE if is_classification(loss) else error
        width = max(MAX_COEFFICIENTS // max(scores.shape[1], 3), 2)
        by_score = Axes.of(scores, MAX_SCORE_DIRECTIONS, max(float(scores.std(axis=0).mean()) / error, 0.5))
        by_row = Axes.of(test, width, 1.0, BY_RELEVANCE * relevance + (1 - BY_RELEVANCE) / len(relevance))
        room = float(np.hypot(1, DOUBT * min(doubt, 1)))
        if noise is None:
            return cls(base, loss, by_score, by_row, error, None, 1.0, Tails(), room)
        mean_noise = float(np.sqrt(np.mean(noise(test, scores) ** 2)))
        # A mean of 27 that cannot go below 0 seldom moves by 60, however large the rare errors are.
        room *= float(np.clip(np.abs(scores.mean() - np.array(bounds)).min() / error, 0.05, 1))
        return cls(base, loss, by_score, by_row, error, noise, mean_noise, Tails.of(noise.scores), room)

    def fit(self, rows: Floats, scores: Floats, y: Floats, segment: Floats | None = None) -> "Correction":
        """`scores` are the base's for these rows."""
        n_bumps = MAX_COEFFICIENTS // max(scores.shape[1], 3)
        shaped = replace(self, segment=segment)
        if not isinstance(self.base, LinearModel):
            landmarks = self.by_row(rows[:n_bumps])
            sizes, vectors = np.linalg.eigh(np.exp(-cdist(landmarks, landmarks, "sqeuclidean") / 2))
            shaped = replace(shaped, landmarks=landmarks, whitening=vectors / np.sqrt(np.maximum(sizes, 1e-6)))
        design, noise = shaped._design(rows, scores)
        weights = 1 / noise[:, 0] ** 2
        coef = shaped._averaged(design, scores, y, weights)
        if not is_classification(self.loss):
            n_prior = self.tails.noise_rows
            for _ in range(2):
                residuals = np.abs(y - scores - scores_of(design, coef))[:, 0] / noise[:, 0] + 1e-300
                squares = n_prior * self.error**2 + (1.48 * np.median(residuals)) ** 2 * len(y)
                limit = self.tails.outlier * np.sqrt(squares / (n_prior + len(y)))
                coef = shaped._averaged(design, scores, y, weights * np.minimum(limit / residuals, 1))
        return replace(shaped, coef=coef)

    def predict(self, rows: Floats) -> Floats:
        assert self.coef is not None
        scores = scores_from(self.base, rows, self.loss)
        predicted = self.loss.mean(scores + scores_of(self._design(rows, scores)[0], self.coef))
        return as_probabilities(predicted) if is_classification(self.loss) else predicted

    def simplified(self) -> Predictor:
        """A linear model stays one, with coefficients that can be read."""
        if not isinstance(self.base, LinearModel) or self.coef is None:
            return self
        corners = np.vstack([np.eye(len(self.by_row.centre)), np.zeros(len(self.by_row.centre))])
        scores = scores_of(corners, self.base.coef)
        scores = scores + scores_of(self._design(corners, scores)[0], self.coef)
        return LinearModel(np.vstack([scores[:-1] - scores[-1], scores[-1]]), self.base.loss)

    def _design(self, rows: Floats, scores: Floats) -> tuple[Floats, Floats]:
        """The terms, each scaled by its prior standard deviation, and each row's noise relative to the usual."""
        noise = np.ones((len(rows), 1)) if self.noise is None else self.noise(rows, scores)[:, None] / self.mean_noise
        reach, features = np.ones_like(noise) if self.landmarks is None else noise, self.by_row(rows)
        if self.landmarks is not None:
            # Nyström's features, written out so that they can be saved as plain arrays.
            bumps = np.exp(-cdist(features, self.landmarks, "sqeuclidean") / 2) @ self.whitening
            features = np.hstack([features.clip(-3, 3), bumps])
        overall = np.hstack([LEVEL_BY_NOISE * reach, SLOPE * self.by_score(scores)])
        terms = [overall, FEATURES * reach * features]
        if self.segment is not None:
            column, low, high = self.segment
            inside = (low < rows[:, [int(column)]]) & (rows[:, [int(column)]] <= high)
            step = inside * np.hstack([6 * overall, np.ones_like(noise)])
            terms.append(2 * rows[:, [int(column)]] if self.landmarks is None else step)  # keeps it linear
        return np.hstack(terms), noise

    def _averaged(self, design: Floats, scores: Floats, y: Floats, weights: Floats) -> Floats:
        classes, total, n_overall = is_classification(self.loss), weights.sum(), 1 + self.by_score.directions.shape[1]
        coefs, evidences, n_prior = [], [], self.tails.noise_rows
        for overall, rest, odds in SIZES:
            slopes = np.repeat([overall, rest], [n_overall, design.shape[1] - n_overall])
            variances = np.append(slopes, overall * LEVEL**2) * self.room**2
            penalties = 1 / variances / total / (2 * self.error**2 if classes else 1)
            coef = fit_linear(design, y, weights, self.loss, penalties, tolerance=1e-4, offset=scores)
            corrected = scores + scores_of(design, coef)
            misfit = weights @ self.loss.value(corrected, y) + total * penalties @ (coef**2).sum(axis=1)
            curvature = hessian(design, corrected, y, weights / total, self.loss, penalties)
            complexity = np.linalg.slogdet(curvature)[1] - y.shape[1] * np.log(2 * penalties).sum()
            # For a number, the noise's variance is uncertain, and is integrated out.
            likelihood = -misfit if classes else -(len(y) + n_prior) / 2 * np.log(misfit + n_prior * self.error**2)
            coefs.append(coef)
            evidences.append(likelihood - complexity / 2 + np.log(odds))
        return np.tensordot(softmax(evidences), np.array(coefs), 1)
