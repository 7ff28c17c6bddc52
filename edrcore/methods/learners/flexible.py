"""The flexible model: a line, curves, a forest and gradient boosting, averaged by how well they predict held-out rows.

Trees win among the training rows, and a line wins far from them. So a row's prediction leans on the line the further
it lies from its nearest training rows, and beyond a column's range every member follows the line's slope.

The weights shape the line and the members' shares. The trees do not take them: a tree fits each region on that
region's rows alone, so weights only add noise.
"""

from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np
from scipy.special import softmax
from sklearn.neighbors import NearestNeighbors

from edrcore.arrays import Floats, Ints, row_blocks, sample_rows
from edrcore.methods.learners.base import Fitting, Predictor, Weighting
from edrcore.methods.learners.curves import fit_additive
from edrcore.methods.learners.imputed import Imputed, weighted_line
from edrcore.methods.learners.ridge import Line
from edrcore.methods.learners.trees import MAX_FOREST_ROWS, Forest, fit_boosting
from edrcore.methods.losses import is_classification
from edrcore.methods.sample import Sample, as_probabilities
from edrcore.methods.solver.linear import fit_linear
from edrcore.methods.weights.kernel import effective_sample_size

PRIOR_SHARES = np.array([0.15, 0.1, 0.45, 0.3])  # of the line, the curves, the forest and the boosting
PRIOR_STRENGTH = 10
SHARE_GRID = np.array([each for each in product(range(11), repeat=4) if sum(each) == 10]) / 10
ENOUGH_HELD_OUT = 300  # rows, to set the shares and the boosting's length
N_TREES, N_TREES_IN_FOLDS = 64, 24
HEAVY_TAILS = 1.35  # root mean square over mean absolute miss; 1.25 for normal noise
FAR_LINE_SHARE = 0.55
USEFUL_LINE = 0.7  # of what the blend explains
TOLERABLE_LINE = 2  # times the blend's squared error
RAMP = 0.4  # of the usual distance, over which a row goes from near to far
MAX_REFERENCE_ROWS = 1000
N_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Remoteness:
    """How far a row lies from the training rows, in the columns that matter: from 0, among them, to 1."""

    scale: Floats
    neighbours: NearestNeighbors
    near: float  # the distance to its neighbours at which a row begins to count as far
    far: float

    @classmethod
    def fit(cls, train: Floats, relevance: Floats, rng: np.random.Generator) -> "Remoteness":
        scale = np.sqrt(relevance)
        reference = np.unique(train[sample_rows(len(train), MAX_REFERENCE_ROWS, rng)] * scale, axis=0)
        if len(reference) <= N_NEIGHBOURS:
            return cls(scale, NearestNeighbors(n_neighbors=1).fit(reference), 1e300, 2e300)
        neighbours = NearestNeighbors(n_neighbors=N_NEIGHBOURS, algorithm="brute").fit(reference)
        median, usual = np.quantile(neighbours.kneighbors()[0].mean(axis=1), [0.5, 0.9])
        near = 0.4 * median + 0.6 * usual
        return cls(scale, neighbours, near, near + RAMP * usual + 1e-9)

    def __call__(self, rows: Floats) -> Floats:
        distances = self.neighbours.kneighbors(rows * self.scale)[0].mean(axis=1, keepdims=True)
        return np.interp(distances, (self.near, self.far), (0, 1))


@dataclass(frozen=True, eq=False)
class Average:
    members: tuple[Predictor, ...]

    def predict(self, rows: Floats) -> Floats:
        return np.mean([member.predict(rows) for member in self.members], axis=0)


@dataclass(frozen=True, eq=False)
class Members:
    """All but the line. None of them looks at the test rows."""

    predictors: tuple[Predictor, ...]
    held_rows: Ints
    held_out: Floats  # (members, held rows, C)
    remoteness: Remoteness
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Blend:
    line: Line
    members: Members
    shares: Floats
    far_shares: Floats
    bounds: tuple[float, float]

    def predict(self, rows: Floats) -> Floats:
        return np.vstack([self._predict(rows[block]) for block in row_blocks(*rows.shape)])

    def _predict(self, rows: Floats) -> Floats:
        inside = rows.clip(self.members.low, self.members.high)
        line = self.line.predict(inside)
        each = np.array([line, *(member.predict(inside) for member in self.members.predictors)])
        near, far = (np.tensordot(shares, each, 1) for shares in (self.shares, self.far_shares))
        blend = near + self.members.remoteness(rows) * (far - near) + self.line.predict(rows) - line
        return as_probabilities(blend) if is_classification(self.line.loss) else blend.clip(*self.bounds)


@dataclass(frozen=True)
class Flexible:
    besides_weights: ClassVar[str] = "imputation"

    def fit(self, fitting: Fitting, weighting: Weighting | None) -> Blend:
        sample, members = fitting.sample, fitting.shared("members", lambda: _fit_members(fitting))
        validated = fitting.ridge if weighting is None else weighted_line(fitting, weighting)
        line_held_out = _held_out(
            fitting, Line(validated.coef, sample.loss), sample.loss.mean(validated.held_out_scores), members.held_rows
        )
        # Halfway to flat, or a few heavy rows would set the shares.
        weights = np.ones(len(members.held_rows)) if weighting is None else weighting.weights[members.held_rows] + 1
        held_out, held = np.array([line_held_out, *members.held_out]), sample.take(members.held_rows)
        shares = _shares(held_out, held, weights)
        return Blend(
            Imputed().fit(fitting, weighting), members, shares, _far_shares(shares, held_out, held.y), sample.bounds
        )


