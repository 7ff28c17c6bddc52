"""Columns that hold one value in every row, or none, as when the feed behind them has stopped."""

import calendar
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from edrcore.arrays import Floats
from edrcore.methods.groups import row_hashes
from edrcore.tables.limits import MIN_TEST_ROWS
from edrcore.tables.names import quote
from edrcore.tables.schema.encoding import Encoder, Table
from edrcore.tables.schema.schema import Schema
from edrcore.tables.schema.values import label

FALSE_ALARM = 1e-4  # the chance that an ordinary table has some column taken for stuck
_PERIOD = re.compile(
    r"year|yr|fy|month|mo|mon|mnth|mth|quarter|qtr|season|semester|week|wk|weekday|dow|day|date|period|yyyymm"
    r"|weekend|holiday|workingday|workday"
)
_PERIOD_NAMES = {
    name.lower() for names in (calendar.month_name, calendar.month_abbr, calendar.day_name) for name in names
} | {"q1", "q2", "q3", "q4", "spring", "summer", "autumn", "fall", "winter"}


@dataclass(frozen=True)
class StuckColumn:
    name: str
    value: str | None  # None if the column is empty

    def __str__(self) -> str:
        return f"{quote(self.name)} is {'empty' if self.value is None else quote(self.value)} in every row"

    @property
    def warning(self) -> str:
        return f"{self}, which training cannot explain. Check the feed behind it, or leave the column out."


def empty_columns(schema: Schema, table: Table, missing_shares: Floats, n_train: int) -> tuple[str, ...]:
    """Those that are missing in every row. `missing_shares` are training's, for each input column."""
    missing = schema.apply(table).isna().to_numpy()
    return tuple(
        schema.columns[at]
        for at in np.flatnonzero(missing.all(axis=0))
        if not _by_chance(missing_shares[at], n_train, *missing.shape)
    )


def stuck_columns(
    schema: Schema, table: Table, rows: Floats, train: Floats, missing_shares: Floats
) -> list[StuckColumn]:
    """`rows` is the table once encoded, and `train` some encoded training rows."""
    sources, is_level = np.array(schema.encoder.sources), np.ptp(rows, axis=0) == 0
    suspects = [name for name in dict.fromkeys(sources[is_level].tolist()) if is_level[sources == name].all()]
    if not suspects:
        return []
    stuck = [StuckColumn(name, None) for name in empty_columns(schema, table, missing_shares, len(train))]
    # Several new categories are all encoded alike, and so are a missing number and the median.
    cells = schema.apply(table)
    constant = [name for name in suspects if cells[name].nunique() == 1 and cells[name].notna().all()]
    periods = [name for name in constant if _is_period(cells[name], schema.encoder, rows[0], train)]
    for name in constant:
        values = train[:, sources == name]
        share = np.isclose(values, rows[0, sources == name]).all(axis=1).mean()
        if not (
            name in periods
            or _by_chance(share, len(train), len(rows), len(schema.columns))
            or not np.ptp(values, axis=0).any()  # it never moved, and a new value in it is out of support
            or (periods and _follows(values, train[:, np.isin(sources, periods)]))
        ):
            stuck.append(StuckColumn(name, label(cells[name].iloc[0])))
    return stuck


def _by_chance(share: float, n_train: int, n_rows: int, n_columns: int) -> bool:
    """Whether a value with this share of the training rows could fill a table, at the most that its share may be."""
    most = 1.0 if share >= 1 else betaincinv(share * n_train + 1, (1 - share) * n_train, 0.99)
    return bool(n_rows < MIN_TEST_ROWS or most**n_rows * n_columns > FALSE_ALARM)


def tells_time(cells: pd.Series) -> bool:
    """Whether a column's values are expected to move on from one file to the next."""
    return cells.dtype.kind == "M" or _is_named_as_period(str(cells.name))


def _is_named_as_period(name: str) -> bool:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return any(map(_PERIOD.fullmatch, words)) and not {"per", "birth", "built", "age"}.intersection(words)


def _is_period(cells: pd.Series, encoder: Encoder, row: Floats, train: Floats) -> bool:
    """Whether the column tells the time, and its one value is a time that could follow or repeat training's."""
    value, name = cells.iloc[0], str(cells.name)
    is_named = _is_named_as_period(name)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return is_named or str(value).lower() in _PERIOD_NAMES
    at = encoder.sources.index(name)
    if cells.dtype.kind == "M":
        return bool(row[at] >= train[:, at].min())  # unlike 1970-01-01
    seen = np.unique(np.round(train[:, at] * encoder.scale[at] + encoder.mean[at], 6))
    are_years, are_months = 1900 <= seen[0] <= seen[-1] <= value <= 2100, np.array_equal(seen, np.arange(1, 13))
    first = min(seen[0], 1) if seen[-1] < 1900 else seen[0]  # January may follow a December
    is_next = first <= value <= max(seen[-1] + max(np.ptp(seen), 1), 12)
    return bool((np.append(seen, value) % 1 == 0).all() and (are_years or ((is_named or are_months) and is_next)))


def _follows(values: Floats, periods: Floats) -> bool:
    """Whether training has one value of the column for each period, as a monthly interest rate does."""
    n_periods = len(np.unique(row_hashes(periods)))
    return 1 < n_periods <= len(values) / 3 and len(np.unique(row_hashes(np.hstack([values, periods])))) == n_periods
