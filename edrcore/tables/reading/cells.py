"""From columns of text to numbers, booleans and text with gaps.

A column's own cells settle its decimal mark if they can (1,5 or 1.234,5 can; 1,234 cannot), and otherwise the file's
other columns do.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from edrcore.errors import InputError
from edrcore.tables.limits import MAX_CLASSES
from edrcore.tables.names import counted, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.forms import SMALL_TABLE, written_forms
from edrcore.tables.schema.columns import is_named_as_id
from edrcore.tables.schema.parsers.amounts import CURRENCY_SIGNS, SPACERS
from edrcore.tables.schema.values import NUMBER_GAPS, TEXT_GAPS
from edrcore.tables.schema.written import WrittenColumn

Cells: TypeAlias = pa.ChunkedArray

DECIMALS = {"point": ".", "comma": ","}
_UNIT = rf"[%{CURRENCY_SIGNS}]"
_BOUND = r"^([<>]=?|[≤≥]) ?-?[\d.,]+$|^[\d.,]+\+$"  # the schema reads these
_REGIONS = ("EU", "EMEA", "APAC", "LATAM", "ASIA", "AF", "OC", "ZA")  # beside these, NA is North America or Namibia


def _number_pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{thousands}{SPACERS}]\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}}"  # the second is Indian
    return rf"(?i)^[-+]?(((\d+|{grouped})([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?|inf|infinity)$"


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = r"^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?$"
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


@dataclass(frozen=True)
class _Numbers:
    """A column that is mostly numbers."""

    name: str
    cells: Cells  # without units, and null at gaps
    unit: str
    shown: dict[str, str]  # each decimal mark that some cell can only be read with, and such a cell
    doubtful: str | None  # a cell that reads differently with each mark
    is_plain: bool = False  # every cell is a number as programs write them, so that no more need be checked


def typed_table(
    columns: dict[str, Cells], decimal: str | None, usual_decimal: str | None, notes: list[Note], *, is_sheet: bool
) -> tuple[pd.DataFrame, dict[str, WrittenColumn]]:
    """`decimal` is the user's word. `usual_decimal` applies if no cell settles it, and None makes that an error."""
    numeric = {name: found for name, cells in columns.items() if (found := _as_numbers(name, cells, notes))}
    shown = {mark: cell for column in numeric.values() for mark, cell in column.shown.items()}
    if decimal and shown and decimal not in shown:
        raise InputError(
            f"The decimal option is {quote(decimal)}, but the file has numbers such as {listing(shown.values())}. "
            "Change the option, or leave it unset."
        )
    in_file = {mark for column in numeric.values() if len(column.shown) == 1 for mark in column.shown}
    table: dict[str, pd.Series] = {}
    written: dict[str, WrittenColumn] = {}
    is_small = sum(map(len, columns.values())) <= SMALL_TABLE
    forms_of = partial(written_forms, is_small=is_small, is_sheet=is_sheet)
    file_mark = decimal or (next(iter(in_file)) if len(in_file) == 1 else "")
    with_commas, with_gaps = [], []
    for name in list(columns):
        cells = columns.pop(name)  # frees each column's text as it goes
        if name not in numeric:
            table[name], gap_marks = _text_or_booleans(cells)
            forms = forms_of(name, cells, table[name])[0] if table[name].dtype.kind == "b" else {}
            written[name] = WrittenColumn(forms, gap_marks=gap_marks, decimal=file_mark)
            written[name] = replace(written[name], marked_gaps=_marked_gaps(cells, table[name]))
            continue
        column = numeric.pop(name)
        mark = decimal or _decimal_mark(column, in_file, usual_decimal, notes)
        table[name] = _convert(column, cells, mark, notes)
        written[name] = WrittenColumn(*forms_of(name, cells, table[name]), unit=column.unit, decimal=mark)
        written[name] = replace(written[name], marked_gaps=_marked_gaps(cells, table[name]))
        if written[name].merged and (is_named_as_id(name) or _are_sections(cells)):
            table[name], written[name] = _text_or_booleans(cells)[0], WrittenColumn()
            notes.append(_kept_as_codes(name))
        if mark == "," and (column.shown or column.doubtful):
            with_commas.append(name)
        if column.cells.null_count:
            with_gaps += pc.unique(cells.filter(pc.is_null(column.cells))).to_pylist()
    if "NA" in with_gaps:
        written = {name: replace(column, na_is_gap=True) for name, column in written.items()}
    if with_commas:
        notes.append(Note(f"Read the comma as the decimal mark in {listing(with_commas)}."))
    if marks := sorted(set(with_gaps) - {""}):
        notes.append(Note(f"Read {listing(marks)} as gaps in columns of numbers."))
    return pd.DataFrame(table, copy=False), written


