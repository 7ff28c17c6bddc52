"""Excel's .xlsx format.

The loader is quick, but it sets memory aside for the whole rectangle round a sheet's values, drops leading zeros, and
reads an error or a formula with no saved result as an empty cell. One pass over the sheet's XML finds all of those.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from edrcore.errors import InputError
from edrcore.tables.limits import check_shape, check_workbook_size
from edrcore.tables.names import counted, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.files import HEAD_ROWS
from edrcore.tables.reading.sheet import CODE_FORMAT, Sheet, as_code

_CHUNK_BYTES = 1 << 21
_MOSTLY_EMPTY = 5_000_000  # cells in a rectangle, past which one that is nearly all empty is refused
_PREFIX = re.compile(rb"(?<=[</])\w+:(?=\w+[\s/>])")
_PLACE = re.compile(rb"""<c [^>]*?\br=["']([A-Z]+)(\d+)""")
_FORMULA = re.compile(rb"(<c\b[^>]*>)\s*<f\b(?:[^>]*/>|[^<]*</f>)\s*(?:<v\b[^>/]*>([^<]*))?")
_ERROR = re.compile(rb"""(<c [^>]*?\bt=["']e["'][^>]*>)\s*(?:<f\b(?:[^>]*/>|[^<]*</f>)\s*)?<v>([^<]+)""")
_STYLES = "xl/styles.xml"
_RECALCULATE = "Open the workbook in a spreadsheet program and save it, so that they are worked out."


@dataclass
class _Survey:
    n_rows: int = 0
    width: int = 0
    n_values: int = 0
    n_formulas: int = 0
    n_zeros: int = 0  # formulas whose result is 0
    unsaved: list[tuple[int, bytes]] = field(default_factory=list)  # the row and the tag of each formula with no result
    errors: dict[int, dict[int, str]] = field(default_factory=dict)  # by row and column, from 0
    code_formats: dict[int, dict[int, str]] = field(default_factory=dict)


class XlsxBook:
    def __init__(self, raw: bytes) -> None:
        self._archive = archive = ZipFile(io.BytesIO(raw))
        check_workbook_size(sum(part.file_size for part in archive.infolist()))
        links = self._elements("xl/_rels/workbook.xml.rels", "*")
        paths = {link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:] for link in links}
        sheets = self._elements("xl/workbook.xml", ".//{*}sheet")
        self._parts = {own.get("name"): paths[link] for own in sheets for key, link in own.items() if key[-3:] == "}id"}
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        pages = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self.is_visible = {each.name: each.visible == SheetVisibleEnum.Visible for each in pages}

    def is_filled(self, title: str) -> bool:
        return any(b"</c>" in chunk for chunk in _chunks(self._archive, self._parts[title]))

    def load(self, title: str) -> Sheet:
        survey = _survey(_chunks(self._archive, self._parts[title]), self._code_styles())
        doubts = _check(survey, title)
        page = self._book.get_sheet_by_name(title)

        def rows() -> Iterator[list]:
            for at, values in enumerate(page.iter_rows() if page.end else ()):
                values = [""] * (page.end[1] + 1 - len(values)) + values  # type: ignore[index]
                for j, pattern in survey.code_formats.get(at, {}).items():
                    values[j : j + 1] = [as_code(value, pattern) for value in values[j : j + 1]]  # type: ignore[misc]
                for j, error in survey.errors.get(at, {}).items():
                    values[j : j + 1] = [error]
                yield values

        merges = [(range(a[0], b[0] + 1), slice(a[1], b[1] + 1)) for a, b in page.merged_cell_ranges or ()]
        return Sheet(title, rows, merges, doubts)

    def _elements(self, part: str, path: str) -> list[ElementTree.Element]:
        is_there = part in self._archive.NameToInfo
        return ElementTree.fromstring(self._archive.read(part)).findall(path) if is_there else []

    def _code_styles(self) -> dict[bytes, str]:
        """The number format of each style that shows leading zeros."""
        own = {each.get("numFmtId"): each.get("formatCode", "") for each in self._elements(_STYLES, "{*}numFmts/*")}
        formats = [own.get(style.get("numFmtId"), "") for style in self._elements(_STYLES, "{*}cellXfs/*")]
        return {b"%d" % at: pattern for at, pattern in enumerate(formats) if CODE_FORMAT.fullmatch(pattern)}


