"""The whole fit, search included, repeated on five folds. Every loss estimate rests on its held-out scores."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.progress import Progress, part_of
from edrcore.solver.linear import scores_of
from edrcore.solver.sample import Sample
from edrcore.solver.search import SearchSettings
from edrcore.solver.solution import Refit, solve


@dataclass(frozen=True, eq=False)
class CrossFit:
    final: Floats  # (n, C) held-out scores
    unweighted: Floats
    projections: tuple[Floats, ...]  # one for each fold


def cross_fit(
    sample: Sample,
    settings: SearchSettings,
    refit: Refit,
    rng: np.random.Generator,
    progress: Progress,
    n_folds: int = 5,
) -> CrossFit:
    final, unweighted, projections = np.empty_like(sample.y), np.empty_like(sample.y), []
    folds = sample.folds(n_folds, rng)
    for i, held in enumerate(folds):
        step = part_of(progress, i / len(folds), (i + 1) / len(folds))
        solution = solve(sample.take(~held), settings.quick(), refit, rng, progress=step)
        final[held] = scores_of(sample.train[held], solution.coef)
        unweighted[held] = scores_of(sample.train[held], solution.unweighted_coef)
        projections.append(solution.projection)
    return CrossFit(final, unweighted, tuple(projections))
