"""A column of dates: recognising one, and reading it without guessing which number is the month."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.names import quote
from edrcore.tables.note import Note
from edrcore.tables.schema.values import MISSING_NUMBER, factorize, is_quantity, label

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"(?:[T ,]+\d{1,2}:\d\d.*)?"
_DAY_AND_MONTH = r"(\d{1,2})[-/.](\d{1,2})[-/.]"
_BEFORE_YEAR = rf"(?:{_DAY_AND_MONTH}|\d{{1,2}}[-./ ]*{_MONTH}[-,/ ]*|{_MONTH}[- ]\d{{1,2}},?[- ])"
_YEAR_FIRST = rf"\d{{4}}[-/. ](?:\d{{1,2}}|{_MONTH})[-/. ]\d{{1,2}}"
_DATE = re.compile(rf"(?:{_YEAR_FIRST}|{_BEFORE_YEAR}(?:\d{{4}}|\d\d)){_TIME}", re.IGNORECASE)
_SHORT_YEAR = re.compile(rf"(?P<start>{_BEFORE_YEAR})(?P<year>\d\d)(?P<time>{_TIME})", re.IGNORECASE)
_YEAR = r"((?:19|20)\d\d)"
_REWRITES = [  # each turns another way to write a date into one that `_DATE` knows
    (re.compile(pattern, re.IGNORECASE), new)
    for pattern, new in (
        (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(?:st|nd|rd|th)(?: of)?\b| at(?= )", ""),
        (r"(?<=[\dM]) [A-Z]{1,3}(?:T|TC)(?<!OCT)(?<!SEPT)(?=$| \d{4}$)", ""),  # a time zone's name
        (rf"^({_MONTH}) +(\d\d?) (\d+:.+) {_YEAR}$", r"\1 \2 \4 \3"),  # C's asctime
        (r"^(\d\d?:\S+?(?: ?[AP]M)?),? (.+)", r"\2 \1"),  # the time first
        (rf"^{_YEAR}:?(\d\d):?(\d\d)(?=[T _]\d)", r"\1-\2-\3"),
        (r"^(\d+\W?[a-z]+\W?\d+|\d+[-/.]\d+[-/.]\d+)[-:_ T](\d\d?)([-:.h]?)(\d\d)(?:\3(\d\d))?", r"\1 \2:\4:\5"),
        (r":(?!\d)", ""),
        (rf"^{_YEAR}_(\d\d)_(\d\d)", r"\1-\2-\3"),
        (rf"^(\d\d) (\d\d) {_YEAR}", r"\1/\2/\3"),
        (rf"^{_YEAR}(?:[年년] ?|\. )(\d\d?)(?:[月월] ?|\. )(\d\d?)[日일.]?", r"\1-\2-\3"),
        (rf"^{_YEAR}(?:[-/]|[- ]?M)(0[1-9]|1[0-2])$", r"\1-\2-01"),
        (rf"^(0?[1-9]|1[0-2])[-/]{_YEAR}$", r"\2-\1-01"),
        (rf"^({_MONTH})(?:[-, ]*(?=\d{{4}})|-)((?:19|20)?\d\d)$", r"1 \1 \2"),
        (rf"^{_YEAR}[- ]({_MONTH})$", r"1 \2 \1"),
        (rf"^Q([1-4])[-/ ]?{_YEAR}$", r"\2Q\1"),
    )
]
_QUARTER = re.compile(rf"{_YEAR}[-/ ]?Q([1-4])")
_WEEK = re.compile(rf"{_YEAR}[- ]?W([0-5]\d)")
_SERIAL = re.compile(r"[0-9]{3,5}([.,][0-9]+)?")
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
        texts = [[] if is_quantity(column) else list(map(_usual_form, factorize(column)[1])) for column in columns]
        day_first = next((order for order in map(_shown_order, texts) if order is not None), None)
        short = {int(found["year"]) for own in texts for text in own if (found := _SHORT_YEAR.fullmatch(text))}
        full = {int(found[0]) for text in texts[0] if _DATE.fullmatch(text) and (found := re.search(r"\d{4}", text))}
        return cls(str(columns[0].name), day_first, _last_year(short, full), gap_codes)

    def read(self, column: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The column as times in UTC, and the cells that became missing values."""
        if column.dtype.kind == "M":
            times = pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
            return pd.Series(times.to_numpy(), column.index, name=column.name), column[:0]
        codes, labels = factorize(column)
        dates = self._parse(labels)
        is_code = np.isin(labels, list(map(label, self.gap_codes)))
        is_missing = is_code | np.array([MISSING_NUMBER.fullmatch(text) is not None for text in labels], bool)
        dates[is_missing] = np.datetime64("NaT", "us")
        found = np.append(dates, np.datetime64("NaT", "us"))[codes]
        is_misfit = np.append(np.isnat(dates) & ~is_missing, False)[codes]
        return pd.Series(found, column.index, name=column.name), column[is_misfit]

    def explain(self, column: pd.Series) -> list[Note]:
        """What reading a table's column involved."""
        if column.dtype.kind == "M":
            return []
        labels = factorize(column)[1]
        notes = []
        if any(_SHORT_YEAR.fullmatch(_usual_form(text)) for text in labels[:200]):
            guess = f"so the century was guessed: they are read as years from {self.last_year - 99} to {self.last_year}"
            notes.append(Note(f"{quote(self.name)} has two-digit years, {guess}. Write four digits to be sure.", True))
        if len(serials := np.flatnonzero(np.isfinite(_serials(labels)))):
            text = labels[serials[0]]
            example = f"{text} is {self._parse([text])[0].astype('datetime64[D]')}"
            notes.append(Note(f"Read the numbers in {quote(self.name)} as a spreadsheet's serial dates: {example}."))
        return notes

    def _parse(self, labels: Sequence[str]) -> np.ndarray:
        text = pd.Series([self._with_century(_usual_form(each)) for each in labels], dtype="str")
        dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
        others = text[dates.isna() & text.str.fullmatch(_DATE.pattern, case=False)]
        if len(others):
            day_first = self._day_comes_first(others.tolist())
            dates[others.index] = pd.to_datetime(others, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        found = dates.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)
        is_serial = np.isfinite(days := _serials(labels))
        found[is_serial] = _SERIAL_ZERO + np.round(days[is_serial] * 86_400).astype("timedelta64[s]")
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


