"""From columns of text to numbers, booleans and text with missing values.

Only a column that a spreadsheet would take for numbers, in every cell, is converted. Any other stays as written, for
the schema to read by what training showed. A column's own cells settle its decimal mark if they can (1,5 or 1.234,5
can; 1,234 cannot), and otherwise the file's other columns do.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from edrcore.errors import InputError
from edrcore.tables.limits import MAX_CLASSES
from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.columns import is_named_as_id
from edrcore.tables.schema.parsers.grammar import Numbers
from edrcore.tables.schema.values import MISSING_NUMBER, MISSING_TEXT, label
from edrcore.tables.schema.written import WrittenColumn

Cells: TypeAlias = pa.ChunkedArray

SMALL_TABLE = 200_000  # cells; in a larger table, only the likely ids and classes keep their written forms
_SAMPLE = 200  # cells, which tell a column of words at little cost
_REGIONS = ("EU", "EMEA", "APAC", "LATAM", "ASIA", "AF", "OC", "ZA")  # beside these, NA is North America or Namibia
_EMPTY, _NULL = pa.scalar(""), pa.scalar(None, pa.string())
_PLAIN = r"^(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,3})?)?$"  # as programs write numbers
_WITH_POINT = re.compile(r"(^-?0|\d{4})\.|\.(\d\d?|\d{4,})($|[eE])")  # unlike 1.234, whose point may mark thousands
_AS_PYTHON_WRITES = r"^(|True|False|-?(0|[1-9]\d*)(\.\d*[1-9])?)$"
_PADDED_BY_READING = re.compile(r"\d[.,]\d{3}0$")  # see `workbook._cell_text`


@dataclass(frozen=True)
class _Numbers:
    """A column that is mostly numbers."""

    values: dict[str, np.ndarray]  # under each decimal mark; empty if the column stays as written
    unit: str
    shown: dict[str, str]  # each decimal mark that some cell can only be read with, and such a cell
    doubtful: str | None  # a cell that reads differently with each mark


def typed_table(
    columns: dict[str, Cells], decimal: str | None, usual_decimal: str | None, is_sheet: bool
) -> tuple[pd.DataFrame, dict[str, WrittenColumn], list[Note]]:
    """`decimal` is the user's word. `usual_decimal` applies if no cell settles it, and None makes that an error."""
    notes: list[Note] = []
    numeric = {name: found for name, cells in columns.items() if (found := _as_numbers(name, cells, notes))}
    shown = {mark: cell for column in numeric.values() for mark, cell in column.shown.items()}
    if decimal and shown and decimal not in shown:
        raise InputError(
            f"The decimal option is {quote(decimal)}, but the file has numbers such as {listing(shown.values())}. "
            "Change the option, or leave it unset."
        )
    file_mark = decimal or (next(iter(shown)) if len(shown) == 1 else "")
    is_small = sum(map(len, columns.values())) <= SMALL_TABLE
    table, written, with_commas = dict[str, pd.Series | np.ndarray](), {}, []
    for name, cells in columns.items():
        found = numeric.pop(name, None)
        mark = file_mark if found is None else decimal or _decimal_mark(name, found, file_mark, usual_decimal, notes)
        if found is None or not found.values:
            table[name], written[name] = _text_or_booleans(cells, mark)
            continue
        values = found.values[mark]
        is_whole = bool(((values == np.floor(values)) & (np.abs(values) < 2**63)).all())
        if is_whole and not any_match(cells, rf"[{mark}]|\d[eE]"):
            is_long = np.abs(values).max() > 2**53 and _all(cells, r"^-?\d+$")  # a float has lost digits
            values = np.array(cells.cast(pa.int64())) if is_long else values.astype(int)
        record = WrittenColumn(marks=_marks(cells, np.isnan(values)), unit=found.unit, decimal=mark)
        if is_small or is_whole or is_named_as_id(name) or len(pd.unique(values[:1_000])) <= MAX_CLASSES:
            record = _with_forms(record, cells, values, is_sheet)
        table[name], written[name] = values, record
        if record.merged and _are_sections(cells):
            table[name], written[name] = _text_or_booleans(cells, mark)
            notes.append(_kept_as_codes(name))
        elif found.unit:
            how = "as fractions: 50% is 0.5" if found.unit == "%" else f"as numbers, without {quote(found.unit)}"
            notes.append(Note(f"Read {quote(name)} {how}."))
        with_commas += [name] * (mark == "," and bool(found.shown or found.doubtful))
    if with_commas:
        notes.append(Note(f"Read the comma as the decimal mark in {listing(with_commas)}."))
    # Among words, only a spreadsheet's errors are worth a note.
    used = [(name, text) for name, own in written.items() if own.marks is not None for text in own.marks.unique()]
    if marks := {text for name, text in used if isinstance(table[name], np.ndarray) or text.startswith("#")}:
        notes.append(Note(f"Read {listing(sorted(marks))} as missing values."))
    written = {name: replace(record, na_is_missing="NA" in marks) for name, record in written.items()}
    return pd.DataFrame(table, copy=False), written, notes


