"""One sheet of a workbook, whichever format it came from."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from edrcore.tables.note import Note

CODE_FORMAT = re.compile(r"00+(\\?[- ]0+)*")  # a number format that shows leading zeros, as for a postcode


@dataclass(frozen=True)
class Sheet:
    title: str
    rows: Callable[[], Iterator[list]]  # from the cell A1 on, with "" for an empty cell
    merges: Sequence[tuple[range, slice]]  # the rows and the columns of each merged cell
    doubts: Sequence[Note] = ()


def as_code(number: object, pattern: str) -> object:
    """A whole number as a `CODE_FORMAT` shows it."""
    if not (isinstance(number, int | float) and number >= 0 == number % 1):
        return number
    digits = list(f"{number:0{pattern.count('0')}.0f}")
    shown = [digits.pop() if mark == "0" else mark for mark in reversed(pattern.replace("\\", ""))]
    return "".join(digits + shown[::-1])
