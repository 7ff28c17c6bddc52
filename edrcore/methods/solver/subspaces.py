"""Bases of subspaces. The objective depends on a projection's span alone."""

import numpy as np
from scipy.linalg import qr

from edrcore.arrays import Floats

SAME_SPAN = 0.98  # a similarity


def orthonormal(columns: Floats) -> Floats | None:
    """An orthonormal basis with the same all-zero rows, or None if the columns are not independent."""
    used = columns.any(axis=1)
    if used.sum() < columns.shape[1] or not np.isfinite(columns).all():
        return None
    q, r = np.linalg.qr(columns[used])
    if np.abs(np.diag(r)).min() < 1e-6 * np.abs(r).max():
        return None
    basis = np.zeros_like(columns)
    basis[used] = q * np.sign(np.diag(r))
    return basis


def completed(basis: Floats, spare: Floats, n_components: int) -> Floats:
    """Add to `basis` the first columns of `spare` that it does not already span."""
    for column in spare.T:
        rest = column - basis @ (basis.T @ column)
        if basis.shape[1] < n_components and np.linalg.norm(rest) > 1e-3:
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return basis


def project(rows: Floats, basis: Floats) -> Floats:
    """The rows' coordinates. Most starts use a few columns, and then the rest of a wide table is not read."""
    if len(basis) > 50 and len(used := np.flatnonzero(basis.any(axis=1))) < len(basis) / 20:
        return np.dot(rows[:, used], basis[used])
    return np.dot(rows, basis)


def random_basis(n_features: int, n_components: int, rng: np.random.Generator) -> Floats:
    return np.linalg.qr(rng.standard_normal((n_features, n_components)))[0]


def canonical(basis: Floats) -> Floats:
    """The one basis of this span whose columns each lean on one feature, with that loading positive."""
    _, r, pivots = qr(basis.T, pivoting=True, mode="economic")
    rotated = np.empty_like(basis)
    rotated[pivots] = r.T * np.sign(np.diag(r))
    return np.where(np.abs(rotated) < 1e-12, 0.0, rotated)


def similarity(a: Floats, b: Floats) -> float:
    """The share of the larger span that the other covers: 1 for the same span, 0 for perpendicular ones."""
    return float(((a.T @ b) ** 2).sum() / max(a.shape[1], b.shape[1]))


def free_loadings(basis: Floats) -> int:
    """The dimension of the Grassmann manifold on the features that `basis` uses."""
    k = basis.shape[1]
    return k * (int(np.count_nonzero(basis.any(axis=1))) - k)


def projection_name(projection: Floats, columns: np.ndarray) -> str:
    """A projection (D, K) in a few words, such as "mostly age". It is the user's text."""
    shares, k = (projection**2).sum(axis=1) / projection.shape[1], projection.shape[1]
    largest = np.argsort(-shares, kind="stable")[:k]
    names, share = columns[np.sort(largest[:3])], shares[largest].sum()
    how = "" if share > 0.98 else "mostly " if share > 0.5 else "a mix led by "
    return f"{how}{' + '.join(names)}{' + others' * (k > 3)}"
