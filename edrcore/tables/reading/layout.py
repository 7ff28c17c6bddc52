"""From rows of cells to named columns of text, without titles, blank rows, ruled lines or an index column."""

import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from edrcore.errors import InputError
from edrcore.tables.limits import check_shape
from edrcore.tables.names import counted, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.files import HEAD_ROWS, Row
from edrcore.tables.reading.header import Body, find_header, is_word
from edrcore.tables.reading.margins import MOST_ROWS, Margins
from edrcore.tables.schema.parsers.grammar import is_number

_CHUNK_CELLS = 1 << 18
_LONE_MISSING = [""]  # written as "", unlike a blank line: a row with a missing value, if the table has one column
_BLANKS = " \t\n\xa0\x1a"
_UNNAMED = re.compile(r"(Unnamed: 0(\.\d+)?)?")


@dataclass(frozen=True)
class TextTable:
    columns: dict[str, pa.ChunkedArray]
    lines: np.ndarray  # of each row in the file
    empty_lines: np.ndarray  # of the rows of empty cells, which are left out

    def empty_rows(self) -> list[int]:
        """Where the empty rows stood among the others, counting both kinds from 0."""
        inside = self.empty_lines[(self.lines[0] < self.empty_lines) & (self.empty_lines < self.lines[-1])]
        return (np.searchsorted(self.lines, inside) + np.arange(len(inside))).tolist()


def text_table(rows: Iterator[Row], header: bool | int | None, notes: list[Note], *, is_sheet: bool) -> TextTable:
    empty_lines, lines, short = array("q"), array("q"), list[Row]()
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
        raise InputError("The file has no rows of data. Choose a file that holds a table.")
    usual = Counter(len(cells) for _, cells in data).most_common(1)[0][0]
    if has_names:
        names = [" ".join(cell.split()) for cell in [top[0].removeprefix("# "), *top[1:]]]
        if not is_sheet and _lacks_name_for_row_names(names, data):
            names.insert(0, "")
        # Columns past the last name count only if the header leaves room for them and they hold something.
        room = body.used[-1] + 1 if is_sheet else len(names)
        width = max(j for j in range(max(room, len(names))) if j in body.used or any(names[j : j + 1])) + 1
    else:
        names, width = [], max(len(cells) for _, cells in head) if is_sheet else usual
        if header is None:
            found = "The first row holds numbers, so it is read as data and the columns are numbered."
            notes.append(Note(f"{found} If it holds their names, set the header option.", warning=True))
    check_shape(0, width)
    below = chain((row for row in opening if row[0] >= head[start][0] + has_names), rows)
    rows = below if width == 1 else (row for row in below if row[1] != _LONE_MISSING)
    columns = _gather(
        _even_rows(rows, width, top if has_names else None, notes, lines, None if is_sheet else short), width
    )
    if not lines:
        raise InputError("The file has no rows of data under its header. Choose a file that holds a table.")
    if width == 1 and sum(" " in cells[0] for _, cells in data) > len(data) / 2:
        raise InputError("The file reads as lines of text, not as columns. If it is a table, set the separator option.")
    if width == 1 and not is_sheet and (n_blank := lines[-1] - lines[0] + 1 - len(lines)):
        notes.append(Note(f"Skipped {counted(n_blank, 'blank line')}. To keep one as a row, write NA in it.", True))
    table = TextTable({str(j): cells for j, cells in enumerate(columns)}, np.array(lines), np.array(empty_lines))
    table = without_odd_rows(table, notes, {line for line, _ in short})
    if ragged := [row for row in short if table.lines[0] <= row[0] <= table.lines[-1]]:
        raise _ragged(ragged[0], width)
    named = _named(list(table.columns.values()), (names + [""] * width)[:width], has_names, notes)
    return TextTable(named, table.lines, table.empty_lines)


def without_ends(table: TextTable, start: int, end: int, why: str, notes: list[Note]) -> TextTable:
    """The rows from `start` up to `end`, with a warning that quotes the others."""
    for rows in filter(None, (range(start), range(end, len(table.lines)))):
        first, last = table.lines[rows[0]], table.lines[rows[-1]]
        lines = f"line {first:,}" if first == last else f"lines {first:,} to {last:,}"
        texts = (" ".join(cells[at].as_py() for cells in table.columns.values()) for at in rows)
        notes.append(Note(f"Skipped {lines}, for {why}: {listing(texts, 3)}.", warning=True))
    return TextTable(
        {name: cells[start:end] for name, cells in table.columns.items()}, table.lines[start:end], table.empty_lines
    )


