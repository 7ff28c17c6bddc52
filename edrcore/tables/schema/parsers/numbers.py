"""A column of numbers: recognising one that arrived as text, and reading it with its unit, bounds and gap codes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints
from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.parsers.amounts import CLOCK, Amount, parse_amount, shown_decimal
from edrcore.tables.schema.values import MANY_NUMBERS, count_labels, factorize, is_quantity, parse_labels, to_numbers
from edrcore.tables.schema.written import as_written

_PADDED = re.compile(r"0\d+")
_MULTIPLIERS = {"k", "m", "b", "bn", "mn", "million", "billion", "thousand", "lakh", "cr", "crore"}


@dataclass(frozen=True)
class NumberParser:
    name: str
    gap_codes: tuple[float, ...] = ()
    unit: str = ""  # a cell may have this unit or none
    decimal: str = "."  # for cells such as "1,500 kg" that do not show their own
    step: float = 0.0  # 1 among whole numbers, where "<1" is 0 and ">20" is 21

    @classmethod
    def fit(cls, column: pd.Series, gap_codes: tuple[float, ...] = ()) -> "NumberParser":
        written = as_written(column)
        if is_quantity(column):
            parser = cls("", step=_step(to_numbers(column)[0]))
        else:
            parser = cls.of_labels(*factorize(column), written.decimal or ".")
        return replace(parser, name=str(column.name), gap_codes=gap_codes, unit=parser.unit or written.unit)

    @classmethod
    def of_labels(cls, codes: Ints, labels: Sequence[str], usual_decimal: str = ".") -> "NumberParser":
        numbers, is_text = parse_labels(labels)
        counts = count_labels(codes, len(labels))
        amounts = _amounts(labels, is_text)
        units: Counter[str] = Counter()
        for at, amount in amounts.items():
            units[amount.unit_key] += int(counts[at])
        n_bare = units.pop("", 0) + counts[np.isfinite(numbers) & (numbers != 0)].sum()
        key = max(sorted(units), key=units.__getitem__, default="")
        # Beside bare numbers, the k of "1.2k" is no unit that could be dropped.
        if units[key] <= n_bare or (n_bare and key in _MULTIPLIERS):
            key = ""
        own = {at: amount for at, amount in amounts.items() if amount.unit_key == key}
        unit = own[max(own, key=counts.__getitem__)].unit if key else ""
        decimal = shown_decimal(own.values()) or usual_decimal
        values = np.append(numbers[np.isfinite(numbers)], [amount.value(decimal, 0) for amount in own.values()])
        return cls("", (), unit, decimal, _step(values))

    def with_unit_of(self, later: pd.Series) -> "NumberParser":
        """Where training gave bare numbers, another table may name their unit, unless that would change their scale."""
        if self.unit or is_quantity(later) or not are_numbers(*factorize(later)):
            return self
        own = NumberParser.fit(later)
        if own.unit.lower() in {"", "%", CLOCK, *_MULTIPLIERS}:
            return self
        return replace(self, unit=own.unit, decimal=own.decimal)

    def read(self, column: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The column as floats, and the cells of text that had to become gaps."""
        if is_quantity(column):
            numbers, misfits = to_numbers(column)
        else:
            codes, labels = factorize(column)
            values, is_text = self.parse(labels)
            numbers, misfits = np.append(values, np.nan)[codes], column[np.append(is_text, False)[codes]]
        if self.gap_codes:
            numbers = np.where(np.isin(numbers, self.gap_codes), np.nan, numbers)
        return pd.Series(numbers, column.index, name=column.name, copy=False), misfits

    def parse(self, labels: Sequence[str]) -> tuple[Floats, np.ndarray]:
        """Labels as numbers, and which of them are neither a number nor a mark for a gap."""
        numbers, is_text = (array.copy() for array in parse_labels(labels))
        units = ("", Amount({}, self.unit, "").unit_key)
        own = {at: amount for at, amount in _amounts(labels, is_text).items() if amount.unit_key in units}
        decimal = shown_decimal(own.values()) or self.decimal
        for at, amount in own.items():
            numbers[at], is_text[at] = amount.value(decimal, self.step), False
        return numbers, is_text

    def explain(self, column: pd.Series) -> list[Note]:
        """What reading a table's column involved."""
        if is_quantity(column):
            return []
        labels = factorize(column)[1]
        numbers, is_misfit = self.parse(labels)
        amounts = _amounts(labels, parse_labels(labels)[1] & ~is_misfit)
        notes = []
        if any(amount.unit for amount in amounts.values()) and self.unit != as_written(column).unit:
            how = {CLOCK: "as hours: 1:30 is 1.5", "%": "as fractions: 50% is 0.5"}.get(self.unit)
            notes.append(Note(f"Read {quote(self.name)} {how or f'as numbers, without {quote(self.unit)}'}."))
        if bounds := sorted((at for at, amount in amounts.items() if amount.bound), key=numbers.__getitem__):
            readings = ", ".join(f"{quote(labels[at])} as {numbers[at]:g}" for at in bounds[:3])
            notes.append(Note(f"{quote(self.name)} has bounds among its numbers. Read {readings}.", warning=True))
        unsure = [at for at, amount in amounts.items() if len(set(amount.readings.values())) > 1]
        if (
            unsure
            and not (shown_decimal(amounts.values()) or as_written(column).decimal == ",")
            and "," in labels[unsure[0]]
        ):
            reading = f"Read {listing([labels[unsure[0]]])} in {quote(self.name)} as {numbers[unsure[0]]:g}."
            notes.append(Note(f"{reading} If its comma is a decimal mark, remove the unit from the cells.", True))
        return notes


def _step(values: Floats) -> float:
    finite = values[np.isfinite(values)]
    return float((finite == np.round(finite)).all())


def _amounts(labels: Sequence[str], is_text: np.ndarray) -> dict[int, Amount]:
    return {at: amount for at in np.flatnonzero(is_text).tolist() if (amount := parse_amount(labels[at]))}


def are_numbers(codes: Ints, labels: Sequence[str]) -> bool:
    """Whether a factorized column of text is numbers, but for some slips. Few whole numbers alone may well be codes."""
    n_numeric = sum(text.lstrip("-+.")[:1].isdigit() or parse_amount(text) is not None for text in labels[:100])
    if n_numeric < 2 or any(map(_PADDED.fullmatch, labels)):
        return False
    parser = NumberParser.of_labels(codes, labels)
    numbers, is_text = parser.parse(labels)
    is_number = ~np.isnan(numbers)
    is_dressed = is_number & parse_labels(labels)[1]
    if not parser.unit and is_dressed.sum() > is_number.sum() / 2:  # ranges such as "<5", or lists such as "1,2"
        return False
    if is_number.sum() > MANY_NUMBERS:
        return bool(is_number.sum() >= 4 * is_text.sum())
    are_shifts = parser.unit == CLOCK and all(
        re.match(r"[012]\d:", labels[at]) for at in np.flatnonzero(is_dressed).tolist()
    )
    if is_dressed.any() and (len(set(numbers[is_number])) < 3 or are_shifts):  # "2WD" and "4WD", or 06:00 and 14:00
        return False
    if is_number.all():
        return bool(is_dressed.any()) or any("." in text for text in labels)
    counts = count_labels(codes, len(labels))
    is_slip = is_text if is_dressed.any() else ~is_number
    return bool(is_number.sum() > 1 and counts[is_slip].sum() <= counts.sum() / 20)
