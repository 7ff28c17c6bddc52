"""From rows of cells to named columns of text, without titles, blank rows, ruled lines or an index column."""

import re
from array import array
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from edrcore.errors import InputError
from edrcore.tables.limits import check_shape
from edrcore.tables.names import counted, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.cells import Cells, any_match
from edrcore.tables.reading.files import HEAD_ROWS, Row
from edrcore.tables.reading.header import Body, find_header, is_word
from edrcore.tables.reading.margins import Margins, margin_rows
from edrcore.tables.schema.parsers.grammar import is_number

_CHUNK_CELLS = 1 << 18
_LONE_MISSING = [""]  # written as "", unlike a blank line: a row with a missing value, if the table has one column
_BLANKS = " \t\n\xa0\x1a"
_NO_ROWS = "The file has no rows of data. Choose a file that holds a table."
_UNNAMED = re.compile(r"(Unnamed: 0(\.\d+)?)?")


@dataclass(frozen=True)
class TextTable:
    columns: dict[str, Cells]
    lines: np.ndarray  # of each row in the file
    empty_lines: np.ndarray  # of the rows of empty cells, which are left out

    def row(self, at: int) -> list[str]:
        return [cells[at].as_py() for cells in self.columns.values()]

    @cached_property
    def margins(self) -> Margins:
        depth, between = margin_rows(len(self.lines))
        return Margins(depth, [cells.take(between).to_pylist() for cells in self.columns.values()])

    def without_ends(self, n_top: int, n_bottom: int, why: str, notes: list[Note]) -> "TextTable":
        """With a warning that quotes the rows that go."""
        end = len(self.lines) - n_bottom
        for rows in filter(None, (range(n_top), range(end, len(self.lines)))):
            first, last = self.lines[rows[0]], self.lines[rows[-1]]
            lines = f"line {first:,}" if first == last else f"lines {first:,} to {last:,}"
            notes.append(Note(f"Skipped {lines}, for {why}: {listing(map(' '.join, map(self.row, rows)), 3)}.", True))
        columns = {name: cells[n_top:end] for name, cells in self.columns.items()}
        return TextTable(columns, self.lines[n_top:end], self.empty_lines)

    def without_odd_rows(self, notes: list[Note], short: Collection[int] = ()) -> "TextTable":
        """Without the rows at either end that are unlike the others. `short` has the lines that lacked cells."""
        depth, is_unlike = self.margins.depth, self.margins.is_unlike
        n_top = n_bottom = 0
        while n_top < depth and is_unlike(self.row(n_top)):
            n_top += 1
        for at in range(len(self.lines) - 1, n_top, -1):
            is_footnote = self.lines[at] in short and not any(map(is_number, self.row(at)))
            if not (is_footnote or (n_bottom < depth and is_unlike(self.row(at)))):
                break
            n_bottom += 1
        return self.without_ends(n_top, n_bottom, "being unlike the rows of data", notes)

    def empty_rows(self) -> list[int]:
        """Where the empty rows stood among the others, counting both kinds from 0."""
        inside = self.empty_lines[(self.lines[0] < self.empty_lines) & (self.empty_lines < self.lines[-1])]
        return (np.searchsorted(self.lines, inside) + np.arange(len(inside))).tolist()


def text_table(rows: Iterator[Row], header: bool | int | None, notes: list[Note], *, is_sheet: bool) -> TextTable:
    empty_lines, lines, short = array("q"), array("q"), dict[int, int]()
    rows = _filled_rows(rows, empty_lines, notes, is_sheet)
    opening = [(line, [cell.strip() for cell in cells]) for line, cells in islice(rows, HEAD_ROWS)]
    head = [row for row in opening if any(row[1])]
    if not head:
        raise InputError("The file is empty. Choose a file that holds a table.")
    body = Body.of(head)
    start, has_names = find_header(head, body, header)
    if start:
        notes.append(Note(f"Skipped {counted(start, 'line')} above the table, from {quote(' '.join(head[0][1]))}."))
    top, data = head[start][1], head[start + has_names :]
    if not data:
        raise InputError(_NO_ROWS)
    if has_names:
        names = [" ".join(cell.split()) for cell in [top[0].removeprefix("# "), *top[1:]]]
        if not is_sheet and _lacks_name_for_row_names(names, data):
            names.insert(0, "")
        # Columns past the last name count only if the header leaves room for them and they hold something.
        room = body.used[-1] + 1 if is_sheet else len(names)
        width = max(j for j in range(max(room, len(names))) if j in body.used or any(names[j : j + 1])) + 1
    else:
        names, width = [], max(len(cells) for _, cells in head) if is_sheet else mode(len(cells) for _, cells in data)
        if header is None:
            found = "The first row holds numbers, so it is read as data and the columns are numbered."
            notes.append(Note(f"{found} If it holds their names, set the header option.", warning=True))
    check_shape(0, width)
    rows = chain((row for row in opening if row[0] >= head[start][0] + has_names), rows)
    even = _even_rows(rows, width, top if has_names else None, notes, lines, short)
    columns = _gather(even, width)
    if not lines:
        raise InputError(_NO_ROWS)
    if width == 1 and sum(" " in cells[0] for _, cells in data) > len(data) / 2:
        raise InputError("The file reads as lines of text, not as columns. If it is a table, set the separator option.")
    if width == 1 and not is_sheet and (n_blank := lines[-1] - lines[0] + 1 - len(lines)):
        notes.append(Note(f"Skipped {counted(n_blank, 'blank line')}. To keep one as a row, write NA in it.", True))
    table = TextTable({str(j): cells for j, cells in enumerate(columns)}, np.array(lines), np.array(empty_lines))
    table = table.without_odd_rows(notes, () if is_sheet else short)
    if not is_sheet and (ragged := [line for line in short if table.lines[0] <= line <= table.lines[-1]]):
        raise _ragged(ragged[0], short[ragged[0]], width)
    named = _named(list(table.columns.values()), (names + [""] * width)[:width], has_names, notes)
    return TextTable(named, table.lines, table.empty_lines)


