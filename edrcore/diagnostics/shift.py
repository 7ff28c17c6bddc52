"""Whether the two tables differ, in which columns, and whether the test rows lie where training rows do."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, kstwo
from sklearn.ensemble import ExtraTreesRegressor

from edrcore.arrays import Floats, sample_rows
from edrcore.data.schema.encoding import Encoder, Table
from edrcore.solver.sample import Sample
from edrcore.weights.kernel import squared_distances

SIGNIFICANCE = 0.01  # a shift too faint for this is too faint to correct
N_PERMUTATIONS = 999
MAX_KERNEL_ROWS = 400
MAX_RELEVANCE_ROWS = 1000


@dataclass(frozen=True)
class ColumnShift:
    """One input column. A gap is test mean minus training mean, in pooled standard deviations; for a category, that
    of the level with the largest."""

    name: str
    moved: bool
    p_value: float  # adjusted for the number of columns
    gap_before: float
    gap_after: float  # with the training rows weighted
    relevance: float  # its share of what a forest can learn about the target
    matters: bool
    outside: float  # share of test rows beyond the training range, or in a category that training lacks
    is_category: bool


@dataclass(frozen=True)
class Shift:
    p_value: float
    columns: tuple[ColumnShift, ...]  # the most relevant first
    n_test: int
    n_out_of_range: int  # test rows with at least one such value
    n_unseen: int

    @property
    def detected(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def moved(self) -> tuple[ColumnShift, ...]:
        return tuple(column for column in self.columns if column.moved)


def check_shift(encoder: Encoder, sample: Sample, weights: Floats, X_test: Table, rng: np.random.Generator) -> Shift:
    """Two tests, Bonferroni-combined: one on each column, and a joint one that sees changed correlations."""
    train, test = sample.train, sample.test
    independent = train if sample.groups is None else train[np.unique(sample.groups, return_index=True)[1]]
    p_values = _column_p_values(independent, test)
    p_value = min(1.0, 2 * p_values.min() * len(p_values), 2 * _kernel_p_value(independent, test, rng))
    adjusted = false_discovery_control(p_values)

    spread = np.sqrt((train.var(axis=0) + test.var(axis=0)) / 2) + 1e-12
    before, after = ((test.mean(axis=0) - np.average(train, 0, w)) / spread for w in (None, weights))
    relevance = _relevance(sample, rng)
    outside = encoder.outside_training(X_test).to_numpy()
    is_category = np.array([levels is not None for levels in encoder.levels])
    encoded = pd.Series(encoder.sources).groupby(list(encoder.sources)).indices
    columns = []
    for name, share_outside, category in zip(encoder.columns, outside.mean(axis=0), is_category, strict=True):
        own = encoded[name]
        columns.append(
            ColumnShift(
                name=name,
                moved=bool(p_value < SIGNIFICANCE and adjusted[own].min() < SIGNIFICANCE),
                p_value=float(adjusted[own].min()),
                gap_before=float(max(before[own], key=abs)),
                gap_after=float(max(after[own], key=abs)),
                relevance=float(relevance[own].sum()),
                matters=bool(relevance[own].sum() >= min(0.2, 1.25 / len(encoder.columns))),
                outside=float(share_outside),
                is_category=bool(category),
            )
        )
    n_out_of_range, n_unseen = (int(outside[:, kind].any(axis=1).sum()) for kind in (~is_category, is_category))
    columns.sort(key=lambda column: -column.relevance)
    return Shift(float(p_value), tuple(columns), len(outside), n_out_of_range, n_unseen)


def _column_p_values(train: Floats, test: Floats) -> Floats:
    """Kolmogorov-Smirnov, which is cautious on ties. scipy's own two-sample test costs milliseconds a column."""
    distances = []
    for a, b in zip(np.sort(train, axis=0).T, np.sort(test, axis=0).T, strict=True):
        both = np.r_[a, b]
        distances.append(np.abs(a.searchsorted(both, "right") / len(a) - b.searchsorted(both, "right") / len(b)).max())
    return kstwo.sf(distances, max(1, round(len(train) * len(test) / (len(train) + len(test)))))


def _kernel_p_value(train: Floats, test: Floats, rng: np.random.Generator) -> float:
    """A permutation test of the maximum mean discrepancy, summed over a wide and a narrow kernel."""
    train, test = (rows[sample_rows(len(rows), MAX_KERNEL_ROWS, rng)] for rows in (train, test))
    pooled = np.vstack([train, test])
    pooled = (pooled - pooled.mean(axis=0)) / (pooled.std(axis=0) + 1e-12)
    distances = squared_distances(pooled, pooled)
    distances /= np.median(distances) or 1.0
    kernel = np.exp(-distances) + np.exp(-4 * distances)
    sides = np.r_[np.full(len(train), 1 / len(train)), np.full(len(test), -1 / len(test))]
    shuffled = rng.permuted(np.tile(sides, (N_PERMUTATIONS, 1)), axis=1)
    as_large = ((shuffled @ kernel) * shuffled).sum(axis=1) >= sides @ kernel @ sides - 1e-12
    return float((as_large.sum() + 1) / (N_PERMUTATIONS + 1))


def _relevance(sample: Sample, rng: np.random.Generator) -> Floats:
    part = sample.take(sample_rows(len(sample.y), MAX_RELEVANCE_ROWS, rng))
    features = min(part.train.shape[1], 100)
    forest = ExtraTreesRegressor(
        40,
        min_samples_leaf=max(3, len(part.y) // 40),
        max_features=features,
        random_state=int(rng.integers(2**31)),
        n_jobs=1,
    )
    return forest.fit(part.train, part.y.squeeze()).feature_importances_
