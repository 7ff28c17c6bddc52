"""Held-out predictions: the whole fit, search included, repeated on folds of the training rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edrcore.arrays import Floats, stream
from edrcore.methods.fitting import Fitting
from edrcore.methods.learners.base import Fit, Learner
from edrcore.methods.losses import is_classification
from edrcore.methods.reweighting import Reweighting
from edrcore.methods.sample import Sample
from edrcore.methods.solver.search import SearchSettings
from edrcore.methods.target import Predicted
from edrcore.methods.variants import FLAT, REWEIGHTED, UNWEIGHTED, fit_variants
from edrcore.methods.weights.kernel import mean_one
from edrcore.model.residual_forest import LossForest, ResidualScale
from edrcore.progress import Progress

LARGE = 1000  # rows, past which a model learns too little from a few more to be worth a fifth fold
MIN_LEARNING = 0.7
ALIKE = 0.2  # of the mean residual: two models that differ by less err in the same places


@dataclass(frozen=True, eq=False)
class Folds:
    """The same sample and seed give the same folds and fits, whichever methods are run together."""

    sample: Sample
    seed: int
    n_folds: int | None = None

    @cached_property
    def masks(self) -> list[np.ndarray]:
        n_folds = self.n_folds or (4 if len(self.sample.y) > LARGE else 5)
        return self.sample.folds(n_folds, stream(self.seed, "evaluation folds"))

    def split(self, fold: int) -> tuple[Fitting, Floats]:
        """What to fit on, and the rows to predict."""
        held, seed = self.masks[fold], int(stream(self.seed, f"fold {fold}").integers(2**32))
        return Fitting(self.sample.take(~held), seed, is_fold=True), self.sample.train[held]

    def __iter__(self) -> Iterator[tuple[Fitting, Floats]]:
        return map(self.split, range(len(self.masks)))

    @property
    def order(self) -> np.ndarray:
        """Puts the folds' rows, one fold after another, back in the sample's order."""
        return np.argsort(np.concatenate([np.flatnonzero(mask) for mask in self.masks]))

    def joined(self, parts: Sequence[Predicted]) -> Predicted:
        return Predicted.stacked(parts)[self.order]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What the folds show, for the rows of the model's sample."""

    predictions: Mapping[str, Predicted]  # of each variant
    weights: Floats  # each row's, on its own fold's projection, which that row did not help to choose
    projections: tuple[Floats, ...]  # one for each fold
    loss_forest: LossForest
    scales: Mapping[str, ResidualScale]  # empty for classes


def hold_out(folds: Folds, learner: Learner, search: SearchSettings, projection: Floats, progress: Progress) -> HeldOut:
    """`projection` is the whole fit's."""
    sample, pair = folds.sample, (REWEIGHTED, UNWEIGHTED)
    parts: dict[str, list[Predicted]] = {name: [] for name in (*pair, *[FLAT] * bool(learner.besides_weights))}
    ratios, projections = [], []
    for fitting, rows in folds:
        fits, weighting = fit_variants(learner, Reweighting(fitting, search.quick()), list(parts))
        for name, predicted in learner.predicted(fits, rows).items():
            parts[name].append(predicted)
        assert weighting.ratio is not None
        assert weighting.projection is not None
        ratios.append(weighting.ratio(rows) if sample.shifted else np.ones(len(rows)))
        projections.append(weighting.projection)
        progress(len(ratios) / len(folds.masks))
    predictions, classes = {name: folds.joined(each) for name, each in parts.items()}, is_classification(sample.loss)
    sizes = np.column_stack([np.abs(predictions[name].values - sample.y).sum(axis=1) for name in pair])
    features = loss_features(sample.train, projection, predictions[REWEIGHTED].values)
    forest = LossForest.fit(features, sizes**2 if classes else sizes, stream(folds.seed, "loss forest"))
    scales = {} if classes else _residual_scales(folds, *(predictions[name].values for name in pair))
    return HeldOut(predictions, mean_one(np.concatenate(ratios)[folds.order]), tuple(projections), forest, scales)


def _residual_scales(folds: Folds, reweighted: Floats, unweighted: Floats) -> dict[str, ResidualScale]:
    def fit(held_out: Floats) -> ResidualScale:
        return ResidualScale.fit(folds.sample, held_out, stream(folds.seed, "residual scale"))

    y, scale = folds.sample.y, fit(unweighted)
    are_alike = np.abs(reweighted - unweighted).mean() < ALIKE * np.abs(y - unweighted).mean()
    return {REWEIGHTED: scale.rescored(y, reweighted) if are_alike else fit(reweighted), UNWEIGHTED: scale}


def loss_features(rows: Floats, projection: Floats, predicted: Floats) -> Floats:
    """Errors often grow with the prediction, or along the projection, so the forest may split on both."""
    return np.hstack([rows, rows @ projection, predicted])


def room_to_learn(fit: Fit, share_seen: float) -> float:
    """The factor by which a model's error may lie below that of folds which saw this share of its rows.

    A linear model has learned nearly all it can from most of the rows. Trees may still improve as 1 / √rows.
    """
    return 1.0 if fit.coef is not None else max(share_seen**0.5, MIN_LEARNING)