def without_odd_rows(table: TextTable, notes: list[Note], short: Collection[int] = ()) -> TextTable:
    """Without the rows at either end that are unlike the others. `short` has the lines that lacked cells."""
    margins = Margins(list(table.columns.values()))
    # A survey's line of codes in JSON gives away the questions above it, even where all the answers are free text.
    coded = [at for at in range(min(margins.depth, 4)) if margins.row(at)[0].startswith('{"')]
    start, end = coded[0] + 1 if len(coded) == 1 else 0, margins.n_rows
    while start < margins.depth and margins.is_unlike(start):
        start += 1
    while end > start + 1 and (
        (table.lines[end - 1] in short and not any(map(is_number, margins.row(end - 1))))
        or (end > margins.n_rows - margins.depth and margins.is_unlike(end - 1))
    ):
        end -= 1
    return without_ends(table, start, end, "being unlike the rows of data", notes)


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
    firsts = [cells[0] for _, cells in data]
    return (
        all(len(cells) == len(names) + 1 for _, cells in data)
        and any(cells[-1] for _, cells in data)
        and len(set(firsts)) == len(firsts)
        and (all(map(is_word, firsts)) or all(map(str.isdecimal, firsts)))
    )


def _even_rows(
    rows: Iterator[Row], width: int, names: list[str] | None, notes: list[Note], lines: array, short: list[Row] | None
) -> Iterator[list[str]]:
    """Rows of exactly `width` cells. Those of a text file that lacked some go in `short`: they may be footnotes."""
    n_repeats = 0
    for row in rows:
        line, cells = row
        if cells == names:
            n_repeats += 1
            continue
        if len(cells) != width:
            if (beyond := " ".join(cells[width:]).strip()) and any(cells[:width]):
                raise _ragged(row, width)
            if beyond:
                notes.append(Note(f"Skipped line {line:,}, for lying beside the table: {quote(beyond)}.", warning=True))
                continue
            if len(cells) < width and short is not None:
                short.append(row)
                if not is_word(cells[0]) or len(short) > 2 * MOST_ROWS:
                    raise _ragged(row if len(short) <= 2 * MOST_ROWS else short[0], width)
            cells = (cells + [""] * width)[:width]
        lines.append(line)
        yield cells
    if n_repeats:
        notes.append(Note(f"Skipped {counted(n_repeats, 'repeat')} of the header."))


def _ragged(row: Row, width: int) -> InputError:
    line, cells = row
    return InputError(
        f"Line {line:,} has {counted(len(cells), 'cell')}, but the table has {counted(width, 'column')}. Correct the "
        "line (a value that holds the separator needs quotation marks), or set the separator or header option."
    )


def _gather(rows: Iterator[list[str]], width: int) -> list[pa.ChunkedArray]:
    """Arrow holds text in a tenth of the memory of Python's strings, so rows move there a chunk at a time."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    n_rows = 0
    while cells := list(chain.from_iterable(islice(rows, max(_CHUNK_CELLS // width, 500)))):
        n_rows += len(cells) // width
        check_shape(n_rows, width)
        for j, column in enumerate(chunks):
            column.append(pc.utf8_trim_whitespace(pa.array(cells[j::width], pa.string())))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def _named(
    columns: list[pa.ChunkedArray], names: list[str], has_names: bool, notes: list[Note]
) -> dict[str, pa.ChunkedArray]:
    kept = [
        (name, column)
        for name, column in zip(names, columns, strict=True)
        if name or pc.any(pc.not_equal(column, "")).as_py()
    ]
    if not has_names:  # an empty column between others keeps its number, so that two such files stay aligned
        last = max(j for j, column in enumerate(columns) if column is kept[-1][1])
        return {f"column {j + 1}": column for j, column in enumerate(columns[: last + 1])}
    while len(kept) > 1 and _UNNAMED.fullmatch(kept[0][0]) and _labels_rows(kept[0][1]):
        del kept[0]
        notes.append(Note("Skipped an unnamed first column of row labels. Give it a name to keep it."))
    table: dict[str, pa.ChunkedArray] = {}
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


def _labels_rows(column: pa.ChunkedArray) -> bool:
    """Whole numbers that mostly differ (stacked tables repeat theirs), or distinct names."""
    n_distinct = pc.count_distinct(column).as_py()
    if pc.all(pc.utf8_is_decimal(column)).as_py():
        return n_distinct > len(column) / 4
    return n_distinct == len(column) and all(map(is_word, column[:HEAD_ROWS].to_pylist()))
