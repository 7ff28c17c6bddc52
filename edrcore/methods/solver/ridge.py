"""Linear models on all features, with the ridge penalty chosen by weighted validation."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from edrcore.arrays import Floats, Ints, sample_rows
from edrcore.methods.losses import Absolute, Loss, Squared, is_classification
from edrcore.methods.sample import Sample
from edrcore.methods.solver.krylov import Krylov, fit_ridge, is_wide
from edrcore.methods.solver.linear import fit_linear, scores_of
from edrcore.methods.weights.kernel import effective_sample_size, mean_one

PENALTIES = np.logspace(1.5, -6.5, 17)
N_FOLDS = 5
MAX_VALIDATION_ROWS = 5000
PATH_TOLERANCE = 1e-3  # each fit starts from the last, so one Newton step is mostly enough
HOPELESS = 8.0  # log-posterior below the best, past which smaller penalties are not tried
SCORE_VARIANCE, LOG_ODDS_VARIANCE = 2, 20  # prior means, for a standardised target and for classes


@dataclass(frozen=True, eq=False)
class Validated:
    coef: Floats  # (D + 1, C), fitted on every row
    fold_coefs: Floats  # (folds, D + 1, C)
    held_out_scores: Floats  # (validation rows, C)
    penalty: float


class Validation:
    """One set of folds, on a sample of a large table, shared by several fits."""

    def __init__(self, sample: Sample, rng: np.random.Generator) -> None:
        self.sample = sample
        self.rows = sample_rows(len(sample.y), MAX_VALIDATION_ROWS, rng)
        self.part = sample.take(self.rows)
        self.folds = self.part.folds(N_FOLDS, rng)
        self.independent_share = max(self.part.n_independent / len(self.rows), 0.2)

    def on(self, design: Floats) -> "Validation":
        """The same folds, with other columns for the validation rows."""
        other = copy(self)
        other.sample = other.part = replace(self.part, train=design)
        other.rows = np.arange(len(design))
        return other

    def held_out(self, rows: Ints, in_sample: Floats, on_validation_rows: Floats) -> Floats:
        """A model's held-out values for `rows`. Only a large table has rows that validation left out. They keep their
        `in_sample` values, which there are hardly flattered."""
        values, (_, here, there) = in_sample.copy(), np.intersect1d(rows, self.rows, return_indices=True)
        values[here] = on_validation_rows[there]
        return values

    def fit(self, weights: Floats, towards: Validated | None = None) -> Validated:
        """The weighted fit, shrunk towards zero or towards an earlier fit.

        Penalties are averaged by their posterior: on a few hundred rows, the single best one is noisy.
        """
        X, y, loss = self.part.train, self.part.y, self.part.loss
        w = mean_one(weights[self.rows])
        priors = np.zeros((len(self.folds), X.shape[1] + 1, y.shape[1])) if towards is None else towards.fold_coefs
        table = X.astype(np.float32) if is_wide(X, y) else X  # a pass over a wide table waits on memory
        paths = [
            _path(table[~held], y[~held], mean_one(w[~held]), loss, prior)
            for held, prior in zip(self.folds, priors, strict=True)
        ]
        held_rows, order = [X[held] for held in self.folds], np.argsort(np.nonzero(self.folds)[1])
        coefs, scores, risks = [], [], []
        for fold_coefs in zip(*paths, strict=True):
            coefs.append(fold_coefs)
            scores.append(np.concatenate(list(map(scores_of, held_rows, fold_coefs)))[order])
            risks.append(w @ loss.value(scores[-1], y) / len(y))
            if (posterior := self._log_posterior(np.array(risks), w, towards is None))[-1] < posterior.max() - HOPELESS:
                break
        shares = softmax(posterior)
        penalty = np.exp(shares @ np.log(PENALTIES[: len(shares)])) * len(y) / len(weights)
        averaged = np.tensordot(shares, np.array(coefs), 1)
        prior = None if towards is None else towards.coef
        coef = fit_ridge(self.sample.train, self.sample.y, weights, loss, penalty, averaged.mean(axis=0), prior)
        return Validated(coef, averaged, np.tensordot(shares, np.array(scores), 1), float(penalty))

    def _log_posterior(self, risks: Floats, weights: Floats, towards_zero: bool) -> Floats:
        """Of the first `PENALTIES`, up to a constant, from their held-out risks.

        Each penalty stands for a variance of the scores, which has an exponential prior. Without one, every penalty
        ties on few effective rows, and their average is a fit with almost none. A change to an earlier fit has no such
        limit, as other weights can reverse a slope.
        """
        classes, power = is_classification(self.part.loss), 1 if isinstance(self.part.loss, Absolute) else 2
        per_unit = 1.0 if classes else 1 / power / (risks.min() + 1e-12)
        precision = per_unit * effective_sample_size(weights)
        variances = self.part.train.shape[1] / (2 * precision * PENALTIES[: len(risks)])
        likelihood = (risks.min() - risks) * precision * self.independent_share
        return likelihood - towards_zero * variances / (LOG_ODDS_VARIANCE if classes else SCORE_VARIANCE)


def widen(projection: Floats, coef: Floats) -> Floats:
    """Coefficients on the projected rows, restated on the features."""
    return np.vstack([projection @ coef[:-1], coef[-1]])


def _path(X: Floats, y: Floats, weights: Floats, loss: Loss, prior: Floats) -> Iterator[Floats]:
    """The fit at each of `PENALTIES` in turn."""
    coef, left = prior, list(PENALTIES)
    if is_wide(X, y):
        krylov = Krylov(X, y, weights, loss, prior)
        while left and (found := krylov.fit(left[0], 1e-3)) is not None:
            coef, left = found, left[1:]
            yield coef
    X = X.astype(float, copy=False)
    if not isinstance(loss, Squared):
        for penalty in left:
            coef = fit_linear(X, y, weights, loss, penalty, coef, prior, tolerance=PATH_TOLERANCE)
            yield coef
    elif left:
        yield from _squared_path(X, y, weights, prior, np.array(left))


def _squared_path(X: Floats, y: Floats, weights: Floats, prior: Floats, penalties: Floats) -> Floats:
    """One eigendecomposition serves every penalty."""
    shares, residual = weights / weights.sum(), y - scores_of(X, prior)
    centre, offset = shares @ X, shares @ residual
    rooted = (X - centre) * np.sqrt(shares)[:, None]
    values, vectors = np.linalg.eigh(rooted.T @ rooted)
    pull = vectors.T @ (rooted.T @ ((residual - offset) * np.sqrt(shares)[:, None]))
    slopes = vectors @ (pull / (values[:, None] + penalties))
    return prior + np.vstack([slopes, offset - centre @ slopes]).T[:, :, None]