def are_dates(column: pd.Series) -> bool:
    """Whether a column holds dates, of which some may have turned into a spreadsheet's serial numbers."""
    if is_quantity(column):
        return column.dtype.kind == "M"
    labels = factorize(column)[1]
    sample = [text for text in labels[:: max(1, len(labels) // 200)] if not MISSING_NUMBER.fullmatch(text)]
    n_dates = sum(_DATE.fullmatch(_usual_form(text)) is not None for text in sample if re.search(r"\d\d", text))
    return n_dates >= 0.2 * len(sample) > 0 and n_dates + np.isfinite(_serials(sample)).sum() >= 0.9 * len(sample)


def are_serial_dates(column: pd.Series) -> bool:
    """Whether numbers could be a spreadsheet's dates. Only another table's dates can show that they are."""
    return bool(np.isfinite(_serials(factorize(column)[1])).mean() >= 0.9)


def _serials(labels: Sequence[str]) -> np.ndarray:
    """Each label as a spreadsheet's number for a day, or NaN."""
    numbers = np.array([float(text.replace(",", ".")) if _SERIAL.fullmatch(text) else np.nan for text in labels])
    is_year = (numbers >= 1900) & (numbers <= 2100)
    return np.where((_SERIALS[0] <= numbers) & (numbers <= _SERIALS[1]) & ~is_year, numbers, np.nan)


def _usual_form(text: str) -> str:
    if re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+)?", text) or len(text) > 50:
        return text
    for pattern, new in _REWRITES:
        text = pattern.sub(new, text)
    if week := _WEEK.fullmatch(text):
        return str(date.fromisocalendar(int(week[1]), 1, 1) + timedelta(weeks=int(week[2]) - 1))
    return f"{found[1]}-{3 * int(found[2]) - 2:02}-01" if (found := _QUARTER.fullmatch(text)) else text


def _days_and_months(dates: Sequence[str]) -> list[tuple[str, int, int]]:
    return [(text, int(found[1]), int(found[2])) for text in dates if (found := re.match(_DAY_AND_MONTH, text))]


def _orders(dates: Sequence[str]) -> set[bool]:
    return {first > 12 for _, first, second in _days_and_months(dates) if (first > 12) != (second > 12)}


def _shown_order(dates: Sequence[str]) -> bool | None:
    """Whether the day comes first, if the dates show it. Where one number never changes, they are monthly."""
    pairs = {(first, second) for _, first, second in _days_and_months(dates)}
    n_firsts, n_seconds = (len({pair[at] for pair in pairs}) for at in (0, 1))
    if not (orders := _orders(dates)) and len(pairs) == 12 == n_firsts * n_seconds and len(set(dates)) > 12:
        return n_firsts == 1
    return orders.pop() if len(orders) == 1 else None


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
