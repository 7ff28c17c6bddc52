"""Which of a file's first rows holds the column names, if any does.

Columns of numbers tell most: a row with words where the rows below have numbers is a header.
"""

from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest

from edrcore.errors import InputError
from edrcore.tables.reading.files import Row
from edrcore.tables.schema.parsers.grammar import is_number
from edrcore.tables.schema.values import MISSING_NUMBER


def is_word(cell: str) -> bool:
    return not (is_number(cell) or MISSING_NUMBER.fullmatch(cell))


def are_mostly_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) > sum(map(is_word, cells))


def _n_filled(cells: list[str]) -> int:
    """The first cell always counts, since an index column has no name."""
    return 1 + sum(map(bool, cells[1:]))


@dataclass(frozen=True)
class Body:
    """What the later rows of a sample look like, clear of any titles."""

    used: list[int]  # the columns that hold anything
    numeric: list[int]

    @classmethod
    def of(cls, head: list[Row]) -> "Body":
        columns = zip_longest(*(cells for _, cells in head[len(head) // 2 :]), fillvalue="")
        filled = {j: list(filter(None, column)) for j, column in enumerate(columns) if any(column)}
        return cls(list(filled), [j for j, cells in filled.items() if are_mostly_numbers(cells[:25])])

    def is_spanned_by(self, cells: list[str]) -> bool:
        """Whether a row is as wide as the table, unlike a title."""
        return (_n_filled(cells) if self.used[0] == 0 else sum(map(bool, cells))) > len(self.used) / 2

    def in_numeric(self, cells: list[str]) -> tuple[list[str], list[str]]:
        """The numbers and the words that a row has in the numeric columns."""
        own = [cells[j] for j in self.numeric if j < len(cells)]
        return list(filter(is_number, own)), list(filter(is_word, own))

    def fits(self, cells: list[str]) -> bool:
        numbers, words = self.in_numeric(cells)
        return len(numbers) > len(words)


def find_header(head: list[Row], body: Body, header: bool | int | None) -> tuple[int, bool]:
    """The position in `head` of the table's first row, and whether that row holds the names."""
    if header and header is not True:
        if header not in (lines := [line for line, _ in head]):
            raise InputError(f"Line {header} is blank or far from the top. Set the header option to the names' line.")
        return lines.index(header), True
    wide = [at for at, (_, cells) in enumerate(head) if body.is_spanned_by(cells)] or [0]
    fitting = (body.fits(cells) and body.is_spanned_by(cells) for _, cells in head)
    data_start = next((at for at, pair in enumerate(pairwise(chain(fitting, [True]))) if all(pair)), len(head))
    if not body.numeric:  # then only its width tells the header from a title
        above = [at for at in wide[:10] if _n_filled(head[at][1]) >= len(body.used)][:1] or wide[:1]
    else:
        above = [at for at in wide if at < data_start and body.in_numeric(head[at][1])[1]]
    if header is not None and not header:
        return (above if body.numeric and above else wide)[0], False
    if above:
        return max(above, key=lambda at: _likeness_to_header(head, at)), True
    line, cells = head[first := wide[0]]
    numbers, words = body.in_numeric(cells)
    if header or not numbers or _are_names(numbers, [body.in_numeric(cells)[0] for _, cells in head[first + 1 :]]):
        return first, True
    if words:
        raise InputError(
            f"Line {line} has both numbers and words above columns of numbers, so it could be names or data. "
            "Set the header option to say whether the file has a header."
        )
    return first, False


def _likeness_to_header(head: list[Row], at: int) -> tuple:
    """Fullest first. Of equals, the one below a blank line, else the top one: units come under names."""
    line, cells = head[at]
    is_remark = cells[0].startswith("# ") or cells[0].endswith(":")
    is_repeat = any(cells == earlier for _, earlier in head[:at])
    n_names = sum(bool(cell) and not is_number(cell) for cell in cells)
    return not is_repeat, n_names + (not cells[0]), not is_remark, line - at, -at


def _are_names(numbers: list[str], below: list[list[str]]) -> bool:
    """Numbers that count up above rows that do not. Among whole numbers, a mere 0, 1 or 1, 2 is likely by chance."""
    by_chance = len("".join(numbers)) == 2 and all(map(str.isdecimal, chain(*below)))
    return _count_up(numbers) and not any(map(_count_up, below)) and not by_chance


def _count_up(cells: list[str]) -> bool:
    """Whether numbers could be names, such as 0, 1, 2 or years."""
    if len(cells) < 2 or not all(map(str.isdecimal, cells)):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    return (steps == {1} and int(cells[0]) <= 1) or (min(steps) > 0 and 1800 <= int(cells[0]) < int(cells[-1]) <= 2100)
