"""The flexible model: a linear model, curves, a forest and boosting, averaged by how well they predict held-out rows.

Trees win among the training rows, and the linear model wins far from them. So a row's prediction leans on it the
further the row lies from its nearest training rows, and beyond a column's range every member follows its slope.

The weights shape the linear model and the members' shares. The trees do not take them: a tree fits each region on that
region's rows alone, so weights only add noise.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import cast

import numpy as np
from scipy.special import softmax
from sklearn.neighbors import NearestNeighbors

from edrcore.arrays import Floats, Ints, in_blocks, sample_rows
from edrcore.methods.fitting import Fitting
from edrcore.methods.learners.base import Fit, Learner, Predictor
from edrcore.methods.learners.imputed import imputed_model, weighted_ridge
from edrcore.methods.learners.trees import MAX_FOREST_ROWS, Forest, fit_boosting
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.losses import Squared, blend_likelihoods, is_classification
from edrcore.methods.outliers import share_wild_residuals
from edrcore.methods.sample import Sample, as_probabilities
from edrcore.methods.solver.linear import fit_linear
from edrcore.methods.target import Predicted
from edrcore.methods.weighting import Weighting
from edrcore.methods.weights.kernel import effective_sample_size

PRIOR_SHARES = np.array([0.15, 0.1, 0.45, 0.3])  # of the linear model, the curves, the forest and the boosting
PRIOR_STRENGTH = 10
SHARE_GRID = np.array([each for each in product(range(11), repeat=4) if sum(each) == 10]) / 10
HEAD_START = 0.5  # the share of the curves' predictions from which boosting starts
ENOUGH_HELD_OUT = 300  # rows, to set the shares and the boosting's length
N_TREES, N_TRIAL_TREES = 64, 24  # in the forest, and in one that only sets its share; a fold has fewer
FAR_LINEAR_SHARE = 0.55
USEFUL_LINEAR = 0.7  # of what the blend explains
TOLERABLE_LINEAR = 2  # times the blend's squared error
RAMP = 0.4  # of the usual distance, over which a row goes from near to far
MAX_REFERENCE_ROWS = 1000
N_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Remoteness:
    """How far a row lies from the training rows, in the columns that matter: from 0, among them, to 1."""

    scale: Floats
    reference: Floats  # some training rows, scaled
    near: float  # the distance to its neighbours at which a row begins to count as far
    far: float

    @classmethod
    def fit(cls, train: Floats, relevance: Floats, rng: np.random.Generator) -> "Remoteness":
        scale = np.sqrt(relevance)
        reference = np.unique(train[sample_rows(len(train), MAX_REFERENCE_ROWS, rng)] * scale, axis=0)
        if len(reference) <= N_NEIGHBOURS:
            return cls(scale, reference, 1e300, 2e300)
        neighbours = NearestNeighbors(n_neighbors=N_NEIGHBOURS, algorithm="brute").fit(reference)
        median, usual = np.quantile(neighbours.kneighbors()[0].mean(axis=1), [0.5, 0.9])
        near = 0.4 * median + 0.6 * usual
        return cls(scale, reference, near, near + RAMP * usual + 1e-9)

    def __call__(self, rows: Floats) -> Floats:
        neighbours = NearestNeighbors(n_neighbors=min(N_NEIGHBOURS, len(self.reference)), algorithm="brute")
        distances = neighbours.fit(self.reference).kneighbors(rows * self.scale)[0].mean(axis=1, keepdims=True)
        return np.interp(distances, (self.near, self.far), (0, 1))


@dataclass(frozen=True, eq=False)
class Boosted:
    """Boosting that starts from a share of another model's predictions."""

    start: Predictor
    share: float
    boosters: tuple[Predictor, ...]

    def predict(self, rows: Floats) -> Floats:
        return self.share * self.start.predict(rows) + np.mean([each.predict(rows) for each in self.boosters], axis=0)


