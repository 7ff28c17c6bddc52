"""Starting points for the search. Random ones rarely find the answer, so many cheap guesses are screened first."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import lsqr

from edrcore.arrays import Floats, Ints
from edrcore.methods.sample import Sample
from edrcore.methods.solver.objective import Objective
from edrcore.methods.solver.subspaces import completed, orthonormal, random_basis

# Axes and Hessian directions use a shortlist of features, so screening grows only linearly with the width.
SHORTLIST = 40
WHITENING_RIDGE = 0.05


@dataclass(frozen=True, eq=False)
class Start:
    origin: str  # "feature", "curvature" (pHd) or "random"
    projection: Floats
    screened: float = np.inf  # its objective at middling settings


def random_starts(n_features: int, n_components: int, count: int, rng: np.random.Generator) -> list[Start]:
    return [Start("random", random_basis(n_features, n_components, rng)) for _ in range(count)]


def screened_starts(
    objective: Objective, base: Floats | None, n_components: int, count: int, rng: np.random.Generator
) -> list[Start]:
    """The `count` best extensions of a smaller projection to `n_components` columns, best first."""
    n_features = objective.sample.train.shape[1]
    guesses = _guesses(objective.sample) + random_starts(n_features, 1, max(count, 5), rng)
    if base is not None:
        guesses = [Start(guess.origin, np.hstack([base, guess.projection])) for guess in guesses]
    ranked = _rank(objective, guesses)
    if ranked[0].projection.shape[1] < n_components:
        spare = np.hstack([*(each.projection[:, -1:] for each in ranked), random_basis(n_features, n_components, rng)])
        whole = [Start(each.origin, completed(each.projection, spare, n_components)) for each in ranked[:count]]
        ranked = _rank(objective, whole)
    return ranked[:count]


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
        *widen("curvature", leading_directions(narrow.T @ (narrow * residual), narrow)[:, :3]),
    ]


def promising_columns(X: Floats, y: Floats) -> Ints:
    """The features whose value or distance from the mean says most about y. Both are centred."""
    strength = np.zeros(X.shape[1])
    for feature in (X, np.abs(X) - np.abs(X).mean(axis=0)):
        strength += ((y.T @ feature) ** 2).sum(axis=0) / ((feature**2).sum(axis=0) + 1e-12)
    return np.sort(np.argsort(-strength, kind="stable")[:SHORTLIST])


def leading_directions(matrix: Floats, X: Floats) -> Floats:
    """Eigenvectors of `matrix` relative to the covariance of centred X, by falling size of eigenvalue."""
    values, vectors = eigh(matrix, X.T @ X / len(X) + WHITENING_RIDGE * np.eye(X.shape[1]))
    return vectors[:, np.argsort(-np.abs(values), kind="stable")]


def _rank(objective: Objective, guesses: list[Start]) -> list[Start]:
    bases = [(each.origin, orthonormal(each.projection)) for each in guesses]
    screened = [Start(origin, basis, objective.screen(basis)) for origin, basis in bases if basis is not None]
    return [screened[i] for i in np.argsort([start.screened for start in screened], kind="stable")]
