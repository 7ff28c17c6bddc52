"""From an Excel workbook, .xlsx or .xls, to rows of text cells."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice

from edrcore.errors import InputError
from edrcore.tables.names import counted, listing, name_key, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.files import HEAD_ROWS, SAVE_AS, Row
from edrcore.tables.reading.sheet import Sheet
from edrcore.tables.reading.xls import XlsBook
from edrcore.tables.reading.xlsx import XlsxBook

_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((_XLSX, _XLS))


def sheet_rows(raw: bytes, sheet: str | int | None, decimal: str | None, notes: list[Note]) -> Iterator[Row]:
    """The rows of the chosen sheet, or of the first that looks like a table."""
    try:
        book = XlsxBook(raw) if raw.startswith(_XLSX) else XlsBook(raw)
        page = _first_table(book, notes) if sheet is None else book.load(_title(sheet, list(book.is_visible)))
        notes += page.doubts
        for line, values in enumerate(_unmerged(page, notes), 1):
            yield line, [_cell_text(value, decimal or ".") for value in values]
    except (InputError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    # A damaged workbook can fail in the zip, XML or Excel layer, and a panic in the loader is no Exception.
    except BaseException as error:
        raise InputError(f"The file is an archive, or a locked or damaged workbook. {SAVE_AS}") from error


def _first_table(book: XlsxBook | XlsBook, notes: list[Note]) -> Sheet:
    filled = [title for title, is_visible in book.is_visible.items() if is_visible and book.is_filled(title)]
    loaded = map(book.load, filled or book.is_visible)
    if not _looks_like_table(page := next(loaded)):
        page = next(filter(_looks_like_table, loaded), page)
    if others := [title for title in filled if title != page.title]:
        notes.append(Note(f"Read the sheet {quote(page.title)}. Set the sheet option to read {listing(others)}.", True))
    return page


def _looks_like_table(page: Sheet) -> bool:
    """Unlike a sheet of notes, several of its rows have more than one cell."""
    return sum(len(row) - row.count("") > 1 for row in islice(page.rows(), HEAD_ROWS)) >= 5


def _title(sheet: str | int, titles: list[str]) -> str:
    for choices in (titles, range(1, len(titles) + 1)):
        if name_key(sheet) in (keys := [name_key(choice) for choice in choices]):
            return titles[keys.index(name_key(sheet))]
    raise InputError(f"The workbook has no sheet {quote(sheet)}. Set the sheet option to one of {listing(titles)}.")


def _unmerged(page: Sheet, notes: list[Note]) -> Iterator[list]:
    """Rows in which a merged cell's value stands in every row that it covers.

    It fills the columns that it covers only in a row of numbers: a title or a heading must not look like several.
    """
    starting: dict[int, list[tuple[int, slice]]] = {}
    for rows, span in page.merges:
        starting.setdefault(rows[0], []).append((rows[-1], span))
    covering: list[tuple[int, slice, object]] = []
    n_filled = 0
    for at, values in enumerate(page.rows()):
        covering = [merge for merge in covering if merge[0] >= at]
        covering += [(bottom, span, values[span.start]) for bottom, span in starting.get(at, ()) if values[span]]
        if covering:
            values += [""] * (max(span.stop for _, span, _ in covering) - len(values))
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
