"""The default final model: the linear model that best fits imputed labels on the test rows.

Weights and imputation fail in different ways: weights when few training rows resemble the test, a forest when it has
to extrapolate. So each test row's label is imputed as the plain average of the two. Choosing between them by
validation did worse, as a few hundred rows cannot tell them apart.
"""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from edrcore.arrays import Floats, sample_rows
from edrcore.solver.linear import fit_linear, scores_of
from edrcore.solver.losses import Huber, is_classification
from edrcore.solver.refit import Validated, Validation
from edrcore.weights.kernel import mean_one

TREE_ROWS = 16_000  # trees times rows: with more rows, the linear fit averages out more of each tree's noise
MAX_SPLIT_FEATURES = 30
MAX_IMPUTED_ROWS = 20_000
ANCHOR_SHARE = 0.15  # of the final fit, given to the training rows, for directions in which the test rows do not vary


def blended_fit(
    validation: Validation, unweighted: Validated, weights: Floats, projection: Floats, rng: np.random.Generator
) -> Floats:
    sample, part, loss = validation.sample, validation.part, validation.sample.loss
    # Shrunk towards the unweighted fit rather than zero, so that it falls back to it (Reddi et al. 2015).
    weighted = validation.fit(weights, towards=unweighted)
    test = sample.test[sample_rows(len(sample.test), MAX_IMPUTED_ROWS, rng)]
    by_forest = _forest_labels(validation, unweighted, weighted, projection, test, rng)
    imputed = (by_forest + loss.mean(scores_of(test, weighted.coef))) / 2

    anchor_weights = mean_one(weights[validation.rows])
    shares = np.r_[np.full(len(test), (1 - ANCHOR_SHARE) / len(test)), anchor_weights * ANCHOR_SHARE / len(part.y)]
    labels = np.vstack([imputed, loss.mean(scores_of(part.train, weighted.coef))])
    # The penalty of a standard normal prior on each coefficient.
    noise = 0.5 if is_classification(loss) else np.mean(anchor_weights * loss.value(weighted.held_out_scores, part.y))
    return fit_linear(np.vstack([test, part.train]), labels, shares, loss, noise / len(weights) + 1e-10, weighted.coef)


def _forest_labels(
    validation: Validation,
    unweighted: Validated,
    weighted: Validated,
    projection: Floats,
    test: Floats,
    rng: np.random.Generator,
) -> Floats:
    """A forest's predictions on the test rows, on top of as much of the linear trend as has proved itself."""
    train, y, loss = validation.part.train, validation.part.y, validation.part.loss
    trend, test_scores = loss.mean(weighted.held_out_scores), scores_of(test, weighted.coef)
    if isinstance(loss, Huber):
        y = trend + np.clip(y - trend, -loss.delta, loss.delta)
    # Trees cannot extrapolate. Where one line explains nearly everything, they only correct its residuals.
    unexplained = ((y - loss.mean(unweighted.held_out_scores)) ** 2).mean() / (y.var(axis=0).mean() + 1e-12)
    trust = max(1 - unexplained, 0.0)

    features = np.hstack([train, train @ projection, weighted.held_out_scores])
    forest = ExtraTreesRegressor(
        int(np.clip(TREE_ROWS // len(y), 16, 50)),
        min_samples_leaf=max(3, round(np.sqrt(len(y)) / 5)),
        max_features=min(features.shape[1], MAX_SPLIT_FEATURES),
        random_state=int(rng.integers(2**31)),
        n_jobs=1,
    ).fit(features, (y - trust * trend).squeeze())
    remainder = forest.predict(np.hstack([test, test @ projection, test_scores])).reshape(len(test), -1)
    labels = remainder + trust * loss.mean(test_scores)
    if not is_classification(loss):
        return labels
    labels = labels.clip(0, 1)
    return labels if labels.shape[1] == 1 else labels / labels.sum(axis=1, keepdims=True)
