"""From an Excel workbook, .xlsx or .xls, to rows of text cells."""

import io
import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from edrcore.errors import InputError
from edrcore.tables.limits import check_workbook_size
from edrcore.tables.names import counted, listing, name_key, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.files import HEAD_ROWS, SAVE_AS, Row
from edrcore.tables.reading.sheet_survey import check_sheet, has_values, sheet_parts

_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((_XLSX, _XLS))


def sheet_rows(raw: bytes, sheet: str | int | None, decimal: str | None, notes: list[Note]) -> Iterator[Row]:
    """The rows of the chosen sheet, or of the first that looks like a table."""
    try:
        book = _Book(raw)
        page, doubts = book.first_table() if sheet is None else book.load(_title(sheet, list(book.is_visible)))
        notes += doubts
        for line, values in enumerate(_unmerged(page, notes), 1):
            yield line, [_cell_text(value, decimal or ".") for value in values]
    except (InputError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    # A damaged workbook can fail in the zip, XML or Excel layer, and a panic in the loader is no Exception.
    except BaseException as error:
        raise InputError(f"The file is an archive, or a locked or damaged workbook. {SAVE_AS}") from error


class _Book:
    def __init__(self, raw: bytes) -> None:
        self._archive = ZipFile(io.BytesIO(raw)) if raw.startswith(_XLSX) else None
        if self._archive:
            check_workbook_size(sum(part.file_size for part in self._archive.infolist()))
            self._parts = sheet_parts(self._archive)
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self.is_visible = {each.name: each.visible == SheetVisibleEnum.Visible for each in sheets}

    def load(self, title: str) -> tuple[CalamineSheet, list[Note]]:
        doubts = check_sheet(self._archive, self._parts[title], title) if self._archive else []
        return self._book.get_sheet_by_name(title), doubts

    def first_table(self) -> tuple[CalamineSheet, list[Note]]:
        filled = [title for title, is_visible in self.is_visible.items() if is_visible and self._is_filled(title)]
        loaded = map(self.load, filled or self.is_visible)
        page, doubts = first = next(loaded)
        if not _looks_like_table(page):
            page, doubts = next((each for each in loaded if _looks_like_table(each[0])), first)
        if others := [title for title in filled if title != page.name]:
            reading = f"Read the sheet {quote(page.name)}. Set the sheet option to read {listing(others)}."
            doubts.append(Note(reading, warning=True))
        return page, doubts

    def _is_filled(self, title: str) -> bool:
        if self._archive:
            return has_values(self._archive, self._parts[title])
        return self._book.get_sheet_by_name(title).start is not None


def _looks_like_table(page: CalamineSheet) -> bool:
    """Unlike a sheet of notes, several of its rows have more than one cell."""
    return sum(len(row) - row.count("") > 1 for row in islice(_rows(page), HEAD_ROWS)) >= 5


def _title(sheet: str | int, titles: list[str]) -> str:
    for choices in (titles, range(1, len(titles) + 1)):
        if name_key(sheet) in (keys := [name_key(choice) for choice in choices]):
            return titles[keys.index(name_key(sheet))]
    raise InputError(f"The workbook has no sheet {quote(sheet)}. Set the sheet option to one of {listing(titles)}.")


def _rows(page: CalamineSheet) -> Iterator[list]:
    """From the cell A1 on."""
    if page.end is not None:
        for values in page.iter_rows():
            yield [""] * (page.end[1] + 1 - len(values)) + values


def _unmerged(page: CalamineSheet, notes: list[Note]) -> Iterator[list]:
    """Rows in which a merged cell's value stands in every row that it covers.

    It fills the columns that it covers only in a row of numbers: a title or a heading must not look like several.
    """
    starting: dict[int, list[tuple[int, slice]]] = {}
    for (top, left), (bottom, right) in page.merged_cell_ranges or ():
        starting.setdefault(top, []).append((bottom, slice(left, right + 1)))
    covering: list[tuple[int, slice, object]] = []
    n_filled = 0
    for at, values in enumerate(_rows(page)):
        covering = [merge for merge in covering if merge[0] >= at]
        covering += [(bottom, span, values[span.start]) for bottom, span in starting.get(at, ()) if values[span]]
        if covering:
            merged = {span.start for _, span, _ in covering}
            is_data = any(type(value) in (int, float) for j, value in enumerate(values) if j not in merged)
            n_empty = values.count("")
            for _, span, value in covering:
                span = span if is_data else slice(span.start, span.start + 1)
                values[span] = [value] * len(values[span])
            n_filled += n_empty - values.count("")
        yield values
    if n_filled:
        notes.append(Note(f"Filled {counted(n_filled, 'cell')} with the value of the merged cell that covers them."))


def _cell_text(value: object, decimal: str) -> str:
    """The value as a CSV file would hold it."""
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e16:
            return str(int(value))
        # A fourth decimal keeps 1.234 from being taken for a thousands mark.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value)).replace(".", decimal)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(value)
