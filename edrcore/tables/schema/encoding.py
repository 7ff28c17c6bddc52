"""From parsed features, as `Schema.apply` gives them, to a standardised float matrix.

A column of numbers or times gives one encoded column, and its missing values get the training median. A column of
categories gives one indicator per level.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from edrcore.arrays import Floats, Ints, row_blocks
from edrcore.errors import InputError
from edrcore.tables.limits import MIN_COLUMN_SPREAD, check_shape
from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.levels import POOL, Levels
from edrcore.tables.schema.values import to_numbers

Table = pd.DataFrame | ArrayLike
ENCODED = "columns once its categories are encoded"


@dataclass(frozen=True, eq=False)
class Encoder:
    """Encoded column j is (value - mean[j]) / scale[j], where the value is a number in the user's units or 0/1."""

    columns: tuple[str, ...]  # the input columns
    names: tuple[str, ...]  # the encoded columns: "age", "sex = F"
    sources: tuple[str, ...]  # the input column behind each encoded one
    is_indicator: np.ndarray
    mean: Floats
    scale: Floats
    levels: tuple[Levels | None, ...]  # per input column; None for a number
    median: Floats  # this and the training range are per numeric input column
    low: Floats
    high: Floats
    notes: tuple[Note, ...] = ()

    @classmethod
    def fit(cls, table: pd.DataFrame) -> "Encoder":
        columns = tuple(map(str, table.columns))
        is_category = (isinstance(kind, pd.CategoricalDtype) for kind in table.dtypes)
        levels = tuple(Levels.fit(table.iloc[:, j]) if own else None for j, own in enumerate(is_category))
        names, sources = [], []
        for column, own in zip(columns, levels, strict=True):
            encoded = [f"{column} = {level}" for level in own.names] if own else [column]
            names += encoded
            sources += [column] * len(encoded)
        check_shape(len(table), len(names), ENCODED)

        numeric, starts = _layout(levels)
        summary = np.empty((6, len(numeric)))
        for some in row_blocks(len(numeric), len(table)):
            summary[:, some] = _summarise(_numbers(table, numeric[some]))
        if huge := [columns[j] for j in numeric[~np.isfinite(summary).all(axis=0)]]:
            raise InputError(f"The numbers in {listing(huge)} are too large to work with. Use larger units.")
        mean, scale, is_indicator = np.empty(len(names)), np.empty(len(names)), np.ones(len(names), bool)
        mean[starts[numeric]], scale[starts[numeric]], median, low, high, n_missing = summary
        if tiny := [columns[j] for j in numeric[(low < high) & (high < low + MIN_COLUMN_SPREAD)]]:
            raise InputError(f"The numbers in {listing(tiny)} are too small to work with. Use smaller units.")
        is_indicator[starts[numeric]] = False
        for start, own in zip(starts, levels, strict=True):
            if own:
                span = slice(start, start + len(own.names))
                mean[span], scale[span] = own.shares, np.sqrt(own.shares * (1 - own.shares))
        scale[scale == 0] = 1
        filled = [columns[j] for j in numeric[n_missing > 0]]
        notes = (Note(f"Missing values in {listing(filled)} are filled with the training median."),) * bool(filled)
        notes += tuple(
            Note(f"{own.n_pooled:,} rare categories of {quote(column)} are pooled as {quote(POOL)}.")
            for column, own in zip(columns, levels, strict=True)
            if own and own.n_pooled
        )
        return cls(columns, tuple(names), tuple(sources), is_indicator, mean, scale, levels, median, low, high, notes)

    def transform(self, table: pd.DataFrame) -> Floats:
        check_shape(len(table), len(self.names), ENCODED)
        numeric, starts = _layout(self.levels)
        out = np.empty((len(table), len(self.names)))
        slots = slice(None) if len(numeric) == len(self.names) else starts[numeric]
        for rows in row_blocks(len(table), len(numeric)):
            values = _numbers(table.iloc[rows], numeric)
            finite = np.isfinite(values)
            out[rows, slots] = values if finite.all() else np.where(finite, values, self.median)
        for j, (start, own) in enumerate(zip(starts, self.levels, strict=True)):
            if own:
                own.write(table.iloc[:, j], out[:, start : start + len(own.names)])
        out -= self.mean
        out /= self.scale
        return out

    def outside_training(self, table: pd.DataFrame) -> pd.DataFrame:
        """Per row and input column: is this a category that training never had, or a number beyond its range?"""
        numeric, _ = _layout(self.levels)
        outside = np.empty((len(table), len(self.columns)), bool)
        for rows in row_blocks(len(table), len(numeric)):
            values = _numbers(table.iloc[rows], numeric)
            outside[rows, numeric] = (values < self.low) | (values > self.high)
        for j, own in enumerate(self.levels):
            if own:
                outside[:, j] = own.locate(table.iloc[:, j]) < 0
        return pd.DataFrame(outside, columns=list(self.columns))


def _layout(levels: Sequence[Levels | None]) -> tuple[Ints, Ints]:
    """Which input columns are numeric, and each input column's first encoded column."""
    widths = np.array([len(own.names) if own else 1 for own in levels])
    return np.flatnonzero([own is None for own in levels]), np.cumsum(widths) - widths


def _numbers(table: pd.DataFrame, positions: Ints) -> Floats:
    """Some columns as floats; perhaps a view."""
    part = table if len(positions) == table.shape[1] else table.take(positions, axis=1)
    if all(kind.kind != "M" for kind in part.dtypes):
        return part.to_numpy(float)
    return np.column_stack([to_numbers(column) for _, column in part.items()])


def _summarise(values: Floats) -> tuple[np.ndarray, ...]:
    """Each column's mean and standard deviation once it is filled, median, least, greatest and number missing."""
    # One row per column: sums then run in the same order whatever the input's layout.
    ordered = np.array(values.T, order="C")
    ordered[~np.isfinite(ordered)] = np.inf
    ordered.sort()
    missing = np.isinf(ordered)
    n_missing = missing.sum(axis=1)
    ordered[missing[:, 0], 0] = 0  # stands for a column that has no value at all
    each, last = np.arange(len(ordered)), np.maximum(len(values) - n_missing - 1, 0)
    low, high = ordered[:, 0].copy(), ordered[each, last]
    with np.errstate(over="ignore", invalid="ignore"):
        median = (ordered[each, last // 2] + ordered[each, (last + 1) // 2]) / 2
        np.copyto(ordered, median[:, None], where=missing)
        # In units of a power of two, which changes no digit, so that tiny numbers' squares do not vanish.
        unit = np.ldexp(1.0, np.minimum(np.frexp(high - low)[1], 0))
        mean = ordered.mean(axis=1)
        ordered /= unit[:, None]
        spread = ordered.std(axis=1) * unit
    constant = low == high  # rounding would leave these a tiny spread
    return np.where(constant, low, mean), np.where(constant, 0, spread), median, low, high, n_missing