def any_match(cells: Cells, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _all(cells: Cells, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())


def _as_numbers(name: str, cells: Cells, notes: list[Note]) -> _Numbers | None:
    if _all(cells, _PLAIN):
        proof = next(filter(_WITH_POINT.search, cells[:_SAMPLE].to_pylist()), None)
        if proof or not any_match(cells, r"\."):
            values = np.array(pc.if_else(pc.equal(cells, _EMPTY), _NULL, cells).cast(pa.float64()))
            return _Numbers(dict.fromkeys(".,", values), "", {".": proof} if proof else {}, None)
    is_filled = pc.invert(pc.match_substring_regex(cells, f"^(?:{MISSING_NUMBER.pattern})$"))
    filled = cells.filter(is_filled).combine_chunks()
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if not (any_match(sample, r"(?i)\pN|inf") and Numbers.of(sample).is_sheet_number.any()):
        return None
    parts = Numbers.of(filled)
    if (is_number := parts.is_sheet_number).mean() <= 0.5:
        return None
    if _are_codes(name, filled):
        notes.append(_kept_as_codes(name))
        return None
    shown = {mark: filled[at].as_py() for mark, at in parts.shown_decimals(is_number).items()}
    doubtful = next((filled[at].as_py() for at in np.flatnonzero(parts.reads_both_ways & is_number)[:1]), None)
    # Only the schema can tell whether "15-" is a floor, and whether 45 beside 50% is 45%.
    units, numbers = set(pd.unique(parts.unit)) - {""}, parts.values(".")
    is_unclear = len(set(numbers[parts.bound == "-"])) == 1 or ("%" in units and numbers[parts.unit == ""].any())
    by_mark = {}
    for mark in ".," if is_number.all() and len(units) <= 1 and not is_unclear else "":
        by_mark[mark] = np.full(len(cells), np.nan)
        by_mark[mark][is_filled.to_numpy()] = parts.values(mark)
    return _Numbers(by_mark, next(iter(units), ""), shown, doubtful)


def _are_codes(name: str, cells: Cells) -> bool:
    """Digits that a number would not give back: leading zeros, or more than a float holds. 01 to 12 are months."""
    if not any_match(cells, r"^(0\d|\d{16})") or any_match(cells, r"^[-+]|\d[.,]\d"):
        return False
    return is_named_as_id(name) or any_match(cells, r"^0\d\d") or pc.count_distinct(cells).as_py() == len(cells)


def _are_sections(cells: Cells) -> bool:
    """Numbering such as 1.1 to 1.10, in which every row has its own."""
    return _all(cells, r"^\d+\.[1-9]\d*$") and pc.count_distinct(cells).as_py() == len(cells) >= 10


def _kept_as_codes(name: str) -> Note:
    return Note(f"Kept {quote(name)} as written, since its numbers look like codes.")


def _decimal_mark(name: str, column: _Numbers, file_mark: str, usual: str | None, notes: list[Note]) -> str:
    if len(column.shown) > 1 and column.doubtful and column.values:
        raise InputError(
            f"The column {quote(name)} has both {quote(column.shown['.'])} and {quote(column.shown[','])}. "
            "Write its numbers in one way, or set the decimal option to point or comma."
        )
    if column.shown or file_mark or not column.doubtful:
        return next(iter(column.shown), file_mark or ".")
    doubt = f"{quote(column.doubtful)} in the column {quote(name)}"
    if usual is None:
        raise InputError(
            f"{doubt} could have a decimal mark or a thousands mark. Set the decimal option to point or comma."
        )
    if "," in column.doubtful:
        notes.append(Note(f"Read {doubt} as thousands. If it has decimals, set the decimal option to comma.", True))
    return usual


def _text_or_booleans(cells: Cells, decimal: str) -> tuple[pd.Series, WrittenColumn]:
    marks = MISSING_TEXT - ({"NA"} if pc.any(pc.is_in(cells, pa.array(_REGIONS))).as_py() else set())
    is_missing = pc.is_in(cells, pa.array(marks))
    used, filled = pc.unique(cells.filter(is_missing)).to_pylist(), pc.if_else(is_missing, None, cells)
    if filled.null_count == len(cells):
        column = pd.Series(np.nan, range(len(cells)))
    elif _all(filled, "(?i)^(true|false)$"):
        column = filled.cast(pa.bool_()).to_pandas().astype("boolean" if used else bool)
    else:
        column = pd.Series(filled, dtype="str")
    only_mark = used[0] if len(used) == 1 else ""
    record = WrittenColumn(only_mark=only_mark, marks=_marks(cells, column.isna().to_numpy()), decimal=decimal)
    return column, _with_forms(record, cells, column, False) if column.dtype.kind == "b" else record


def _marks(cells: Cells, is_missing: np.ndarray) -> pd.Series | None:
    if not (marked := is_missing & pc.not_equal(cells, _EMPTY).to_numpy()).any():
        return None
    return pd.Series(cells.filter(marked), dtype="str").astype("category").set_axis(marked.nonzero()[0].astype("int32"))


def _with_forms(record: WrittenColumn, cells: Cells, values: pd.Series | np.ndarray, is_sheet: bool) -> WrittenColumn:
    """With the usual form of each value that Python would write otherwise, in case it is an id or a class."""
    if _all(cells, _AS_PYTHON_WRITES):
        return record
    usual: dict[str, str] = {}
    for (value, text), _ in Counter(zip(values.tolist(), cells.to_pylist(), strict=True)).most_common():
        if pd.isna(value) or (is_sheet and _PADDED_BY_READING.search(text)):
            continue
        if (first := usual.setdefault(label(value), text)) != text and not record.merged and value % 1:
            record = replace(record, merged=(first, text))
    return replace(record, forms={key: text for key, text in usual.items() if key != text})
