"""A column of numbers: recognising one that arrived as text, and reading it with its unit, bounds and flags."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from edrcore.arrays import Floats
from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.parsers.grammar import CURRENCY_SIGNS, DIGITS, Numbers
from edrcore.tables.schema.parsers.measures import clock_forms, nearest_unit, sizes_in, terms_of, unit_key, unit_words
from edrcore.tables.schema.values import (
    FEW_LEVELS,
    MANY_NUMBERS,
    MISSING_NUMBER,
    count_labels,
    factorize,
    is_quantity,
    to_numbers,
)
from edrcore.tables.schema.written import as_written

_BOOLEANS = {"true": "1", "false": "0"}
_DIGIT = re.compile(r"[\d¼-¾⅐-⅞]")
# A seat, a phone number, a version or an address.
_CODE = re.compile(r"\d+[A-Za-z]|[\d ()+-]{8,}|\d+(?:\.\d+){2,}|\d+ [A-Z][a-z]+ [A-Z].*|\d+[-._@][A-Za-z].*")
# As a column's only negative numbers, these can only stand for a missing value.
_NINES = [-999.25, *(round(end - 10**n, 2) for n in range(2, 10) for end in (1, 0.1, 0.01))]
_MOST_LABELS = 2_000  # the commonest of a column, from which its form is worked out
_BOUNDS = "has bounds among its numbers. Read {}."
_FLAGS = "has more than a number in some cells. Read {}. If that changes their meaning, correct them."
_MINUS = "has a minus after a number. Read {}. If it marks a bound, remove it."
_CLOCKS = "has times in two forms. Read {}. If the short ones are minutes, put 0: before them."
_BARE = "has several units, and numbers with none. Read {}. If those are in another unit, write it."
_COMMAS = "has commas that may be decimal marks. Read {}. If they are, set the decimal option to comma."


@dataclass(frozen=True)
class _Parsed:
    """Some labels, as one parser reads them."""

    texts: np.ndarray
    parts: Numbers
    values: Floats
    has_flag: np.ndarray
    is_converted: np.ndarray
    is_text: np.ndarray  # neither a number nor a mark for a missing one


@dataclass(frozen=True)
class NumberParser:
    name: str
    gap_codes: tuple[float, ...] = ()
    unit: str = ""  # a cell may have this unit, one that converts to it, or none
    decimal: str = "."  # for a table that does not show its own
    step: float = 0.0  # 1 among whole numbers, where "<1" is 0 and ">20" is 21
    has_floor: bool = False  # "15-" is 15 or less, and not an accountant's -15
    in_minutes: bool = False  # 47:12 is minutes and seconds, and not hours and minutes
    in_points: bool = False  # 45% is 45, as numbers without the sign show, and not 0.45
    scaled: bool = False  # the M of "1.2M" is a million
    reads_flags: bool = False  # "48.2 p" is 48.2, and not stray text
    words: tuple[str, ...] = ()  # training's commonest cells with no number, which may fill a later table

    @classmethod
    def fit(cls, columns: Sequence[pd.Series], gap_codes: tuple[float, ...] = ()) -> "NumberParser":
        """From the training column and then any others, since only one of them may show how numbers are written."""
        train, written = columns[0], as_written(columns[0])
        parser = cls(str(train.name), gap_codes, written.unit, written.decimal or ".", reads_flags=True)
        values = to_numbers(train) if is_quantity(train) else np.zeros(0)
        commonest = [_commonest(column) for column in columns if not is_quantity(column)]
        if texts := [text for own in commonest for text in own]:
            parser = replace(parser, scaled=_are_scaled(texts), in_minutes=clock_forms(texts)[1])
            parts = Numbers.of(pa.array(texts), parser.scaled)
            decimal = next(iter(parts.shown_decimals()), parser.decimal)
            parser = replace(parser, decimal=decimal, has_floor=_shows_floor(parts, decimal, values))
            if not is_quantity(train):
                parser = replace(parser, unit=_usual_unit(commonest[0], parts, parser.in_minutes))
                own = parser.parse(list(commonest[0]))
                values, words = own.values, own.texts[own.is_text & ~own.is_text.all()]
                parser = replace(parser, words=tuple(words[:5]))
        if _are_points(columns):
            parser = replace(parser, unit="%", in_points=True)
        seen = np.concatenate([values, *(to_numbers(column) for column in columns[1:] if is_quantity(column))])
        if len(codes := np.setdiff1d(seen[seen < 0], gap_codes)) and np.isin(codes, _NINES).all() and (seen > 0).any():
            parser = replace(parser, gap_codes=(*gap_codes, *codes.tolist()))
        return replace(parser, step=float((values[np.isfinite(values)] % 1 == 0).all()))

    def read(self, column: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The column as floats, and the cells of text that became missing values."""
        if is_quantity(column):
            numbers, misfits = to_numbers(column), column[:0]
            if self.in_points and as_written(column).unit == "%":
                numbers = np.round(100 * numbers, 10)
        else:
            codes, labels = factorize(column)
            parsed = self.parse(labels, as_written(column).decimal)
            numbers, misfits = np.append(parsed.values, np.nan)[codes], column[np.append(parsed.is_text, False)[codes]]
        if self.gap_codes:
            numbers = np.where(np.isin(numbers, self.gap_codes), np.nan, numbers)
        return pd.Series(numbers, column.index, name=column.name, copy=False), misfits

    def parse(self, labels: Sequence[str], file_decimal: str = "") -> _Parsed:
        parts = Numbers.of(pa.array([_BOOLEANS.get(text.lower(), text) for text in labels], pa.string()), self.scaled)
        mark = next(iter(parts.shown_decimals()), file_decimal or self.decimal)
        values = parts.values(mark) + self.step * (parts.bound == ">") - self.step * (parts.bound == "<")
        values[(parts.bound == "-") & self.has_floor] *= -1
        if self.in_points:
            values = np.where(parts.power == -2, np.round(100 * values, 10), values)

        # Whatever is written beside the column's own unit is a flag. Any other unit must convert.
        own, (codes, units) = unit_words(self.unit), pd.factorize(parts.unit)
        words = list(map(unit_words, units))
        is_own = np.array([each in (own, set()) for each in words], bool)[codes]
        has_more = np.array([each > own and not _DIGIT.search("".join(each - own)) for each in words], bool)[codes]
        has_flag = parts.has_remark | (has_more & ~parts.has_name)
        values[~(is_own | (has_more & ~parts.has_name)) | (has_flag & (not self.reads_flags))] = np.nan
        texts, converted = np.array(labels, object), np.full(len(labels), np.nan)
        unread = np.isnan(values) | has_flag
        converted[unread] = self._convert(texts[unread], mark)
        is_converted = ~np.isnan(converted)
        values[is_converted] = converted[is_converted]
        is_text = np.isnan(values)
        is_text[is_text] = [not MISSING_NUMBER.fullmatch(text) for text in texts[is_text]]
        return _Parsed(texts, parts, values, has_flag & ~is_converted, is_converted, is_text)

    def _convert(self, texts: np.ndarray, mark: str) -> Floats:
        """Amounts in other units, or sums of them, in the column's own unit. Any other text gives NaN."""
        unit, rows = unit_key(self.unit), []
        for at, text in enumerate(texts) if sizes_in(unit, [("1", unit)]) else ():
            terms, sign = terms_of(text, self.in_minutes), -1 if text.startswith("-") else 1
            rows += [(at, term[0], sign * size) for term, size in zip(terms, sizes_in(unit, terms), strict=False)]
        if not rows:
            return np.full(len(texts), np.nan)
        places, digits, sizes = zip(*rows, strict=True)
        totals = np.bincount(places, Numbers.of(pa.array(digits)).values(mark) * sizes, len(texts))
        return np.where(np.bincount(places, minlength=len(texts)) > 0, totals, np.nan)

    def explain(self, column: pd.Series) -> list[Note]:
        """What reading a table's column involved."""
        name, written = quote(self.name), as_written(column)
        if self.unit and written.unit not in self.unit:
            finding = f"{name} is in {quote(self.unit)} in training, but in {quote(written.unit)} in the test table"
            return [Note(f"{finding}. Its numbers are used as they stand, so convert them to one unit.", True)]
        if is_quantity(column):
            return []
        parsed = self.parse(labels := factorize(column)[1], written.decimal)
        parts, has_minus = parsed.parts, parsed.parts.bound == "-"

        def examples(rows: np.ndarray) -> str:
            found = np.flatnonzero(rows & ~np.isnan(parsed.values))[:3]
            return ", ".join(f"{quote(labels[at])} as {round(parsed.values[at], 4):.12g}" for at in found)

        doubts = {
            _BOUNDS: (parts.bound != "") & (self.has_floor | ~has_minus),
            _FLAGS: parsed.has_flag,
            _MINUS: has_minus & (has_minus.sum() == 1 and not self.has_floor),
            _CLOCKS: np.isin(parsed.texts, [] if self.in_minutes else clock_forms(labels)[0]),
            _BARE: (parts.unit == "") & (parsed.values != 0) & parsed.is_converted.any(),
        }
        if self.decimal == "." and not (parts.shown_decimals() or written.decimal):
            doubts[_COMMAS] = parts.with_point > parts.with_comma
        notes = [
            Note(f"{name} {text.format(found)}", True) for text, rows in doubts.items() if (found := examples(rows))
        ]
        is_rescaled, has_unit = parsed.is_converted | (parts.power != 0), (parts.unit != "") & ~parsed.has_flag
        if found := examples(is_rescaled) or examples(has_unit):
            notes.insert(0, Note(f"Read {name} as numbers{f' in {quote(self.unit)}' * bool(self.unit)}: {found}."))
        return notes