@dataclass(frozen=True, eq=False)
class Members:
    """All but the linear model. None of them looks at the test rows."""

    predictors: tuple[Predictor, ...]
    held_rows: Ints
    held_out: Floats  # (members, held rows, C)
    remoteness: Remoteness
    span: Floats  # (2, D), of the training rows

    def predict(self, rows: Floats) -> tuple[Floats, Floats]:
        """Each member's predictions, (members, n, C), and each row's remoteness."""
        inside = rows.clip(*self.span)
        return np.array([member.predict(inside) for member in self.predictors]), self.remoteness(rows)


@dataclass(frozen=True, eq=False)
class Blend:
    linear: LinearModel
    members: Members
    shares: Floats
    far_shares: Floats

    def predict(self, rows: Floats) -> Floats:
        return in_blocks(lambda some: _predict_together([self], some)[:, 0], rows, rows.shape[1])

    def blended(self, rows: Floats, by_members: Floats, remoteness: Floats) -> Floats:
        linear = self.linear.predict(rows.clip(*self.members.span))
        near, far = (np.tensordot(shares, [linear, *by_members], 1) for shares in (self.shares, self.far_shares))
        blend = near + remoteness * (far - near) + self.linear.predict(rows) - linear
        return as_probabilities(blend) if is_classification(self.linear.loss) else blend


def _predict_together(blends: Sequence[Blend], rows: Floats) -> Floats:
    """(n, blends, C). The blends of one fit share their members, which are nearly all of the work."""
    shared = blends[0].members.predict(rows)
    return np.stack([blend.blended(rows, *shared) for blend in blends], axis=1)


class Flexible(Learner):
    label = "Flexible"
    description = (
        "flexible: a weighted linear model, curves, a forest and gradient boosting, averaged by how well each predicts"
    )
    losses = ("squared", "absolute")
    besides_weights = "fitting to estimated test labels"

    def predictors(self, fitting: Fitting, weightings: Sequence[Weighting | None]) -> list[Blend]:
        members = _fit_members(fitting)
        return [_blend(fitting, members, each) for each in weightings]

    def predicted(self, fits: Mapping[str, Fit], rows: Floats) -> dict[str, Predicted]:
        blends, first = [cast(Blend, fit.predictor) for fit in fits.values()], next(iter(fits.values()))
        values = in_blocks(lambda some: _predict_together(blends, first.within_reach(some)), rows, rows.shape[1])
        return {name: Predicted(values[:, at].clip(*first.bounds)) for at, name in enumerate(fits)}


def _blend(fitting: Fitting, members: Members, weighting: Weighting | None) -> Blend:
    sample, ridge = fitting.sample, weighted_ridge(fitting, weighting)
    on_validation_rows = sample.loss.mean(ridge.held_out_scores)
    by_ridge = _held_out(fitting, LinearModel(ridge.coef, sample.loss), on_validation_rows, members.held_rows)
    # Halfway to flat, or a few heavy rows would set the shares.
    weights = np.ones(len(members.held_rows)) if weighting is None else weighting.weights[members.held_rows] + 1
    held_out, held = np.array([by_ridge, *members.held_out]), sample.take(members.held_rows)
    shares = _shares(held_out, held, weights)
    return Blend(imputed_model(fitting, weighting, ridge), members, shares, _far_shares(shares, held_out, held.y))