def _marked_gaps(cells: Cells, column: pd.Series) -> pd.Series | None:
    """On a sheet of labels, NA may be a class, and an empty cell is none. Only few values could be classes."""
    if not column.hasnans or column[:1_000].nunique() > MAX_CLASSES:
        return None
    marked = column.isna().to_numpy() & pc.not_equal(cells, "").to_numpy()
    return pd.Series(cells.filter(marked), dtype="str").astype("category").set_axis(marked.nonzero()[0].astype("int32"))


def _matches(cells: Cells, pattern: str) -> Cells:
    return pc.match_substring_regex(cells, pattern)


def _first(cells: Cells, where: Cells) -> str | None:
    at = pc.index(where, True).as_py()
    return cells[at].as_py() if at >= 0 else None


def _count(where: Cells) -> int:
    return pc.sum(where, min_count=0).as_py()


def _without(cells: Cells, gaps: Cells) -> Cells:
    return pc.if_else(gaps, None, cells) if _count(gaps) else cells


def _as_numbers(name: str, cells: Cells, notes: list[Note]) -> _Numbers | None:
    cells = _without(cells, pc.is_in(pc.ascii_lower(cells), pa.array(NUMBER_GAPS)))
    n_values = len(cells) - cells.null_count
    if _count(_matches(cells, _PLAIN)) == n_values > 0:
        if not _count(pc.match_substring(cells, ".")):
            return _Numbers(name, cells, "", {}, None, is_plain=True)
        top = cells[:1_000]
        if proof := _first(top, pc.and_not(pc.match_substring(top, "."), _matches(top, _EITHER_WAY))):
            return _Numbers(name, cells, "", {".": proof}, None, is_plain=True)
    unit = ""
    fits = {".": _matches(cells, _PATTERNS["."])}
    if _count(fits["."]) < n_values:
        cells, unit = _undecorated(cells)
        fits = {".": _matches(cells, _PATTERNS["."])}
    fits[","] = _matches(cells, _PATTERNS[","])
    if _count(pc.or_(*fits.values())) <= n_values / 2:
        return None
    if _are_codes(name, cells):
        notes.append(_kept_as_codes(name))
        return None
    only = {mark: _first(cells, pc.and_not(fits[mark], fits[other])) for mark, other in (".,", ",.")}
    shown = {mark: cell for mark, cell in only.items() if cell}
    return _Numbers(name, cells, unit, shown, None if shown else _first(cells, _matches(cells, _EITHER_WAY)))


def _undecorated(cells: Cells) -> tuple[Cells, str]:
    """Cells without their one currency or per cent sign, and with a plain minus in place of an accountant's."""
    if _count(_matches(cells, "[\uff10-\uff19]")):  # the full-width digits of an East Asian keyboard
        cells = pc.utf8_normalize(cells, "NFKC")
    signs = pc.struct_field(pc.extract_regex(cells, f"(?P<unit>{_UNIT})"), "unit")
    units = pc.unique(signs.drop_null()).to_pylist()
    unit = units[0] if len(units) == 1 else ""
    if unit:
        cells = pc.replace_substring_regex(cells, rf"[{SPACERS}]?[{unit}][{SPACERS}]?", "")
    if _count(_matches(cells, r"^[(−–]|-$")):
        cells = pc.replace_substring_regex(cells, r"^(?:\((.+)\)|[−–](.+)|(.+)-)$", r"-\1\2\3")
    return cells, unit


def _are_codes(name: str, cells: Cells) -> bool:
    """Digits that a number would not give back: leading zeros, or more than a float holds. 01 to 12 are months."""
    if _count(_matches(cells, r"^(0\d|\d{16})")) == 0 or _count(_matches(cells, r"^[-+]|\d[.,]\d")):
        return False
    return bool(
        is_named_as_id(name)
        or _count(_matches(cells, r"^0\d\d"))
        or pc.count_distinct(cells).as_py() == len(cells) - cells.null_count
    )


