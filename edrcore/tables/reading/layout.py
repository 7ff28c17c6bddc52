"""From rows of cells to named columns of text, without titles, blank rows, footers or an index column."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc

from edrcore.errors import InputError
from edrcore.tables.limits import check_shape
from edrcore.tables.names import counted, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.files import HEAD_ROWS, Row
from edrcore.tables.reading.header import Body, count_extra_header_lines, find_header, is_word

_CHUNK_CELLS = 1 << 18
_LONE_GAP = [""]  # written as "", unlike a blank line: a row with a gap, if the table has one column
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
_UNNAMED = re.compile(r"(Unnamed: 0(\.\d+)?)?")


def text_columns(
    rows: Iterator[Row], header: bool | int | None, notes: list[Note], *, is_sheet: bool
) -> tuple[dict[str, pa.ChunkedArray], list[int]]:
    """The columns, and where rows of empty cells stood among the others, counting both kinds from 0."""
    empty_lines: deque[int] = deque()
    rows = _filled_rows(rows, empty_lines, is_sheet)
    opening = [(line, [cell.strip() for cell in cells]) for line, cells in islice(rows, HEAD_ROWS)]
    head = [row for row in opening if any(row[1])]
    if not head:
        raise InputError("The file is empty. Choose a file that holds a table.")
    body = Body.of(head)
    start, has_names = find_header(head, body, header)
    if start:
        notes.append(Note(f"Skipped {counted(start, 'line')} above the table, from {quote(' '.join(head[0][1]))}."))
    top, data = head[start][1], head[start + has_names :]
    if has_names and (n_extra := count_extra_header_lines(data, body)):
        lines = (
            f"line {data[0][0]}, which looks"
            if n_extra == 1
            else f"lines {data[0][0]} to {data[n_extra - 1][0]}, which look"
        )
        notes.append(Note(f"Skipped {lines} like units or descriptions under the names.", warning=True))
        data = data[n_extra:]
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
    if width == 1 and not is_sheet:
        rows = _noting_blank_lines(chain((row for row in opening if row[0] >= head[start][0] + has_names), rows), notes)
    else:
        rows = chain(data, (row for row in rows if row[1] != _LONE_GAP))
    even = _even_rows(rows, width, top if has_names else None, notes, pad=is_sheet)
    empty_rows: list[int] = []
    columns = _gather(_placing_empty_rows(_without_footer(even, body, notes), empty_lines, empty_rows), width)
    if empty_rows:
        notes.append(Note(f"Skipped {counted(len(empty_rows), 'empty row')}. The results keep the place of each."))
    if not len(columns[0]):
        raise InputError("The file has no rows of data under its header. Choose a file that holds a table.")
    if width == 1 and sum(" " in cells[0] for _, cells in data) > len(data) / 2:
        raise InputError("The file reads as lines of text, not as columns. If it is a table, set the separator option.")
    return _named(columns, (names + [""] * width)[:width], has_names, notes), empty_rows


def _filled_rows(rows: Iterator[Row], empty_lines: deque[int], is_sheet: bool) -> Iterator[Row]:
    """Lists the rows of empty cells on the way. A blank line of text is no row."""
    for row in rows:
        if "".join(row[1]).strip(" \t\n\xa0\x1a") or (row[1] == _LONE_GAP and not is_sheet):
            yield row
        elif is_sheet or len(row[1]) > 1:
            empty_lines.append(row[0])


def _placing_empty_rows(rows: Iterator[Row], empty_lines: deque[int], positions: list[int]) -> Iterator[list[str]]:
    for n_above, (line, cells) in enumerate(rows):
        while empty_lines and empty_lines[0] < line:
            empty_lines.popleft()
            if n_above:
                positions.append(n_above + len(positions))
        yield cells


def _noting_blank_lines(rows: Iterator[Row], notes: list[Note]) -> Iterator[Row]:
    """In a table of one column, a blank line between two rows may have been meant as a gap."""
    lines = []
    for row in rows:
        lines.append(row[0])
        yield row
    if n_blank := lines[-1] - lines[0] + 1 - len(lines):
        notes.append(Note(f"Skipped {counted(n_blank, 'blank line')}. To keep one as a row, write NA in it.", True))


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
    rows: Iterator[Row], width: int, names: list[str] | None, notes: list[Note], *, pad: bool
) -> Iterator[Row]:
    """Rows of exactly `width` cells. A lone cell of words may follow the table, but not interrupt it."""
    below: list[Row] = []
    n_repeats = 0
    for row in rows:
        cells = row[1]
        if cells == names:
            n_repeats += 1
            continue
        if len(cells) != width:
            if len(cells) < width and not pad and is_word(cells[0]) and (len(cells) == 1 or " " in cells[0]):
                below.append(row)
                if len(below) > 10:
                    raise _ragged(below[0], width)
                continue
            if "".join(cells[width:]).strip() or (len(cells) < width and not pad):
                raise _ragged(row, width)
            cells = (cells + [""] * width)[:width]
        if below:
            raise _ragged(below[0], width)
        yield row[0], cells
    if n_repeats:
        notes.append(Note(f"Skipped {counted(n_repeats, 'repeat')} of the header."))
    if below:
        notes.append(_footer_note([cells[0] for _, cells in below]))


def _ragged(row: Row, width: int) -> InputError:
    line, cells = row
    return InputError(
        f"Line {line:,} has {counted(len(cells), 'cell')}, but the table has {counted(width, 'column')}. Correct the "
        "line (a value that holds the separator needs quotation marks), or set the separator or header option."
    )


def _without_footer(rows: Iterator[Row], body: Body, notes: list[Note]) -> Iterator[Row]:
    """Holds back what looks like a total or a footnote, and lets it through if an ordinary row follows."""
    held: list[Row] = []
    ordinary: set[str] = set()  # "Total" is a category if it also stands among the rows
    for line, cells in rows:
        first = cells[0]
        is_total = _TOTAL.fullmatch(first) and body.numeric and first not in ordinary
        is_remark = len(cells) > 1 and not cells[1] and not any(cells[2:]) and is_word(first)
        if len(held) < 10 and (is_total or (is_remark and (0 in body.numeric or (" " in first and len(cells) > 2)))):
            held.append((line, cells))
            continue
        if held:
            ordinary.update(row[0] for _, row in held)
            yield from held
            held = []
        yield line, cells
    if held:
        notes.append(_footer_note([cells[0] for _, cells in held]))


def _footer_note(firsts: list[str]) -> Note:
    return Note(f"Skipped {counted(len(firsts), 'line')} below the table: {listing(firsts, 3)}.", warning=True)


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
