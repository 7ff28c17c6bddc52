"""Array types, seeds and row sampling, shared by every layer."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from edrcore.errors import InputError

Floats = NDArray[np.floating]
Ints = NDArray[np.intp]


def generator(random_state: int | np.random.RandomState | None) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31))
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(f"The seed is {random_state!r}. Give a whole number, 0 or more.") from None


def seed_of(random_state: int | np.random.RandomState | None) -> int:
    """One whole number for all of a fit's streams. As in scikit-learn, a `RandomState` moves on with each use."""
    rng = generator(random_state)
    return int(random_state) if isinstance(random_state, int | np.integer) else int(rng.integers(2**32))


def stream(seed: int, purpose: str) -> np.random.Generator:
    """A generator for one purpose, so that a step's result does not depend on which other steps ran before it."""
    return np.random.default_rng([seed, *purpose.encode()])


def sample_rows(n_rows: int, at_most: int, rng: np.random.Generator) -> Ints:
    """Positions of all rows, or of a uniform sample when there are more than `at_most`, in their original order."""
    if n_rows <= at_most:
        return np.arange(n_rows)
    return np.sort(rng.choice(n_rows, at_most, replace=False))


def row_blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Slices that cover the rows, each small enough for a `width`-column array of about a million values."""
    step = max(1, 2**20 // max(width, 1))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def in_blocks(function: Callable[[Floats], Floats], rows: Floats, width: int) -> Floats:
    """`function(rows)` in bounded memory, where it needs about `width` values for each row."""
    return np.concatenate([function(rows[block]) for block in row_blocks(max(len(rows), 1), width)])


def on_each(function: Callable[[Floats], Floats], tables: Iterable[Floats]) -> Iterator[Floats]:
    """`map`, for tables of one shape, several at a time: a forest takes as long to reach the cache as to apply."""
    tables = iter(tables)
    for first in tables:
        batch = [first, *islice(tables, 2**20 // first.size)]
        yield from np.split(function(np.vstack(batch)), len(batch))


def resampled(weights: Floats, n_rows: int, offset: float = 0.5) -> Ints:
    """Systematic resampling: each position appears in proportion to its weight, rounded up or down."""
    ends = np.cumsum(weights)
    return np.searchsorted(ends * (n_rows / ends[-1]), offset + np.arange(n_rows), "right").clip(0, len(weights) - 1)


def replicated(weights: Floats | None, n_rows: int) -> Ints:
    """Positions, each repeated in proportion to its survey weight, so that plain means over them are weighted ones.

    Small whole weights are kept exactly. Others are rounded to about three copies of a row, or fewer in a large table.
    """
    if weights is None:
        return np.arange(n_rows)
    n_counting = int(np.count_nonzero(weights))
    most = max(min(3 * n_counting, 15_000), n_counting)
    units = weights / weights[weights > 0].min()
    is_exact = units.sum() <= 2 * most and np.allclose(units, units.round())
    return resampled(weights, round(units.sum()) if is_exact else most)
