"""Finding columns by name, and quoting the user's names and values in messages."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from edrcore.errors import InputError


def name_key(name: object) -> str:
    """What two spellings of one name share: case, extra spaces and how an accent is stored do not count."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).split()).casefold()


def quote(value: object, at_most: int = 60) -> str:
    text = " ".join(str(value).split())
    return f'"{text}"' if len(text) <= at_most else f'"{text[: at_most - 3]}..."'


def listing(values: Iterable[object], at_most: int = 8) -> str:
    values = list(values)
    parts = [*map(quote, values[:at_most]), *[f"{len(values) - at_most:,} more"] * (len(values) > at_most)]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def counted(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def number(value: float, spec: str = "") -> str:
    """With the minus sign that charts have. By default three significant digits, and no exponent at everyday sizes."""
    return re.sub("^-", "−", format(value, spec or (",.0f" if 999.5 <= abs(value) < 1e9 else "z.3g")))


def find_columns(wanted: Sequence[str], available: Iterable[object]) -> list[int | None]:
    """The position of each wanted column, or None. An exact match wins, and no column answers to two names."""
    names = [str(name) for name in available]
    if names == list(wanted):
        return list(range(len(names)))
    claimed = set(wanted)
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        exact.setdefault(name, []).append(position)
        if name not in claimed:
            loose.setdefault(name_key(name), []).append(position)
    found: list[int | None] = []
    for name in wanted:
        matches = exact.get(name) or loose.pop(name_key(name), [])
        if len(matches) > 1:
            raise InputError(f"More than one column could be {quote(name)}. Rename or remove all but one.")
        found.append(matches[0] if matches else None)
    return found


def find_column(name: object, available: Iterable[Any]) -> str | None:
    """A table's own spelling of a name, or None if it has no such column, or no name is given."""
    names = list(available)
    at = None if name is None else find_columns([str(name)], names)[0]
    return None if at is None else names[at]


def require_columns(wanted: Sequence[str], available: Iterable[object], table: str = "table") -> list[int]:
    """As `find_columns`, but a missing column is an error. `table` is what the message calls the table."""
    names = list(available)
    found = find_columns(wanted, names)
    if missing := [name for name, position in zip(wanted, found, strict=True) if position is None]:
        others = [name for position, name in enumerate(names) if position not in found]
        hint = f" {'Its other columns are' if others != names else 'It has'} {listing(others)}." * bool(others)
        raise InputError(f"The {table} has no column {listing(missing)}: check the name, or do without it.{hint}")
    return [position for position in found if position is not None]