def _check(survey: _Survey, title: str) -> list[Note]:
    """Refuses a sheet that is too large or whose formulas were never worked out, and warns of lesser doubts."""
    if survey.n_rows * survey.width > max(_MOSTLY_EMPTY, 20 * survey.n_values):
        raise InputError(
            f"The sheet {quote(title)} reaches to row {survey.n_rows:,} and column {survey.width:,}, but is nearly "
            "all empty. Clear the stray cells beyond the table, or save it as CSV."
        )
    if unsaved := survey.unsaved:
        first = f", starting at {(place[1] + place[2]).decode()}" if (place := _PLACE.match(unsaved[0][1])) else ""
        finding = f"The sheet {quote(title)} has {counted(len(unsaved), 'formula')} with no saved value{first}"
        if unsaved[0][0] != unsaved[-1][0]:  # one row of them may be just the totals
            raise InputError(f"{finding}. {_RECALCULATE}")
        return [Note(f"{finding}, read as empty. {_RECALCULATE}", warning=True)]
    if survey.n_zeros == survey.n_formulas > 1:
        finding = f"Every formula in the sheet {quote(title)} has the saved value 0, as when a program wrote them"
        return [Note(f"{finding}. {_RECALCULATE}", warning=True)]
    return []


def _survey(chunks: Iterator[bytes], code_styles: dict[bytes, str]) -> _Survey:
    survey = _Survey()
    styled = re.compile(rb"""(<c [^>]*?\bs=["'](%b)["'][^>]*>)""" % b"|".join(code_styles))
    row = column = 0  # by counting, for cells that do not give their place
    for chunk in chunks:
        for at, cells in enumerate(chunk.split(b"<row")):
            row, column = (row + 1, 0) if at else (row, column)
            column += cells.count(b"<c ") + cells.count(b"<c>") + cells.count(b"<c/")
            if (end := cells.rfind(b"</c>")) < 0:
                continue
            row, column = _place(cells[cells.rfind(b"<c", 0, end) :]) or (row, column)
            survey.n_rows, survey.width = max(survey.n_rows, row), max(survey.width, column)
            survey.n_values += cells.count(b"</c>")
            for tag, value in _FORMULA.findall(cells) if b"<f" in cells else ():
                survey.n_formulas, survey.n_zeros = survey.n_formulas + 1, survey.n_zeros + (value == b"0")
                survey.unsaved += [(row, tag)] * (not value and b'"str"' not in tag)  # text may well be empty
        for tag, error in _ERROR.findall(chunk) if b">#" in chunk else ():
            _put(survey.errors, tag, error.decode())
        for tag, style in styled.findall(chunk) if code_styles else ():
            _put(survey.code_formats, tag, code_styles[style])
        check_shape(max(survey.n_rows - HEAD_ROWS, 0), survey.width, "columns or more")
    return survey


def _place(tag: bytes) -> tuple[int, int] | None:
    """A cell's row and column, from 1."""
    place = _PLACE.match(tag)
    return place and (int(place[2]), sum((code - 64) * 26**at for at, code in enumerate(place[1][::-1])))


def _put(cells: dict[int, dict[int, str]], tag: bytes, text: str) -> None:
    if place := _place(tag):
        cells.setdefault(place[0] - 1, {})[place[1] - 1] = text


def _chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """The sheet's XML without namespace prefixes, cut between cells."""
    rest = b""
    with archive.open(part) as file:
        while block := file.read(_CHUNK_BYTES):
            block = rest + block
            block = _PREFIX.sub(b"", block) if b":c>" in block else block
            last = block.rfind(b"</c>")
            cut = last + len(b"</c>") if last >= 0 else max(block.rfind(b"<row"), 0) or len(block)
            yield block[:cut]
            rest = block[cut:]
    yield rest
