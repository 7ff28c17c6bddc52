"""Held-out predictions: the whole fit, search included, repeated on five folds of the training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edrcore.arrays import Floats, stream
from edrcore.methods.learners.base import Fitting, Predictor
from edrcore.methods.learners.recipe import Method
from edrcore.methods.learners.ridge import Line
from edrcore.methods.sample import Sample
from edrcore.progress import Progress, silent

N_FOLDS = 5
MIN_LEARNING = 0.7


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One method's answers for the rows that it was not fitted on: those of one fold, or of them all."""

    predictions: Floats  # (n, C)
    ratios: Floats | None  # each row's weight on its own fold's projection, up to a factor
    projections: tuple[Floats, ...]  # one for each fold, if the method has any


@dataclass(frozen=True, eq=False)
class Folds:
    """The same sample and seed give the same folds and fits, whichever methods are run together."""

    sample: Sample
    seed: int
    n_folds: int = N_FOLDS

    @cached_property
    def masks(self) -> list[np.ndarray]:
        return self.sample.folds(self.n_folds, stream(self.seed, "evaluation folds"))

    def fitting(self, fold: int) -> Fitting:
        return Fitting(self.sample.take(~self.masks[fold]), int(stream(self.seed, f"fold {fold}").integers(2**32)))

    def predict(self, fold: int, method: Method, fitting: Fitting) -> HeldOut:
        """`fitting` is `self.fitting(fold)`, kept by the caller so that methods share their common steps."""
        fit, rows = method(fitting), self.sample.train[self.masks[fold]]
        ratio, projection = (None, None) if fit.weighting is None else (fit.weighting.ratio, fit.weighting.projection)
        return HeldOut(fit.predictor.predict(rows), ratio and ratio(rows), () if projection is None else (projection,))

    def joined(self, parts: Sequence[HeldOut]) -> HeldOut:
        """From one part for each fold to the sample's rows, in order."""
        order = np.argsort(np.concatenate([np.flatnonzero(mask) for mask in self.masks]))
        ratios = [part.ratios for part in parts if part.ratios is not None]
        return HeldOut(
            np.vstack([part.predictions for part in parts])[order],
            np.concatenate(ratios)[order] if ratios else None,
            tuple(projection for part in parts for projection in part.projections),
        )

    def run(self, methods: Mapping[str, Method], progress: Progress = silent) -> dict[str, HeldOut]:
        parts: dict[str, list[HeldOut]] = {name: [] for name in methods}
        for fold in range(len(self.masks)):
            fitting = self.fitting(fold)
            for name, method in methods.items():
                parts[name].append(self.predict(fold, method, fitting))
            progress((fold + 1) / len(self.masks))
        return {name: self.joined(each) for name, each in parts.items()}


def room_to_learn(predictor: Predictor, share_seen: float) -> float:
    """The factor by which a model's error may lie below that of folds which saw this share of its rows.

    A line has learned nearly all it can from most of the rows. Trees may still improve as 1 / √rows.
    """
    return 1.0 if isinstance(predictor, Line) else max(share_seen**0.5, MIN_LEARNING)
