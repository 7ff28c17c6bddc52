"""One encoder for both tables: arrays or DataFrames to a standardised float matrix.

A column of numbers, booleans or times gives exactly one encoded column, and its gaps and infinities get the training
median. Any other column gives one indicator per level. Text is read by the same parsers as in a `Schema`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from edrcore.arrays import Floats, Ints, row_blocks
from edrcore.errors import InputError
from edrcore.tables.limits import MIN_COLUMN_SPREAD, check_shape
from edrcore.tables.names import counted, listing, quote, require_columns, require_distinct
from edrcore.tables.note import Note
from edrcore.tables.schema.frames import as_frame
from edrcore.tables.schema.levels import POOL, Levels
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.numbers import NumberParser, are_numbers
from edrcore.tables.schema.values import factorize, is_quantity

__all__ = ["Encoder", "Table", "as_frame"]

Table = pd.DataFrame | ArrayLike
_Checked = pd.DataFrame | np.ndarray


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
    by_name: bool  # fitted on a DataFrame, so other DataFrames are matched by name
    notes: tuple[Note, ...] = ()
    text_rules: Mapping[int, NumberParser] = field(default_factory=dict)  # for input columns of numbers given as text

    @classmethod
    def fit(cls, X: Table) -> "Encoder":
        table = _checked(as_frame(X))
        check_shape(*table.shape)
        parsers: dict[int, NumberParser] = {}
        if isinstance(table, pd.DataFrame):
            columns = tuple(map(str, table.columns))
            require_distinct(columns)
            others = {j: table.iloc[:, j] for j, kind in enumerate(table.dtypes) if not _is_plain(kind)}
            parsers = {j: NumberParser.fit(column) for j, column in others.items() if _holds_numbers(column)}
            levels = tuple(
                _levels(others[j]) if j in others and j not in parsers else None for j in range(len(columns))
            )
        else:
            columns, levels = tuple(f"x{j}" for j in range(table.shape[1])), (None,) * table.shape[1]
        names, sources = [], []
        for column, own in zip(columns, levels, strict=True):
            encoded = [f"{column} = {level}" for level in own.names] if own else [column]
            names += encoded
            sources += [column] * len(encoded)
        check_shape(len(table), len(names), "columns once its categories are encoded")

        numeric, starts = _layout(levels)
        summary = np.empty((6, len(numeric)))
        for some in row_blocks(len(numeric), len(table)):
            summary[:, some] = _summarise(
                _numbers(table, slice(None), numeric[some], [parsers.get(j) for j in numeric[some].tolist()])
            )
        if huge := [columns[j] for j in numeric[~np.isfinite(summary).all(axis=0)]]:
            raise InputError(f"The numbers in {listing(huge)} are too large to work with. Use larger units.")
        mean, scale, is_indicator = np.empty(len(names)), np.empty(len(names)), np.ones(len(names), bool)
        mean[starts[numeric]], scale[starts[numeric]], median, low, high, n_gaps = summary
        if tiny := [columns[j] for j in numeric[(low < high) & (high < low + MIN_COLUMN_SPREAD)]]:
            raise InputError(f"The numbers in {listing(tiny)} are too small to work with. Use smaller units.")
        is_indicator[starts[numeric]] = False
        for start, own in zip(starts, levels, strict=True):
            if own:
                span = slice(start, start + len(own.names))
                mean[span], scale[span] = own.shares, np.sqrt(own.shares * (1 - own.shares))
        scale[scale == 0] = 1
        notes = _notes(columns, levels, [columns[j] for j in numeric[n_gaps > 0]])
        by_name = isinstance(table, pd.DataFrame)
        encoded_columns = (tuple(names), tuple(sources), is_indicator, mean, scale)
        return cls(columns, *encoded_columns, levels, median, low, high, by_name, notes, parsers)

    def transform(self, X: Table) -> Floats:
        table, positions = self._match(X)
        check_shape(len(table), len(self.names), "columns once its categories are encoded")
        numeric, starts = _layout(self.levels)
        out = np.empty((len(table), len(self.names)))
        slots = slice(None) if len(numeric) == len(self.names) else starts[numeric]
        for rows in row_blocks(len(table), len(numeric)):
            values = _numbers(table, rows, positions[numeric], map(self.text_rules.get, numeric.tolist()))
            finite = np.isfinite(values)
            out[rows, slots] = values if finite.all() else np.where(finite, values, self.median)
        for position, start, own in zip(positions, starts, self.levels, strict=True):
            if own:
                own.write(_column(table, position), out[:, start : start + len(own.names)])
        out -= self.mean
        out /= self.scale
        return out

    def outside_training(self, X: Table) -> pd.DataFrame:
        """Per row and input column: is this a category that training never had, or a number beyond its range?"""
        table, positions = self._match(X)
        numeric, _ = _layout(self.levels)
        outside = np.empty((len(table), len(self.columns)), bool)
        for rows in row_blocks(len(table), len(numeric)):
            values = _numbers(table, rows, positions[numeric], map(self.text_rules.get, numeric.tolist()))
            outside[rows, numeric] = (values < self.low) | (values > self.high)
        for j, own in enumerate(self.levels):
            if own:
                outside[:, j] = own.locate(_column(table, positions[j])) < 0
        return pd.DataFrame(outside, columns=list(self.columns))

    def _match(self, X: Table) -> tuple[_Checked, Ints]:
        """The table, and where in it each training column is."""
        X = as_frame(X)
        table = _checked(X, allow_text=any(self.levels))
        if self.by_name and isinstance(X, pd.DataFrame):
            return table, np.array(require_columns(self.columns, X.columns))
        if table.shape[1] != len(self.columns):
            raise InputError(
                f"X has {table.shape[1]} features, but Encoder is expecting {len(self.columns)} features as input. "
                "Give it the training columns, in their order."
            )
        return table, np.arange(len(self.columns))


def _checked(X: Table, allow_text: bool = False) -> _Checked:
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise InputError(
                f"The table has {counted(len(X), 'row')} and {counted(X.shape[1], 'column')}: it is empty."
            )
        return X
    # Numeric arrays keep their dtype here, and become floats a block at a time.
    dtype = None if isinstance(X, np.ndarray) and X.dtype.kind in "biuf" else np.float64
    try:
        array = check_array(X, dtype=object if allow_text else dtype, ensure_all_finite=False)
    except ValueError as error:
        raise InputError(f"Give X as a DataFrame, or as a 2-D array of numbers. {error}") from None
    return pd.DataFrame(array) if allow_text else array


def _is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _holds_numbers(column: pd.Series) -> bool:
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported: {quote(column.name)}. Split it into two columns.")
    # Numbers with a slip among them must not become a hundred categories: reading them as numbers names the slip.
    return is_quantity(column) or (
        not isinstance(column.dtype, pd.CategoricalDtype) and are_numbers(*factorize(column))
    )


def _levels(column: pd.Series) -> Levels:
    return Levels.fit(CategoryParser.fit(column).read(column)[0])


def _layout(levels: Sequence[Levels | None]) -> tuple[Ints, Ints]:
    """Which input columns are numeric, and each input column's first encoded column."""
    widths = np.array([len(own.names) if own else 1 for own in levels])
    return np.flatnonzero([own is None for own in levels]), np.cumsum(widths) - widths


