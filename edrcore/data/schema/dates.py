"""Dates written as text: recognising them, and reading them without guessing which number is the month."""

import re
from collections.abc import Sequence

import pandas as pd

from edrcore.data.names import quote
from edrcore.errors import InputError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"(?:[T ,]+\d{1,2}:\d\d.*)?"
_YEAR_LAST = r"(\d{1,2})[-/.](\d{1,2})[-/.](?:\d{4}|\d\d)"
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|{_YEAR_LAST}"
    rf"|\d{{1,2}}[-. ]*{_MONTH}[-, ]*\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}){_TIME}",
    re.IGNORECASE,
)


def are_dates(labels: Sequence[str]) -> bool:
    sample = labels[:: max(1, len(labels) // 200)]
    return sum(_DATE.fullmatch(text) is not None for text in sample) >= 0.9 * len(sample) > 0


def to_dates(column: pd.Series) -> pd.Series:
    """Times in UTC, with a gap for whatever is no date."""
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None)
    text = column.astype("str").str.strip()
    distinct = pd.Series(text.dropna().unique(), dtype="str")
    dates = pd.to_datetime(distinct, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    others = distinct[dates.isna() & distinct.str.fullmatch(_DATE.pattern, case=False)]
    if len(others):
        day_first = _day_comes_first(others, column.name)
        dates[others.index] = pd.to_datetime(others, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    found = dates.dt.tz_localize(None).set_axis(pd.Index(distinct)).reindex(text)
    return pd.Series(found.to_numpy(), column.index, name=column.name)


def _day_comes_first(dates: pd.Series, name: object) -> bool:
    parts = dates.str.extract(f"^{_YEAR_LAST}").dropna().astype(int)
    first, second = parts[0], parts[1]
    if (first == second).all():
        return False
    if (first > 12).any() != (second > 12).any():
        return bool((first > 12).any())
    example = dates.loc[parts.index[first != second]].iloc[0]
    raise InputError(
        f"The dates in {quote(name)}, such as {quote(example)}, do not show whether the day "
        "or the month comes first. Write them as year-month-day, or leave the column out."
    )
