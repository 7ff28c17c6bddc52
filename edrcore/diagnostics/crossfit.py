"""The whole fit, search included, repeated on five folds. Every loss estimate rests on its held-out scores."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.diagnostics.risk import risk_weights
from edrcore.evaluation.metrics import Metric, row_errors
from edrcore.model import Target
from edrcore.progress import Progress, part_of
from edrcore.solver.linear import scores_of
from edrcore.solver.sample import Sample
from edrcore.solver.search import SearchSettings
from edrcore.solver.solution import Refit, solve
from edrcore.weights.kernel import mean_one


@dataclass(frozen=True, eq=False)
class CrossFit:
    final: Floats  # (n, C) held-out scores
    unweighted: Floats
    weights: Floats  # each row's ratio on its own fold's projection, at mean 1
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
    weights = np.empty(len(sample.y))
    folds = sample.folds(n_folds, rng)
    for i, held in enumerate(folds):
        step = part_of(progress, i / len(folds), (i + 1) / len(folds))
        rest = sample.take(~held)
        solution = solve(rest, settings.quick(), refit, rng, progress=step)
        final[held] = scores_of(sample.train[held], solution.coef)
        unweighted[held] = scores_of(sample.train[held], solution.unweighted_coef)
        weights[held] = solution.search.ratio(rest)(sample.train[held] @ solution.search.best.projection)
        projections.append(solution.projection)
    return CrossFit(final, unweighted, mean_one(weights), tuple(projections))


def held_out_errors(
    sample: Sample,
    target: Target,
    metric: Metric,
    held_out: CrossFit,
    projection: Floats,
    coef: Floats,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """The model's and the unweighted model's error on each row, (n, 2), and the weights that carry them to the test."""
    labels = target.labels(sample.y)
    errors = np.column_stack(
        [row_errors(metric, target, scores, labels) for scores in (held_out.final, held_out.unweighted)]
    )
    # Errors often grow with the prediction, or along the projection, so the forest may split on both.
    train = np.hstack([sample.train, sample.train @ projection, held_out.final])
    test = np.hstack([sample.test, sample.test @ projection, scores_of(sample.test, coef)])
    return errors, risk_weights(train, test, errors, rng)
