"""From delimited text to rows of cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from edrcore.errors import InputError
from edrcore.tables.limits import check_shape
from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.files import HEAD_ROWS, SAVE_AS, Row, decoded

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
_LONGEST_LINE = 1 << 21
_DOCUMENT = re.compile(r"\s*(%PDF|\{\s*[\"\\]|\[\s*[\[{]|<(!doctype|\?xml|html|table))", re.IGNORECASE)
_BINARY = re.compile(r"^[^\n]*\x00|[\x01-\x06]")


def text_rows(raw: bytes, separator: str | None, encoding: str | None, notes: list[Note]) -> tuple[Iterator[Row], str]:
    """The rows of a delimited file, and its separator."""
    lines = iter(partial(decoded(raw, encoding, notes).readline, _LONGEST_LINE), "")
    head = [line.lstrip("\ufeff") for line in islice(lines, 1)]
    if head and len(head[0]) == _LONGEST_LINE:
        raise InputError(f"The file's first line is too long to be a row of a table. {SAVE_AS}")
    head += islice(lines, HEAD_ROWS)
    if _DOCUMENT.match("".join(head)) or _BINARY.search("".join(head)):
        raise InputError(
            f"The file is not a table: it looks like a document, JSON or binary data. {SAVE_AS} "
            "If it is one, set the encoding option."
        )
    separator = _find_separator(head) if separator is None else _named_separator(separator)
    width = _usual_width(head, separator)[0]
    check_shape(_n_rows_below(head, raw, separator, width), width)
    return _split(chain(head, lines), separator, width), separator


def _n_rows_below(head: list[str], raw: bytes, separator: str, width: int) -> int:
    """The rows under the header, reckoned from the line ends, so that an oversized file is refused at once."""
    n_ends = max(raw.count(b"\n"), raw.count(b"\r"))
    n_blank_at_end = max(map(raw[len(raw.rstrip()) :].count, (b"\n", b"\r")))
    n_later = n_ends - n_blank_at_end + 1 - len(head)
    if n_later <= 0 or len(head) < HEAD_ROWS:
        return 0

    def n_full(lines: list[str]) -> int:
        return sum(bool(line.strip(f" \n{separator}")) and line.count(separator) >= width - 1 for line in lines)

    lower = head[len(head) // 2 :]  # clear of any titles
    return n_full(head) - 1 + n_later * n_full(lower) // len(lower)


def _named_separator(separator: str) -> str:
    character = SEPARATORS.get(separator.lower(), separator.replace("\\t", "\t"))
    if len(character) != 1 or character in '"\r\n':
        remedy = f"Give one character, or one of {listing(SEPARATORS)}."
        raise InputError(f"{quote(separator)} cannot be the separator. {remedy}")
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


def _split(lines: Iterator[str], separator: str, width: int) -> Iterator[Row]:
    """Quotation marks enclose cells, except on a line where they cannot: there they are text, as in `"Big" one`."""
    taken: list[str] = []  # the lines of the row being read
    again: deque[str] = deque()  # lines that a stray quotation mark had swallowed

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line.replace("\0", "")

    number = 1
    while True:
        with suppress(csv.Error):
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and separator == "\t" and _are_whole_rows(taken, width):
                    break
                yield number, cells
                number += len(taken)
                taken.clear()
            else:
                return
        yield number, _with_stray_quotes(taken[0], separator, number)
        number += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether what reads as one cell of several lines is rows, between an opening mark and an inch mark."""
    return all(line.count("\t") == width - 1 > 0 and re.search(r"\d", line) for line in lines)


def _with_stray_quotes(line: str, separator: str, number: int) -> list[str]:
    # Tab-separated files often quote nothing. In any other, a mark that is never closed is a fault.
    if len(line) > csv.field_size_limit() or (separator != "\t" and line.count('"') % 2):
        raise InputError(
            f"Line {number:,} has a quotation mark that is not closed at the end of its cell, or an overlong cell. "
            "Correct the line, or set the separator option."
        )
    mark = re.escape(separator)
    cells = re.findall(rf'(?: *"((?:[^"]|"")*)" *|([^{mark}]*)){mark}', line.rstrip("\n") + separator)
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]