def _fit_members(fitting: Fitting) -> Members:
    sample, rng, coef = fitting.sample, fitting.rng("flexible"), fitting.ridge.coef
    coarse = fitting.is_coarse
    saving = 3 if coarse else 2 if fitting.is_fold else 1
    folds = sample.folds(int(np.clip(len(sample.y) // (ENOUGH_HELD_OUT if coarse else 1500), 3, 20)), rng)
    n_used = int(np.searchsorted(np.cumsum([fold.sum() for fold in folds]), ENOUGH_HELD_OUT)) + 1
    used = folds[:n_used]
    held_rows = np.concatenate([np.flatnonzero(fold) for fold in used])

    additive = fitting.additive
    smooth = additive.predict(sample.train)
    held_smooth = smooth.copy()
    held_smooth[held_rows] = by_curves = _held_out(fitting, additive, additive.held_out, held_rows)
    tamed = replace(sample, y=share_wild_residuals(sample.y, smooth)) if isinstance(sample.loss, Squared) else sample
    start = 0.0 if is_classification(sample.loss) else HEAD_START
    left, held_left = (replace(tamed, y=tamed.y - start * each) for each in (smooth, held_smooth))
    trials = [_trial_forest(tamed.take(~fold), fitting, N_TRIAL_TREES // saving, rng) for fold in used]
    by_forest = np.vstack([each.predict(sample.train[fold]) for each, fold in zip(trials, used, strict=True)])
    boosters = [fit_boosting(left.take(~fold), rng, coarse=coarse, held=held_left.take(fold)) for fold in used]
    by_boosting = np.vstack([each.predict(sample.train[fold]) for each, fold in zip(boosters, used, strict=True)])
    if len(folds) < 10 and not coarse:  # with ten, the trial's has seen nearly every row
        rounds = round(np.mean([booster.n_rounds for booster in boosters]))
        boosters = [*(boosters if len(boosters) > 2 else []), fit_boosting(left, rng, rounds=rounds)]

    forest = Forest.fit(tamed, coef, N_TREES // saving, rng)
    slopes, splitting = np.abs(coef[:-1]).sum(axis=1), forest.trees.importances[: len(coef) - 1]
    relevance = 0.3 * slopes / (slopes.sum() or 1) + 0.7 * splitting / (splitting.sum() or 1)
    return Members(
        (additive, forest, Boosted(additive, start, tuple(boosters))),
        held_rows,
        np.array([by_curves, by_forest, start * by_curves + by_boosting]),
        Remoteness.fit(sample.train, relevance, rng),
        fitting.span,
    )


def _trial_forest(rest: Sample, fitting: Fitting, n_trees: int, rng: np.random.Generator) -> Forest:
    """It must not split on scores that were fitted to the held-out rows."""
    part = rest.take(sample_rows(len(rest.y), MAX_FOREST_ROWS, rng))
    ridge = fitting.ridge
    coef = fit_linear(part.train, part.y, np.ones(len(part.y)), part.loss, ridge.penalty, ridge.coef, tolerance=1e-4)
    return Forest.fit(part, coef, n_trees, rng)


def _held_out(fitting: Fitting, predictor: Predictor, on_validation_rows: Floats, rows: Ints) -> Floats:
    return fitting.validation.held_out(rows, predictor.predict(fitting.sample.train[rows]), on_validation_rows)


def _shares(held_out: Floats, sample: Sample, weights: Floats) -> Floats:
    """The posterior mean over a grid of shares. The single best would follow the noise of a few hundred rows."""
    n_rows = effective_sample_size(weights) * sample.n_independent / len(weights)
    likelihood = blend_likelihoods(sample.loss, SHARE_GRID, held_out - sample.y, weights, n_rows)
    return softmax(likelihood - PRIOR_STRENGTH * ((SHARE_GRID - PRIOR_SHARES) ** 2).sum(axis=1)) @ SHARE_GRID


def _far_shares(shares: Floats, held_out: Floats, y: Floats) -> Floats:
    """Far from the training rows the linear model takes over, unless it is far worse than the blend near them."""
    linear, blend = (((each - y) ** 2).mean() + 1e-12 for each in (held_out[0], np.tensordot(shares, held_out, 1)))
    spread = y.var(axis=0).mean()
    explains = (spread - linear) / (USEFUL_LINEAR * (spread - blend)) if blend < spread else 1.0
    merit = np.clip(min(explains, TOLERABLE_LINEAR * blend / linear), 0, 1)
    # Trees that earned no share near the training rows get none far from them.
    trees = min(1 - FAR_LINEAR_SHARE, shares[2:].sum())
    return shares + merit * (np.array([1 - trees, 0, trees / 2, trees / 2]) - shares)
