"""The objective of equation 6, as a function of the projection A (D x K, orthonormal columns).

    mean_i w_i loss(x_i A B + b0, y_i)  +  λ mean_i w_i²

The weights w are uLSIF's in the projected space, at mean 1, and (B, b0) is the fit under those weights.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from autograd import make_vjp
from autograd.tracer import getval

from edrcore.arrays import Floats, Ints, sample_rows
from edrcore.methods.sample import Sample
from edrcore.methods.solver.linear import fit_linear, hessian, penalty_per_row, pull_back, scores_of
from edrcore.methods.solver.primitives import (
    UlsifPass,
    clipped_mean_one,
    projected,
    ulsif_ratio,
    weight_variance,
    weighted_fit,
    weighted_loss,
)
from edrcore.methods.solver.subspaces import free_loadings, project, similarity
from edrcore.methods.weights.kernel import effective_sample_size, spread
from edrcore.methods.weights.ulsif import choose_settings

PENALTY_GRID = (1e-1, 1e-2, 1e-3, 1e-4)
CENTRES_PER_DIMENSION = 30
MAX_CENTRES = 100
LOADING_PENALTY = 1.5
UNMOVED = 0.998  # a similarity: under three degrees


@dataclass(frozen=True)
class Tuning:
    sigma: float
    gamma: float
    penalty: float  # the paper's c


@dataclass(frozen=True, eq=False)
class ScoredProjection:
    projection: Floats
    tuning: Tuning
    weights: Floats
    coef: Floats
    loss_term: float
    variance_term: float
    n_free: int  # loadings that were fitted to the weighted rows

    @property
    def value(self) -> float:
        return self.loss_term + self.variance_term

    def optimism(self, units: Ints | None = None) -> float:
        """A BIC-like factor on the loss, for free loadings, which fit noise on few rows. A unit's rows count as one."""
        weights = self.weights if units is None else np.bincount(units, self.weights).astype(float)
        rows = max(effective_sample_size(weights), 3.0)
        return float(np.exp(min(LOADING_PENALTY * self.n_free * np.log(rows) / rows, 50)))

    @property
    def criterion(self) -> float:
        return self.loss_term * self.optimism() + self.variance_term


@dataclass(frozen=True, eq=False)
class Objective:
    sample: Sample
    lam: float
    centre_rows: Ints  # of the test rows, so the centres move with the projection
    fold_seed: int  # every projection is validated on the same folds

    @classmethod
    def build(cls, sample: Sample, n_components: int, lam: float, rng: np.random.Generator) -> "Objective":
        centre_rows = sample_rows(len(sample.test), min(CENTRES_PER_DIMENSION * n_components, MAX_CENTRES), rng)
        return cls(sample, lam, centre_rows, int(rng.integers(2**32)))

    @cached_property
    def folds(self) -> list[np.ndarray]:
        return self.sample.folds(3, np.random.default_rng(self.fold_seed))

    def evaluate(self, A: Floats, tuning: Tuning, start: Floats | None = None) -> ScoredProjection:
        return self._run(A, tuning, start)[1]

    def tuned(self, A: Floats) -> ScoredProjection:
        return self.evaluate(A, self.tune(A))

    def retuned(self, A: Floats, earlier: ScoredProjection) -> ScoredProjection:
        """Tuning costs five evaluations, and would choose the same for a projection that has hardly moved."""
        tuning = earlier.tuning if similarity(A, earlier.projection) > UNMOVED else self.tune(A)
        return self.evaluate(A, tuning, earlier.coef)

    def untuned(self, A: Floats) -> ScoredProjection:
        return self.evaluate(A, _middling(project(self.sample.train, A), project(self.sample.test, A)))

    def with_gradient(
        self, A: Floats, tuning: Tuning, start: Floats | None = None
    ) -> tuple[ScoredProjection, Callable[[], Floats]]:
        """The evaluation, and a function that runs the reverse pass: a line search seldom needs it."""
        found = []

        def traced(A: Floats) -> float:
            value, evaluation = self._run(A, tuning, start)
            found.append(evaluation)
            return value

        vjp, _ = make_vjp(traced)(A)
        return found[0], lambda: vjp(1.0)

    def screen(self, A: Floats) -> float:
        """The value at middling settings, for comparing many projections without validating each."""
        y, loss = self.sample.y, self.sample.loss
        train, test = project(self.sample.train, A), project(self.sample.test, A)
        tuning = _middling(train, test)
        weights = self._weights(train, test, tuning.sigma, tuning.gamma)
        coef = fit_linear(train, y, weights, loss, tuning.penalty, tolerance=3e-3)
        return weighted_loss(train, coef, weights, y, loss) + weight_variance(weights, self.lam)

    def tune(self, A: Floats) -> Tuning:
        """σ and γ by uLSIF's own 3-fold criterion, then c by 3-fold weighted validation."""
        rng = np.random.default_rng(self.fold_seed)
        train, test = project(self.sample.train, A), project(self.sample.test, A)
        sigma, gamma = choose_settings(train, test, test[self.centre_rows], rng)
        weights = self._weights(train, test, sigma, gamma)
        return Tuning(sigma, gamma, self._penalty(train, weights))

    def _penalty(self, train: Floats, weights: Floats) -> float:
        """Each fold's fit is one Newton step from the fit on all the rows, which for the squared loss is exact."""
        y, loss = self.sample.y, self.sample.loss
        coef = fit_linear(train, y, weights, loss, PENALTY_GRID[1], tolerance=1e-3)
        scores = scores_of(train, coef)
        gradient = loss.gradient(scores, y)
        ridges = 2 * np.array([penalty_per_row(each, train.shape[1]).repeat(y.shape[1]) for each in PENALTY_GRID])
        held_out = np.zeros(len(PENALTY_GRID))
        for held in self.folds:
            if not (rest := weights * ~held).any():
                continue
            shares = rest / rest.sum()
            curvature = hessian(train, scores, y, shares, loss, np.zeros(len(coef)))
            slopes = pull_back(train, gradient * shares[:, None]).ravel() + ridges * coef.ravel()
            steps = np.linalg.solve(curvature + ridges[:, None] * np.eye(coef.size), slopes[..., None])
            rows, labels, moved = train[held], y[held], coef - steps.reshape(-1, *coef.shape)
            held_out += [weights[held] @ loss.value(scores_of(rows, each), labels) for each in moved]
        return PENALTY_GRID[held_out.argmin()]

    def _weights(self, train: Floats, test: Floats, sigma: float, gamma: float) -> Floats:
        if not self.sample.shifted:
            return np.ones(len(self.sample.y))
        return clipped_mean_one(ulsif_ratio(train, test, UlsifPass(self.centre_rows, sigma, gamma)))

    def _run(self, A: Floats, tuning: Tuning, start: Floats | None) -> tuple[float, ScoredProjection]:
        sample = self.sample
        train, test = projected(A, sample.train), projected(A, sample.test)
        weights = self._weights(train, test, tuning.sigma, tuning.gamma)
        coef = weighted_fit(train, weights, sample.y, sample.loss, tuning.penalty, start)
        loss_term = weighted_loss(train, coef, weights, sample.y, sample.loss)
        variance_term = weight_variance(weights, self.lam)
        terms = float(getval(loss_term)), float(getval(variance_term))
        found = ScoredProjection(getval(A), tuning, getval(weights), getval(coef), *terms, free_loadings(getval(A)))
        return loss_term + variance_term, found


def _middling(train: Floats, test: Floats) -> Tuning:
    return Tuning(0.5 * spread(train, test), 0.03, 1e-3)
