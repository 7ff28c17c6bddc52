"""Imputed labels for the test rows, from models that use no weights: a forest, and curves where they are exact."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats, sample_rows
from edrcore.methods.curves import Additive, fit_additive
from edrcore.methods.fitting import Fitting
from edrcore.methods.forest import ExtraTrees
from edrcore.methods.losses import Absolute, Huber, is_classification
from edrcore.methods.outliers import share_wild_residuals
from edrcore.methods.sample import as_probabilities
from edrcore.methods.solver.linear import scores_of

TREE_ROWS = 16_000  # trees times rows: with more rows, the linear fit averages out more of each tree's noise
MAX_SPLIT_FEATURES = 30
MAX_IMPUTED_ROWS = 20_000
# The curves' held-out error over y's own spread: where they take over, and where they stop counting.
PRECISE = (0.15, 0.28)


@dataclass(frozen=True, eq=False)
class Imputation:
    test: Floats  # the test rows, or a sample of them
    labels: Floats
    additive: Additive
    # The curves' share of the labels: 0 on most real tables, and near 1 where they leave little unexplained.
    precision: float


def impute(fitting: Fitting, guides: tuple[Floats, ...]) -> Imputation:
    """`guides` are directions along which y may curve."""
    part, ridge, rng = fitting.validation.part, fitting.ridge, fitting.rng("imputation")
    test = fitting.sample.test[sample_rows(len(fitting.sample.test), MAX_IMPUTED_ROWS, rng)]
    slanted = tuple(each for each in guides if np.count_nonzero(each) > 1)
    additive = fit_additive(fitting.validation, ridge, slanted) if slanted else fitting.additive
    y, trend = part.y, part.loss.mean(ridge.held_out_scores)
    if isinstance(part.loss, Huber):
        y = trend + np.clip(y - trend, -part.loss.delta, part.loss.delta)
    elif isinstance(part.loss, Absolute):
        # The forest averages. A step of the usual size in each residual's direction averages to zero at the median.
        y = trend + np.abs(y - trend).mean() * part.loss.gradient(y, trend)
    elif not is_classification(part.loss):
        y = share_wild_residuals(y, trend)
    # Trees cannot extrapolate. Where a linear model explains nearly everything, they only correct its residuals.
    trust = max(1 - ((y - trend) ** 2).mean() / (y.var(axis=0).mean() + 1e-12), 0.0)

    # Curves that merely improve on the linear model would draw the forest's splits away from what extrapolates well.
    mostly_curved = ((y - additive.held_out) ** 2).sum() < ((y - trend) ** 2).sum() / 2

    def features(rows: Floats, scores: Floats) -> Floats:
        return np.column_stack([rows, scores, *(additive.curved_part(rows).T if mostly_curved else ())])

    known = features(part.train, ridge.held_out_scores)
    n_trees = int(np.clip(TREE_ROWS // len(y), 8 if fitting.is_coarse else 16, 50))
    min_leaf = max(3, round(np.sqrt(len(y)) / 5))
    remaining = y - trust * trend
    forest = ExtraTrees.fit(known, remaining, n_trees, min_leaf=min_leaf, max_features=MAX_SPLIT_FEATURES, rng=rng)
    remainder = forest.predict(features(test, scores_of(test, ridge.coef)))
    labels = remainder + trust * part.loss.mean(scores_of(test, ridge.coef))
    if is_classification(part.loss):
        return Imputation(test, as_probabilities(labels), additive, 0.0)
    # Curves extrapolate worse than a forest on real tables, so they count only where a forest's own noise would show.
    unexplained = np.abs(y - additive.held_out).mean() / (np.abs(y - y.mean()).mean() + 1e-12)
    precision = float(np.interp(unexplained, PRECISE, (0.98, 0))) * bool(additive.curves)
    return Imputation(test, labels + precision * (additive.predict(test) - labels), additive, precision)
