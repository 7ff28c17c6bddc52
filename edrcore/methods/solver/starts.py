"""Starting points for the search. Random ones rarely find the answer, so many cheap guesses are screened first."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import lsqr

from edrcore.arrays import Floats, Ints
from edrcore.methods.losses import is_classification
from edrcore.methods.sample import Sample, class_numbers
from edrcore.methods.solver.objective import Objective, ScoredProjection
from edrcore.methods.solver.subspaces import free_loadings, orthonormal, random_basis

# Axes, Hessian directions and slices use a shortlist of features, so screening grows only linearly with the width.
SHORTLIST = 40
N_SLICES = 10
WHITENING_RIDGE = 0.05


@dataclass(frozen=True, eq=False)
class Start:
    origin: str  # "feature", "unweighted model", "curvature" (pHd), "slices" (SIR) or "random"
    projection: Floats
    n_free: int | None = None  # the loadings that the information criterion counts, if not all that it uses
    screened: float = np.inf  # its objective at middling settings


def random_starts(n_features: int, n_components: int, count: int, rng: np.random.Generator) -> list[Start]:
    return [Start("random", random_basis(n_features, n_components, rng)) for _ in range(count)]


def screened_starts(
    objective: Objective,
    base: ScoredProjection | None,
    n_components: int,
    count: int,
    rng: np.random.Generator,
    unweighted: Floats | None = None,
) -> list[Start]:
    """The `count` best extensions of a smaller projection to `n_components` columns, best first.

    `unweighted` holds a validated ridge model's coefficients. Its directions are not penalised: they are already
    shrunk, and were not fitted to the few weighted rows.
    """
    n_features = objective.sample.train.shape[1]
    guesses = _guesses(objective.sample) + random_starts(n_features, 1, max(count, 5), rng)
    if unweighted is not None:
        directions = np.linalg.svd(unweighted[:-1], full_matrices=False)[0][:, : max(unweighted.shape[1] - 1, 1)]
        guesses += [Start("unweighted model", column[:, None], 0) for column in directions.T[:3]]
    if base is not None:
        guesses = [_extended(base, guess) for guess in guesses]
    ranked = _rank(objective, guesses)
    if ranked[0].projection.shape[1] < n_components:
        spare = np.hstack(
            [*(start.projection[:, -1:] for start in ranked), random_basis(n_features, n_components, rng)]
        )
        ranked = _rank(
            objective, [Start(each.origin, _fill(each.projection, spare, n_components)) for each in ranked[:count]]
        )
    return ranked[:count]


def sliced_directions(X: Floats, y: Floats, classes: bool) -> Floats:
    """Sliced inverse regression (Li 1991): all D directions, the most informative first."""
    if classes:
        slices = class_numbers(y)
    else:
        slices = np.searchsorted(np.quantile(y[:, 0], np.linspace(0, 1, N_SLICES + 1)[1:-1]), y[:, 0])
    X = X - X.mean(axis=0)
    means = np.array([X[slices == s].mean(axis=0) * np.sqrt(np.mean(slices == s)) for s in np.unique(slices)])
    return _leading(means.T @ means, X)


def _guesses(sample: Sample) -> list[Start]:
    X, y = sample.train - sample.train.mean(axis=0), sample.y - sample.y.mean(axis=0)
    y = y[:, np.argsort(-y.var(axis=0), kind="stable")[:3]]
    shortlist = promising_columns(X, y)
    narrow = X[:, shortlist]
    residual = y[:, :1] - X @ lsqr(X, y[:, 0], damp=np.sqrt(0.05 * len(X)), iter_lim=30)[0][:, None]

    def widen(origin: str, directions: Floats) -> list[Start]:
        wide = np.zeros((X.shape[1], directions.shape[1]))
        wide[shortlist] = directions
        return [Start(origin, column[:, None]) for column in wide.T]

    return [
        *widen("feature", np.eye(len(shortlist))),
        *widen("curvature", _leading(narrow.T @ (narrow * residual), narrow)[:, :3]),
        *widen("slices", sliced_directions(narrow, sample.y, is_classification(sample.loss))[:, :2]),
    ]


def promising_columns(X: Floats, y: Floats) -> Ints:
    """The features whose value or distance from the mean says most about y. Both are centred."""
    strength = np.zeros(X.shape[1])
    for feature in (X, np.abs(X) - np.abs(X).mean(axis=0)):
        strength += ((y.T @ feature) ** 2).sum(axis=0) / ((feature**2).sum(axis=0) + 1e-12)
    return np.sort(np.argsort(-strength, kind="stable")[:SHORTLIST])


def _leading(matrix: Floats, X: Floats) -> Floats:
    """Eigenvectors of `matrix` relative to the covariance of centred X, by falling size of eigenvalue."""
    values, vectors = eigh(matrix, X.T @ X / len(X) + WHITENING_RIDGE * np.eye(X.shape[1]))
    return vectors[:, np.argsort(-np.abs(values), kind="stable")]


def _extended(base: ScoredProjection, guess: Start) -> Start:
    n_free = free_loadings(guess.projection) if guess.n_free is None else guess.n_free
    return Start(guess.origin, np.hstack([base.projection, guess.projection]), base.n_free + n_free)


def _rank(objective: Objective, guesses: list[Start]) -> list[Start]:
    starts = [
        replace(each, projection=basis) for each in guesses if (basis := orthonormal(each.projection)) is not None
    ]
    screened = [replace(start, screened=objective.screen(start.projection)) for start in starts]
    return [screened[i] for i in np.argsort([start.screened for start in screened], kind="stable")]


def _fill(basis: Floats, spare: Floats, n_components: int) -> Floats:
    """Add to `basis` the first columns of `spare` that it does not already span."""
    for column in spare.T:
        rest = column - basis @ (basis.T @ column)
        if basis.shape[1] < n_components and np.linalg.norm(rest) > 1e-3:
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return basis