def _commonest(column: pd.Series) -> dict[str, int]:
    """The counts of a column's commonest labels, in falling order."""
    codes, labels = factorize(column)
    counts = count_labels(codes, len(labels))
    return {labels[at]: int(counts[at]) for at in np.argsort(-counts, kind="stable")[:_MOST_LABELS]}


def _usual_unit(counts: dict[str, int], parts: Numbers, in_minutes: bool) -> str:
    """The unit of most cells, where a sum such as "3h 15m" counts for its first one. It is none if most are bare."""
    totals: Counter[str] = Counter()
    spelled, bare, sums = {"": ""}, [], []
    for (text, count), unit, size in zip(counts.items(), parts.unit, np.abs(parts.values(".")), strict=False):
        if len(terms := terms_of(text, in_minutes)) > 1:
            sums.append(terms)
            unit = terms[0][1]
        elif not size > 0:  # a zero needs no unit
            continue
        totals[key := unit_key(unit)] += count
        spelled[key] = max(spelled.get(key, ""), unit, key=len)
        bare += [size] * (not unit)
    if bare and sums:
        return nearest_unit(sums[0], float(np.median(bare)))
    key = max(sorted(totals), key=totals.__getitem__, default="")
    # Beside bare numbers, several single marks are footnotes, however common one of them is.
    return "" if bare and len(key) == 1 < sum(len(each) == 1 for each in totals) else spelled[key]


