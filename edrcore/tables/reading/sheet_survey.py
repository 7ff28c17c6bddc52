"""What must be known of an .xlsx sheet before it is loaded, and that the loader does not tell.

The loader sets memory aside for the whole rectangle round a sheet's values, and reads a formula with no saved result
as an empty cell. One quick pass over the sheet's XML finds both.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from edrcore.errors import InputError
from edrcore.tables.limits import check_shape
from edrcore.tables.names import counted, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.files import HEAD_ROWS

_CHUNK_BYTES = 1 << 21
_MOSTLY_EMPTY = 5_000_000  # cells in a rectangle, past which one that is nearly all empty is refused
_PREFIX = re.compile(rb"(?<=[</])\w+:(?=\w+[\s/>])")
_PLACE = re.compile(rb"""<c [^>]*?\br=["']([A-Z]+)(\d+)""")
_FORMULA = re.compile(rb"(<c\b[^>]*>)\s*<f\b(?:[^>]*/>|[^<]*</f>)\s*(?:<v\b[^>/]*>([^<]*))?")
_RECALCULATE = "Open the workbook in a spreadsheet program and save it, so that they are worked out."


@dataclass
class _Survey:
    n_rows: int = 0
    width: int = 0
    n_values: int = 0
    n_formulas: int = 0
    n_zeros: int = 0  # formulas whose result is 0
    n_unsaved: int = 0
    n_unsaved_rows: int = 0
    first_unsaved: str = ""


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """The file in the archive that holds each sheet."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:] for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {each.attrib["name"]: paths[link] for each in sheets for key, link in each.items() if key.endswith("}id")}


def has_values(archive: ZipFile, part: str) -> bool:
    return any(b"</c>" in chunk for chunk in _chunks(archive, part))


def check_sheet(archive: ZipFile, part: str, title: str) -> list[Note]:
    """Refuses a sheet that is too large or whose formulas were never worked out, and warns of lesser doubts."""
    survey = _survey(archive, part)
    if survey.n_rows * survey.width > max(_MOSTLY_EMPTY, 20 * survey.n_values):
        raise InputError(
            f"The sheet {quote(title)} reaches to row {survey.n_rows:,} and column {survey.width:,}, but is nearly "
            "all empty. Clear the stray cells beyond the table, or save it as CSV."
        )
    if survey.n_unsaved:
        first = f", starting at {survey.first_unsaved}" if survey.first_unsaved else ""
        finding = f"The sheet {quote(title)} has {counted(survey.n_unsaved, 'formula')} with no saved value{first}"
        if survey.n_unsaved_rows > 1:  # one row of them may be just the totals
            raise InputError(f"{finding}. {_RECALCULATE}")
        return [Note(f"{finding}, read as empty. {_RECALCULATE}", warning=True)]
    if survey.n_zeros == survey.n_formulas > 1:
        finding = f"Every formula in the sheet {quote(title)} has the saved value 0, as when a program wrote them"
        return [Note(f"{finding}. {_RECALCULATE}", warning=True)]
    return []


def _survey(archive: ZipFile, part: str) -> _Survey:
    survey = _Survey()
    row = column = 0  # by counting, for cells that do not give their place
    for chunk in _chunks(archive, part):
        for at, cells in enumerate(chunk.split(b"<row")):
            row, column = (row + 1, 0) if at else (row, column)
            column += cells.count(b"<c ") + cells.count(b"<c>") + cells.count(b"<c/")
            if (end := cells.rfind(b"</c>")) < 0:
                continue
            if place := _PLACE.match(cells, cells.rfind(b"<c", 0, end)):
                row, column = int(place[2]), sum((code - 64) * 26**at for at, code in enumerate(place[1][::-1]))
            survey.n_rows, survey.width = max(survey.n_rows, row), max(survey.width, column)
            survey.n_values += cells.count(b"</c>")
            if b"<f" in cells:
                _count_formulas(cells, survey)
        check_shape(max(survey.n_rows - HEAD_ROWS, 0), survey.width, "columns or more")
    return survey


def _count_formulas(row: bytes, survey: _Survey) -> None:
    formulas = _FORMULA.findall(row)
    survey.n_formulas += len(formulas)
    survey.n_zeros += sum(value == b"0" for _, value in formulas)
    if unsaved := [tag for tag, value in formulas if not value and b'"str"' not in tag]:  # text may well be empty
        survey.n_unsaved += len(unsaved)
        survey.n_unsaved_rows += 1
        if not survey.first_unsaved and (place := _PLACE.match(unsaved[0])):
            survey.first_unsaved = (place[1] + place[2]).decode()


def _chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """The sheet's XML without namespace prefixes, cut between cells."""
    rest = b""
    with archive.open(part) as file:
        while block := file.read(_CHUNK_BYTES):
            block = rest + block
            block = _PREFIX.sub(b"", block) if b":c>" in block else block
            cut = (
                block.rfind(b"</c>") + len(b"</c>") if b"</c>" in block else max(block.rfind(b"<row"), 0) or len(block)
            )
            yield block[:cut]
            rest = block[cut:]
    yield rest