def _column(table: _Checked, position: int) -> pd.Series:
    return table.iloc[:, position] if isinstance(table, pd.DataFrame) else pd.Series(table[:, position])


def _numbers(table: _Checked, rows: slice, positions: Ints, parsers: Iterable[NumberParser | None]) -> Floats:
    """Part of the table as floats; perhaps a view."""
    whole = np.array_equal(positions, np.arange(table.shape[1]))
    if isinstance(table, np.ndarray):
        return np.asarray(table[rows] if whole else table[rows, positions], float)
    part = table.iloc[rows] if whole else table.iloc[rows].take(positions, axis=1)
    if all(map(_is_plain, part.dtypes)):
        return part.to_numpy(float)
    values = np.empty(part.shape, order="F")
    for j, ((name, column), parser) in enumerate(zip(part.items(), parsers, strict=True)):
        values[:, j], text = (parser or NumberParser(str(name))).read(column)
        if len(text):
            raise InputError(
                f"The column {quote(name)} holds numbers, but also the text {quote(text.iloc[0])}. "
                "Correct or empty such cells, or make the column a category."
            )
    return values


def _summarise(values: Floats) -> tuple[np.ndarray, ...]:
    """Each column's mean and standard deviation once gaps are filled, median, least, greatest and number of gaps."""
    # One row per column: sums then run in the same order whatever the input's layout.
    ordered = np.array(values.T, order="C")
    ordered[~np.isfinite(ordered)] = np.inf
    ordered.sort()
    gaps = np.isinf(ordered)
    n_gaps = gaps.sum(axis=1)
    ordered[gaps[:, 0], 0] = 0  # stands for a column that has no value at all
    each, last = np.arange(len(ordered)), np.maximum(len(values) - n_gaps - 1, 0)
    low, high = ordered[:, 0].copy(), ordered[each, last]
    with np.errstate(over="ignore", invalid="ignore"):
        median = (ordered[each, last // 2] + ordered[each, (last + 1) // 2]) / 2
        np.copyto(ordered, median[:, None], where=gaps)
        # In units of a power of two, which changes no digit, so that tiny numbers' squares do not vanish.
        unit = np.ldexp(1.0, np.minimum(np.frexp(high - low)[1], 0))
        mean = ordered.mean(axis=1)
        ordered /= unit[:, None]
        spread = ordered.std(axis=1) * unit
    constant = low == high  # rounding would leave these a tiny spread
    return np.where(constant, low, mean), np.where(constant, 0, spread), median, low, high, n_gaps


def _notes(columns: Sequence[str], levels: Sequence[Levels | None], with_gaps: Sequence[str]) -> tuple[Note, ...]:
    notes = [Note(f"Gaps in {listing(with_gaps)} are filled with the training median.")] if with_gaps else []
    for column, own in zip(columns, levels, strict=True):
        if own and own.n_pooled:
            notes.append(Note(f"{own.n_pooled:,} rare categories of {quote(column)} are pooled as {quote(POOL)}."))
    return tuple(notes)