def _are_scaled(texts: Sequence[str]) -> bool:
    """Whether letters after the digits are multipliers. Among other letters they are not, as with the seat 12B."""
    endings = {found[1] for text in texts if (found := re.search(r"\d([A-Za-z])\+?$", text))}
    is_money = any(text[0] in CURRENCY_SIGNS for text in texts)
    has_millions = "M" in endings and not any(re.fullmatch(r"[1-9][\d.]{0,3}", text) for text in texts)
    return endings <= set("kKmMbB") and (is_money or has_millions or bool(endings & set("kK")))


def _shows_floor(parts: Numbers, decimal: str, others: Floats) -> bool:
    """Whether a minus follows one number only, and no other lies below that one."""
    numbers, has_minus = parts.values(decimal), parts.bound == "-"
    marked = np.unique(-numbers[has_minus])
    return len(marked) == 1 and not (np.append(numbers[~has_minus], others) < marked[0]).any()


def _are_points(columns: Sequence[pd.Series]) -> bool:
    """Whether numbers with no per cent sign, beside those with one, are like 45 rather than 0.45."""
    if all(is_quantity(column) and as_written(column).unit != "%" for column in columns):
        return False
    parts = [Numbers.of(pa.array(list(_commonest(column[:_MOST_LABELS])), pa.string())) for column in columns]
    sizes = np.abs(np.concatenate([own.values(".") for own in parts]))
    had_sign = [(own.power == -2) | (as_written(cells).unit == "%") for own, cells in zip(parts, columns, strict=True)]
    marked, bare = (sizes[(np.concatenate(had_sign) == side) & (sizes > 0)] for side in (True, False))
    return len(marked) > 0 < len(bare) and bool(np.median(bare) > 10 * np.median(marked))