def _fit_members(fitting: Fitting) -> Members:
    sample, rng, coef = fitting.sample, fitting.rng("flexible"), fitting.ridge.coef
    folds = sample.folds(int(np.clip(len(sample.y) // 1500, 3, 20)), rng)
    n_used = int(np.searchsorted(np.cumsum([fold.sum() for fold in folds]), ENOUGH_HELD_OUT)) + 1
    splits = [(sample.take(~fold), sample.take(fold)) for fold in folds[:n_used]]
    held_rows = np.concatenate([np.flatnonzero(fold) for fold in folds[:n_used]])

    by_forest = np.vstack([_forest(rest, fitting, rng).predict(held.train) for rest, held in splits])
    misses = np.abs(by_forest - sample.y[held_rows])
    robust = bool(np.sqrt((misses**2).mean()) > HEAVY_TAILS * misses.mean())
    boosters = [fit_boosting(rest, robust, rng, held=held) for rest, held in splits]
    by_boosting = np.vstack([each.predict(held.train) for each, (_, held) in zip(boosters, splits, strict=True)])
    if len(folds) < 10:  # otherwise the fold's own has seen nearly every row
        rounds = round(np.mean([booster.estimator.n_iter_ for booster in boosters]))
        boosters = [*(boosters if len(boosters) > 2 else []), fit_boosting(sample, robust, rng, rounds=rounds)]

    forest, additive = Forest.fit(sample, coef, N_TREES, rng), fit_additive(fitting)
    slopes, splitting = np.abs(coef[:-1]).sum(axis=1), forest.trees.feature_importances_[: len(coef) - 1]
    relevance = 0.3 * slopes / (slopes.sum() or 1) + 0.7 * splitting / (splitting.sum() or 1)
    return Members(
        (additive, forest, Average(tuple(boosters))),
        held_rows,
        np.array([_held_out(fitting, additive, additive.held_out, held_rows), by_forest, by_boosting]),
        Remoteness.fit(sample.train, relevance, rng),
        sample.train.min(axis=0),
        sample.train.max(axis=0),
    )


def _forest(rest: Sample, fitting: Fitting, rng: np.random.Generator) -> Forest:
    """A fold's forest. It must not split on scores that were fitted to the held-out rows."""
    part = rest.take(sample_rows(len(rest.y), MAX_FOREST_ROWS, rng))
    ridge = fitting.ridge
    coef = fit_linear(part.train, part.y, np.ones(len(part.y)), part.loss, ridge.penalty, ridge.coef, tolerance=1e-4)
    return Forest.fit(part, coef, N_TREES_IN_FOLDS, rng)


def _held_out(fitting: Fitting, predictor: Predictor, on_validation_rows: Floats, rows: Ints) -> Floats:
    """A linear member's predictions for `rows`. Only a large table has rows that validation left out, and there the
    fit to all rows is hardly flattered."""
    predictions = predictor.predict(fitting.sample.train[rows])
    _, here, there = np.intersect1d(rows, fitting.validation.rows, return_indices=True)
    predictions[here] = on_validation_rows[there]
    return predictions


def _shares(held_out: Floats, sample: Sample, weights: Floats) -> Floats:
    """The posterior mean over a grid of shares. The single best would follow the noise of a few hundred rows."""
    classes = is_classification(sample.loss)
    misses = (np.tensordot(shares, held_out, 1) - sample.y for shares in SHARE_GRID)
    errors = np.array([weights @ (each**2 if classes else np.abs(each)).sum(axis=1) for each in misses]) + 1e-12
    rows = effective_sample_size(weights) * sample.n_independent / len(weights)
    likelihood = -rows * np.log(errors) / (2 if classes else 1)
    return softmax(likelihood - PRIOR_STRENGTH * ((SHARE_GRID - PRIOR_SHARES) ** 2).sum(axis=1)) @ SHARE_GRID


def _far_shares(shares: Floats, held_out: Floats, y: Floats) -> Floats:
    """Far from the training rows the line takes over, unless it is far worse than the blend near them."""
    line, blend = (((each - y) ** 2).mean() + 1e-12 for each in (held_out[0], np.tensordot(shares, held_out, 1)))
    spread = y.var(axis=0).mean()
    explains = (spread - line) / (USEFUL_LINE * (spread - blend)) if blend < spread else 1.0
    merit = np.clip(min(explains, TOLERABLE_LINE * blend / line), 0, 1)
    # Trees that earned no share near the training rows get none far from them.
    trees = min(1 - FAR_LINE_SHARE, shares[2:].sum())
    return shares + merit * (np.array([1 - trees, 0, trees / 2, trees / 2]) - shares)
