"""Whether the two tables differ, in which columns, and whether the test rows lie where training rows do."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binom, false_discovery_control

from edrcore.arrays import Floats
from edrcore.methods.sample import Sample
from edrcore.model.support import RowSupport, Support
from edrcore.model.two_samples import column_tests, joint_p_value

SIGNIFICANCE = 0.01  # a shift too faint for this is too faint to correct


@dataclass(frozen=True)
class ColumnShift:
    """One input column. For a category, each difference is that of the level with the largest."""

    name: str
    moved: bool
    p_value: float  # adjusted for the number of columns
    gap_before: float  # the test mean less the training mean, in pooled standard deviations
    gap_after: float  # with the training rows weighted
    relevance: float  # its share of what a forest can learn about the target
    matters: bool
    outside: float  # share of test rows beyond the training range, or in a category that training lacks
    is_category: bool
    unsupported: float  # share of test rows that are out of support on its account


@dataclass(frozen=True)
class Shift:
    p_value: float
    columns: tuple[ColumnShift, ...]  # the most relevant first
    n_test: int
    n_out_of_range: int  # test rows with at least one such value
    n_unseen: int
    n_unsupported: int

    @property
    def detected(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def moved(self) -> tuple[ColumnShift, ...]:
        return tuple(column for column in self.columns if column.moved)


def check_shift(sample: Sample, weights: Floats, support: Support, rows: RowSupport, rng: np.random.Generator) -> Shift:
    """Two tests, Bonferroni-combined: one on each column, and a joint one that sees changed correlations."""
    encoder, train, test, outside = support.encoder, sample.train, sample.test, rows.outside
    independent = train[sample.independent_rows(rng)]
    p_values = column_tests(independent, test)[1]
    # A new category is encoded as an average one, so where training had just one, only this count can see it.
    constant = np.flatnonzero(support.baseline.high == support.baseline.low)
    n_new = outside[:, support.source[constant]].sum(axis=0)
    p_values[constant] = binom.sf(n_new - 1, len(outside), 1 / (len(independent) + 1))
    p_value = min(1.0, 2 * p_values.min() * len(p_values), 2 * joint_p_value(independent, test, rng))
    adjusted = false_discovery_control(p_values)

    spread = np.sqrt((train.var(axis=0) + test.var(axis=0)) / 2) + 1e-12
    before, after = ((test.mean(axis=0) - np.average(train, 0, w)) / spread for w in (None, weights))
    at_fault = np.bincount(rows.column + 1, minlength=len(encoder.columns) + 1)[1:]
    is_category = np.array([levels is not None for levels in encoder.levels])
    encoded = pd.Series(encoder.sources).groupby(list(encoder.sources)).indices
    columns = []
    for at, (name, relevance) in enumerate(zip(encoder.columns, support.relevance, strict=True)):
        own = encoded[name]
        columns.append(
            ColumnShift(
                name=name,
                moved=bool(p_value < SIGNIFICANCE and adjusted[own].min() < SIGNIFICANCE),
                p_value=float(adjusted[own].min()),
                gap_before=float(max(before[own], key=abs)),
                gap_after=float(max(after[own], key=abs)),
                relevance=float(relevance),
                matters=bool(relevance >= min(0.2, 1.25 / len(encoder.columns))),
                outside=float(outside[:, at].mean()),
                is_category=bool(is_category[at]),
                unsupported=float(at_fault[at] / len(outside)),
            )
        )
    n_out_of_range, n_unseen = (int(outside[:, kind].any(axis=1).sum()) for kind in (~is_category, is_category))
    columns.sort(key=lambda column: -column.relevance)
    return Shift(float(p_value), tuple(columns), len(outside), n_out_of_range, n_unseen, int(at_fault.sum()))