def _are_sections(cells: Cells) -> bool:
    """Numbering such as 1.1 to 1.10, in which every row has its own."""
    return _count(_matches(cells, r"^\d+\.[1-9]\d*$")) == pc.count_distinct(cells).as_py() == len(cells) >= 10


def _kept_as_codes(name: str) -> Note:
    return Note(f"Kept {quote(name)} as written, since its numbers look like codes.")


def _decimal_mark(column: _Numbers, in_file: set[str], usual: str | None, notes: list[Note]) -> str:
    if len(column.shown) > 1:
        raise InputError(
            f"The column {quote(column.name)} has both {quote(column.shown['.'])} and {quote(column.shown[','])}. "
            "Write its numbers in one way, or set the decimal option to point or comma."
        )
    if column.shown or not column.doubtful:
        return next(iter(column.shown), ".")
    if len(in_file) == 1:
        return next(iter(in_file))
    doubt = f"{quote(column.doubtful)} in the column {quote(column.name)}"
    if usual is None:
        raise InputError(
            f"{doubt} could have a decimal mark or a thousands mark. Set the decimal option to point or comma."
        )
    if "," in column.doubtful:
        notes.append(Note(f"Read {doubt} as thousands. If it has decimals, set the decimal option to comma.", True))
    return usual


def _convert(column: _Numbers, written: Cells, mark: str, notes: list[Note]) -> pd.Series:
    cells = column.cells
    if column.is_plain and mark == ".":
        return _cast(cells, may_be_whole=not column.shown)
    fits = _matches(cells, _PATTERNS[mark])
    if _count(_matches(cells, f"[,+{SPACERS}]" if mark == "." else f"[,.+{SPACERS}]")):
        cells = pc.replace_substring_regex(cells, f"[{',' if mark == '.' else '.'}{SPACERS}]|^[+]", "")
        cells = pc.replace_substring(cells, ",", ".")
    if column.unit == "%":  # as Excel holds it; by the exponent, since dividing would round
        cells = pc.if_else(
            pc.match_substring(written, "%"), pc.replace_substring_regex(cells, r"^([-\d.]+)$", r"\1e-2"), cells
        )
    if column.unit:
        how = "as fractions: 50% is 0.5" if column.unit == "%" else f"as numbers, without {quote(column.unit)}"
        notes.append(Note(f"Read {quote(column.name)} {how}."))
    words = pc.invert(fits)
    if not _count(words):
        return _cast(cells)
    words = pc.and_not(words, _matches(column.cells, _BOUND))
    if n_words := _count(words):
        found = f"{counted(n_words, 'cell')} of text, such as {quote(_first(written, words))}"
        notes.append(Note(f"The column {quote(column.name)} is mostly numbers but has {found}.", warning=True))
    return _text_or_booleans(pc.if_else(pc.fill_null(fits, False), cells, written))[0]


def _cast(cells: Cells, may_be_whole: bool = True) -> pd.Series:
    whole = may_be_whole and _count(_matches(cells, r"^-?\d{1,18}$")) == len(cells)
    return pd.Series(cells.cast(pa.int64() if whole else pa.float64()).to_numpy())


def _text_or_booleans(cells: Cells) -> tuple[pd.Series, tuple[str, ...]]:
    """The column, and the marks that were read as gaps."""
    marks = pc.unique(cells.filter(pc.is_in(cells, pa.array(TEXT_GAPS)))).to_pylist()
    if "NA" in marks and _count(pc.is_in(cells, pa.array(_REGIONS))):
        marks.remove("NA")
    cells = _without(cells, pc.is_in(cells, pa.array(marks, pa.string())))
    if cells.null_count == len(cells):
        column = pd.Series(float("nan"), range(len(cells)))
    elif pc.all(_matches(cells, "(?i)^(true|false)$")).as_py():
        column = cells.cast(pa.bool_()).to_pandas().astype("boolean" if cells.null_count else bool)
    else:
        column = pd.Series(cells, dtype="str")
    return column, tuple(marks)