def _survey(column: pd.Series) -> tuple[_Parsed, np.ndarray] | None:
    """A column of text read as numbers, and each label's count, unless it is words, or codes like 007 and S12."""
    counts = {text: count for text, count in _commonest(column).items() if not MISSING_NUMBER.fullmatch(text)}
    if sum(bool(_DIGIT.search(text)) for text in counts) < 2 or any(re.fullmatch(r"0\d\d+", text) for text in counts):
        return None
    # "pH 7.4" is a measurement. "Store 12" and the diagnosis "E11.9" are not.
    n_measured = sum(bool(re.search(r"(?:^|[^A-Z\d])\d+[.,]\d", text)) for text in counts)
    if n_measured <= max(MANY_NUMBERS, len(counts) / 2) and Numbers.of(pa.array(list(counts))).is_label.mean() > 0.2:
        return None
    return NumberParser.fit([column]).parse(list(counts)), np.array(list(counts.values()))


def are_numbers(column: pd.Series) -> bool:
    """Whether a column of text is numbers, but for some slips. A few whole numbers alone may well be codes."""
    if (survey := _survey(column)) is None:
        return False
    parsed, counts = survey
    values, is_read = parsed.values[~parsed.is_text], ~parsed.is_text
    if len(values) > MANY_NUMBERS:
        return bool(len(values) >= 4 * parsed.is_text.sum())
    are_shifts = all(re.match(r"[012]\d:|.*:.*[AaPp]\.?[Mm]", text) for text in parsed.texts[is_read])  # 06:00, 14:00
    if are_shifts or len(set(values)) < 2 + any((parsed.parts.unit + parsed.parts.bound)[is_read]):
        return False  # "2WD" and "4WD" are two answers, and so are "<50" and ">50"
    if as_written(column).decimal != "," and all(re.fullmatch(r"\d(,\d)*", text) for text in parsed.texts):
        return False  # the boxes ticked in a survey
    n_slips = counts[parsed.is_text | parsed.has_flag].sum()
    return n_slips <= counts.sum() / 20 and not all(re.fullmatch(r"-?\d+", text) for text in parsed.texts)


def doubt_numbers(column: pd.Series, fate: str) -> list[Note]:
    """A warning if a column of text that is not read as numbers looks like them. `fate` says what became of it."""
    if (survey := _survey(column)) is None:
        return []
    parsed, counts = survey
    numeric = {text: count for text, count in zip(parsed.texts, counts, strict=True) if _DIGIT.search(text)}
    forms: Counter[str] = Counter()
    for text, count in numeric.items():
        forms[re.sub(DIGITS, "9", text).lower().removeprefix("-")] += count
    are_alike = sum(count for _, count in forms.most_common(8)) >= 0.8 * forms.total() > 0.3 * counts.sum()
    are_bands = re.search("9 ?(-|–|to) ?9", forms.most_common(1)[0][0])  # which are categories, if there are few
    are_many = len(numeric) > (FEW_LEVELS if are_bands else MANY_NUMBERS)
    are_amounts = are_alike and are_many and not all(map(_CODE.fullmatch, numeric))
    odd = parsed.texts[parsed.is_text | parsed.has_flag]
    if not len(odd) or not (are_amounts or forms["9"] > counts.sum() / 2):
        return []
    finding = f"{quote(column.name)} looks like numbers, but is {fate} because of {listing(odd, 3)}"
    other = ", or set its type to number to read it as far as it can be" * bool(parsed.is_text.mean() < 0.5)
    return [Note(f"{finding}. Write each cell as one number in one unit{other}.", warning=True)]
