"""A column of dates: recognising one, and reading it without guessing which number is the month."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.names import quote
from edrcore.tables.note import Note
from edrcore.tables.schema.values import NUMBER_GAPS, factorize, is_quantity, label, parse_labels, to_numbers

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"(?:[T ,]+\d{1,2}:\d\d.*)?"
_DAY_AND_MONTH = r"(\d{1,2})[-/.](\d{1,2})[-/.]"
_BEFORE_YEAR = rf"(?:{_DAY_AND_MONTH}|\d{{1,2}}[-. ]*{_MONTH}[-, ]*|{_MONTH} \d{{1,2}},? )"
_DATE = re.compile(rf"(?:\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|{_BEFORE_YEAR}(?:\d{{4}}|\d\d)){_TIME}", re.IGNORECASE)
_SHORT_YEAR = re.compile(rf"(?P<start>{_BEFORE_YEAR})(?P<year>\d\d)(?P<time>{_TIME})", re.IGNORECASE)
_SERIAL_ZERO = np.datetime64("1899-12-30", "us")  # from which a spreadsheet counts its days
_SERIALS = (366, 80_000)  # 1901 to 2119
_YEARS_AHEAD = 15  # how far a run of recent two-digit years may reach into the future


@dataclass(frozen=True)
class DateParser:
    name: str
    day_first: bool | None = None  # for a table whose own dates do not show it
    last_year: int = 0  # a two-digit year lies in the hundred years that end here
    gap_codes: tuple[float, ...] = ()

    @classmethod
    def fit(cls, columns: Sequence[pd.Series], gap_codes: tuple[float, ...] = ()) -> "DateParser":
        """From the training column and then the others, since only one may show whether the day comes first."""
        texts = [[] if is_quantity(column) else factorize(column)[1] for column in columns]
        day_first = next((order for order in map(_shown_order, texts) if order is not None), None)
        short = {int(found["year"]) for own in texts for text in own if (found := _SHORT_YEAR.fullmatch(text))}
        full = {int(found[0]) for text in texts[0] if _DATE.fullmatch(text) and (found := re.search(r"\d{4}", text))}
        return cls(str(columns[0].name), day_first, _last_year(short, full), gap_codes)

    def read(self, column: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The column as times in UTC, and the cells that had to become gaps."""
        if column.dtype.kind == "M":
            times = pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
            return pd.Series(times.to_numpy(), column.index, name=column.name), column[:0]
        codes, labels = factorize(column)
        dates = self._parse(labels)
        gaps = NUMBER_GAPS | set(map(label, self.gap_codes))
        is_gap = np.array([text.lower() in gaps for text in labels], bool)
        dates[is_gap] = np.datetime64("NaT", "us")
        found = np.append(dates, np.datetime64("NaT", "us"))[codes]
        return pd.Series(found, column.index, name=column.name), column[
            np.append(np.isnat(dates) & ~is_gap, False)[codes]
        ]

    def explain(self, column: pd.Series) -> list[Note]:
        """What reading a table's column involved."""
        if column.dtype.kind == "M":
            return []
        labels = factorize(column)[1]
        notes = []
        if any(map(_SHORT_YEAR.fullmatch, labels)):
            guess = f"so the century was guessed: they are read as years from {self.last_year - 99} to {self.last_year}"
            notes.append(Note(f"{quote(self.name)} has two-digit years, {guess}. Write four digits to be sure.", True))
        if len(serials := np.flatnonzero(_is_serial(parse_labels(labels)[0]))):
            text = labels[serials[0]]
            example = f"{text} is {self._parse([text])[0].astype('datetime64[D]')}"
            notes.append(Note(f"Read the numbers in {quote(self.name)} as a spreadsheet's serial dates: {example}."))
        return notes

    def _parse(self, labels: Sequence[str]) -> np.ndarray:
        text = pd.Series([self._with_century(each) for each in labels], dtype="str")
        dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
        others = text[dates.isna() & text.str.fullmatch(_DATE.pattern, case=False)]
        if len(others):
            day_first = self._day_comes_first(others.tolist())
            dates[others.index] = pd.to_datetime(others, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        found = dates.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)
        numbers = parse_labels(labels)[0]
        is_serial = _is_serial(numbers)
        found[is_serial] = _SERIAL_ZERO + np.round(numbers[is_serial] * 86_400).astype("timedelta64[s]")
        return found

    def _with_century(self, text: str) -> str:
        if not (found := _SHORT_YEAR.fullmatch(text)):
            return text
        return f"{found['start']}{self.last_year - (self.last_year - int(found['year'])) % 100}{found['time']}"

    def _day_comes_first(self, dates: list[str]) -> bool:
        if (shown := _shown_order(dates)) is not None:
            return shown
        unequal = [text for text, first, second in _days_and_months(dates) if first != second]
        if unequal and (self.day_first is None or len(_orders(dates)) > 1):
            raise InputError(
                f"The dates in {quote(self.name)}, such as {quote(unequal[0])}, do not show whether the day "
                "or the month comes first. Write them as year-month-day, or leave the column out."
            )
        return bool(self.day_first)


def are_dates(labels: Sequence[str]) -> bool:
    """Whether labels are dates, of which some may have turned into a spreadsheet's serial numbers."""
    sample = [text for text in labels[:: max(1, len(labels) // 200)] if text.lower() not in NUMBER_GAPS]
    n_dates = sum(_DATE.fullmatch(text) is not None for text in sample)
    return n_dates >= 0.2 * len(sample) > 0 and n_dates + _is_serial(parse_labels(sample)[0]).sum() >= 0.9 * len(sample)


def are_serial_dates(column: pd.Series) -> bool:
    """Whether numbers could be a spreadsheet's dates. Only another table's dates can show that they are."""
    numbers = to_numbers(column)[0]
    return bool(_is_serial(numbers).sum() >= 0.9 * np.isfinite(numbers).sum() > 0)


def _is_serial(numbers: np.ndarray) -> np.ndarray:
    is_year = (numbers >= 1900) & (numbers <= 2100)
    return (numbers >= _SERIALS[0]) & (numbers <= _SERIALS[1]) & ~is_year


def _days_and_months(dates: Sequence[str]) -> list[tuple[str, int, int]]:
    return [(text, int(found[1]), int(found[2])) for text in dates if (found := re.match(_DAY_AND_MONTH, text))]


def _orders(dates: Sequence[str]) -> set[bool]:
    return {first > 12 for _, first, second in _days_and_months(dates) if (first > 12) != (second > 12)}


def _shown_order(dates: Sequence[str]) -> bool | None:
    """Whether the day comes first, if the dates show it."""
    return orders.pop() if len(orders := _orders(dates)) == 1 else None


def _last_year(short: set[int], full: set[int]) -> int:
    """Two-digit years lie in the past, unless they are a short run that has begun, or full years show otherwise."""
    this_year = date.today().year
    if full and not short:
        return max(min(min(full) + 99, this_year + _YEARS_AHEAD), max(full))
    years = sorted(this_year + _YEARS_AHEAD - (this_year + _YEARS_AHEAD - year) % 100 for year in short)
    if years and years[-1] - years[0] < 50 and years[0] <= this_year + 1:
        centred = (years[0] + years[-1]) // 2 + 50  # leaves room on both sides for a later table
        return max([this_year, min(centred, this_year + _YEARS_AHEAD), *full])
    return max([this_year, *full])
