"""From a path or a buffer to rows of text cells, for delimited text and for Excel workbooks."""

import csv
import io
import os
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from edrcore.data.limits import MAX_FILE_MB, check_file_size, check_shape, check_workbook_size
from edrcore.data.names import listing, name_key, quote
from edrcore.data.problem import Note
from edrcore.errors import InputError

Source = str | os.PathLike | bytes | IO
Row = tuple[int, list[str]]  # the line number, and the cells

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
HEAD_ROWS = 200  # rows from which the layout is worked out
_LONGEST_LINE = 1 << 21
_SAVE_AS = "Save the table as CSV or as an Excel .xlsx workbook."
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_TEXT = f"The file is not a table of text in UTF-8, UTF-16 or Windows-1252. {_SAVE_AS}"
_DOCUMENT = re.compile(r"\s*(%PDF|\{\s*[\"\\]|\[\s*[\[{]|<(!doctype|\?xml|html|table))", re.IGNORECASE)
_BINARY = re.compile(r"^[^\n]*\x00|[\x01-\x06]")


def read_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            path = Path(source).expanduser()
            check_file_size(path.stat().st_size)
            with path.open("rb") as file:
                return read_bytes(file)
        except OSError as error:
            raise InputError(f"Cannot open {quote(source, 200)}: {error.strerror}. Check the path.") from None
    if not isinstance(source, bytes):
        start = source.tell() if source.seekable() else None
        try:
            content = source.read(MAX_FILE_MB * 2**20 + 1)
        except UnicodeDecodeError:
            raise InputError(
                "The file was opened in the wrong encoding. Open it in binary, or give its path."
            ) from None
        if start is not None:  # so that it can be read again with other options
            source.seek(start)
        return read_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    check_file_size(len(source))
    return source


def is_workbook(raw: bytes) -> bool:
    return raw.startswith(b"PK\x03\x04")


def text_rows(raw: bytes, separator: str | None, encoding: str | None) -> tuple[Iterator[Row], str]:
    """The rows of a delimited file, and its separator."""
    # The guesser's sense of what prose looks like is no help with tables, so the first encoding that decodes wins.
    possible = {match.encoding for match in from_bytes(raw, cp_isolation=_ENCODINGS, threshold=10)}
    if not possible and not encoding:
        raise InputError(_NOT_TEXT)
    text = io.TextIOWrapper(io.BytesIO(raw), encoding or min(possible, key=_ENCODINGS.index), newline=None)
    lines = iter(partial(text.readline, _LONGEST_LINE), "")
    head = [line.lstrip("\ufeff") for line in islice(lines, 1)]
    if head and len(head[0]) == _LONGEST_LINE:
        raise InputError(f"The file's first line is too long to be a row of a table. {_SAVE_AS}")
    head += islice(lines, HEAD_ROWS)
    if _DOCUMENT.match("".join(head)) or _BINARY.search("".join(head)):
        raise InputError(f"The file is not a table: it looks like a document, JSON or binary data. {_SAVE_AS}")
    separator = _find_separator(head) if separator is None else _named_separator(separator)
    # Counting line ends refuses an oversized file at once. Titles and blank lines get the benefit of the doubt.
    n_lines = max(raw.count(b"\n"), raw.count(b"\r")) * sum(bool(line.strip()) for line in head) // max(len(head), 1)
    check_shape(max(n_lines - HEAD_ROWS, 0), _usual_width(head, separator)[0])
    return _split(chain(head, lines), separator), separator


def _named_separator(separator: str) -> str:
    character = SEPARATORS.get(separator.lower(), separator.replace("\\t", "\t"))
    if len(character) != 1 or character in '"\r\n':
        raise InputError(f"{quote(separator)} cannot be the separator. Give one character, or {listing(SEPARATORS)}.")
    return character


def _find_separator(head: list[str]) -> str:
    """The one that gives the most rows the same width. Commas lose ties, since they also stand inside numbers."""
    lines = [line.strip() for line in head if line.strip()]
    if lines and "," not in lines[0] and all(re.fullmatch(r"-?[\d.]+(,\d+)?", line) for line in lines[1:]):
        return ";"  # one column, perhaps with decimal commas
    agreement = {mark: share for mark in "\t;|," for width, share in [_usual_width(head, mark)] if width > 1}
    return max(agreement, key=agreement.__getitem__, default=",")


def _usual_width(lines: list[str], separator: str) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of the rows that have it."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # the wrong separator, or an error that the full reading will place
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            widths[len(cells)] += any(map(str.strip, cells))
    split = Counter({width: n_rows for width, n_rows in widths.items() if width > 1})
    # Titles and footnotes may outnumber the rows of a short table.
    width = split.most_common(1)[0][0] if 2 * split.total() > widths[1] else 1
    return width, widths[width] / max(widths.total(), 1)


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(
        (line.replace("\0", "") for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except UnicodeError:  # the encoding of a large file is judged from samples
        raise InputError(_NOT_TEXT) from None
    except csv.Error:
        raise InputError(
            f"Line {line:,} has a quotation mark that is not closed at the end of its cell, or an overlong cell. "
            "Correct the line, or set the separator option."
        ) from None


def sheet_rows(raw: bytes, sheet: str | int | None, decimal: str | None, notes: list[Note]) -> Iterator[Row]:
    """The rows of the chosen sheet, or of the first that looks like a table."""
    from openpyxl import load_workbook  # slow to import, and most files are CSV

    try:
        check_workbook_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
        for page in book.worksheets:
            page.reset_dimensions()  # some programs record the wrong size
        filled = [page for page in book.worksheets if page.sheet_state == "visible" and any(map(any, page.values))]
        filled.sort(key=lambda page: not _looks_like_table(page.values))
        if sheet is not None:
            page = book.worksheets[_sheet_position(sheet, [page.title for page in book.worksheets])]
        else:
            page = (filled or book.worksheets)[0]
            if others := [other.title for other in filled[1:]]:
                reading = f"Read the sheet {quote(page.title)}. Set the sheet option to read {listing(others)}."
                notes.append(Note(reading, warning=True))
        for line, values in enumerate(page.values, 1):
            yield line, [_cell_text(value, decimal or ".") for value in values]
    except InputError:
        raise
    except Exception as error:  # a damaged workbook can fail in the zip, XML or Excel layer, each in many ways
        raise InputError(f"The file is an archive or a damaged workbook. {_SAVE_AS}") from error


def _looks_like_table(rows: Iterable[tuple]) -> bool:
    """Unlike a sheet of notes, several of its rows have more than one cell."""
    return sum(len(row) - row.count(None) > 1 for row in islice(rows, HEAD_ROWS)) >= 5


def _sheet_position(sheet: str | int, titles: list[str]) -> int:
    for choices in (titles, range(1, len(titles) + 1)):
        if name_key(sheet) in (keys := [name_key(choice) for choice in choices]):
            return keys.index(name_key(sheet))
    raise InputError(f"The workbook has no sheet {quote(sheet)}. Set the sheet option to one of {listing(titles)}.")


def _cell_text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        # A fourth decimal keeps 1.234 from being taken for a thousands mark.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value)).replace(".", decimal)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)