def _filled_rows(rows: Iterator[Row], empty_lines: array, notes: list[Note], is_sheet: bool) -> Iterator[Row]:
    """Lists the rows of empty cells on the way. A blank line of text is no row, and neither is a ruled one."""
    n_ruled = 0
    for row in rows:
        text = "".join(row[1])
        if text.strip(_BLANKS + "-=+_:|"):
            yield row
        elif re.search("---|===|___", text) and all(map(str.strip, row[1][1:-1])) and set(row[1]) != {"-"}:
            n_ruled += 1
            empty_lines.extend(row[:1] * (len(row[1]) > 1))  # among the rows, it may be one with every value missing
        elif text.strip(_BLANKS) or (row[1] == _LONE_MISSING and not is_sheet):
            yield row
        elif is_sheet or len(row[1]) > 1:
            empty_lines.append(row[0])
    if n_ruled:
        notes.append(Note(f"Skipped {counted(n_ruled, 'ruled line')}."))


def _lacks_name_for_row_names(names: list[str], data: list[Row]) -> bool:
    """R's write.table starts each row with its name, and puts nothing above that in the header."""
    has_one_more = all(len(cells) == len(names) + 1 for _, cells in data) and any(cells[-1] for _, cells in data)
    return has_one_more and _labels_rows(pa.chunked_array([[cells[0] for _, cells in data]]))


def _even_rows(
    rows: Iterator[Row], width: int, names: list[str] | None, notes: list[Note], lines: array, short: dict[int, int]
) -> Iterator[list[str]]:
    """Rows of exactly `width` cells. `short` gets the length of each line that had fewer: it may be a footnote."""
    n_repeats = 0
    for line, cells in rows:
        if cells == names:
            n_repeats += 1
            continue
        if len(cells) != width:
            if cells == _LONE_MISSING:
                continue
            if (beyond := " ".join(cells[width:]).strip()) and any(cells[:width]):
                raise _ragged(line, len(cells), width)
            if beyond:
                notes.append(Note(f"Skipped line {line:,}, for lying beside the table: {quote(beyond)}.", warning=True))
                continue
            if len(cells) < width:
                short[line] = len(cells)
            cells = (cells + [""] * width)[:width]
        lines.append(line)
        yield cells
    if n_repeats:
        notes.append(Note(f"Skipped {counted(n_repeats, 'repeat')} of the header."))


def _ragged(line: int, n_cells: int, width: int) -> InputError:
    return InputError(
        f"Line {line:,} has {counted(n_cells, 'cell')}, but the table has {counted(width, 'column')}. Correct the "
        "line (a value that holds the separator needs quotation marks), or set the separator or header option."
    )


def _gather(rows: Iterator[list[str]], width: int) -> list[Cells]:
    """Arrow holds text in a tenth of the memory of Python's strings, so rows move there a chunk at a time."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    n_rows = 0
    while cells := list(chain.from_iterable(islice(rows, max(_CHUNK_CELLS // width, 500)))):
        n_rows += len(cells) // width
        check_shape(n_rows, width)
        for j, column in enumerate(chunks):
            column.append(pc.utf8_trim_whitespace(pa.array(cells[j::width], pa.string())))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def _named(columns: list[Cells], names: list[str], has_names: bool, notes: list[Note]) -> dict[str, Cells]:
    kept = [(name, cells) for name, cells in zip(names, columns, strict=True) if name or any_match(cells, ".")]
    if not has_names:  # an empty column between others keeps its number, so that two such files stay aligned
        last = max(j for j, column in enumerate(columns) if column is kept[-1][1])
        return {f"column {j + 1}": column for j, column in enumerate(columns[: last + 1])}
    while len(kept) > 1 and _UNNAMED.fullmatch(kept[0][0]) and _labels_rows(kept[0][1]):
        del kept[0]
        notes.append(Note("Skipped an unnamed first column of row labels. Give it a name to keep it."))
    table: dict[str, Cells] = {}
    taken = set(names)
    for j, (name, column) in enumerate(kept):
        if not name or name in table:
            cause = f"A second column is named {quote(name)}" if name else "A column has no name"
            name = f"{name} ({j + 1})" if name else f"column {j + 1}"
            while name in taken:
                name += "'"
            notes.append(Note(f"{cause}, so it is called {quote(name)}.", warning=True))
        table[name] = column
    return table


def _labels_rows(column: Cells) -> bool:
    """Whole numbers that mostly differ (stacked tables repeat theirs), or distinct names."""
    n_distinct = pc.count_distinct(column).as_py()
    if pc.all(pc.utf8_is_decimal(column)).as_py():
        return n_distinct > len(column) / 4
    return n_distinct == len(column) and all(map(is_word, column[:HEAD_ROWS].to_pylist()))
