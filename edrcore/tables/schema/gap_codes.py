"""Numbers such as -999 that look like a code for a missing value, rather than a measurement."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from edrcore.arrays import Floats
from edrcore.tables.names import counted, listing
from edrcore.tables.note import Note
from edrcore.tables.schema.parsers import Parser
from edrcore.tables.schema.values import MANY_NUMBERS, label

_USUAL_CODE = re.compile(r"-?(9+[5-9]|9{3,}\d|8{2,}|7{2,}|6{3,})(\.(9+|25))?|-[1789]|-9\.9+")
_MOST_CODES = 3  # at one end of a column, as with 97, 98 and 99 for three kinds of non-answer


def codes_in_use(tables: Collection[pd.DataFrame], parsers: Sequence[Parser]) -> list[Note]:
    """Where each number that is read as a missing value stands."""
    found: dict[float, list[str]] = {}
    for parser in parsers:
        for code in parser.gap_codes:
            columns = (table[parser.name] for table in tables if parser.name in table)
            is_there = any(column.isin([code, label(code)]).any() for column in columns)
            found.setdefault(code, []).extend([parser.name] * is_there)
    places = {code: f" in {listing(names)}" if names else "" for code, names in found.items()}
    return [Note(f"Read {label(code)} as a missing value{place}.") for code, place in places.items()]


def suspected_codes(tables: Sequence[pd.DataFrame], y: pd.Series) -> list[Note]:
    """One warning for each code, over the features of all the tables and the training target."""
    found: dict[float, dict[str, int]] = {}
    for name in [*tables[0].select_dtypes("float").columns, *([y.name] if y.dtype.kind in "if" else [])]:
        values = y.to_numpy(float) if name == y.name else np.concatenate([table[name] for table in tables])
        for code, count in _codes_in(values[~np.isnan(values)]).items():
            found.setdefault(code, {})[str(name)] = count
    return [
        Note(
            f"{label(code)} stands in {counted(sum(counts.values()), 'cell')} of {listing(counts)}, far from the other "
            f"values, and is used as a real number. If it stands for a missing value, have it read as one.",
            warning=True,
            gap_code=code,
        )
        for code, counts in found.items()
    ]


def _codes_in(values: Floats) -> dict[float, int]:
    distinct, counts = np.unique(values, return_counts=True)
    n_low, n_high = (_n_leading(distinct[::way], counts[::way]) for way in (1, -1))
    # The most values at each end that all lie far from what is left.
    choices = [(low, high) for low in range(n_low + 1) for high in range(n_high + 1) if low + high]
    for low, high in sorted(choices, key=sum, reverse=True):
        rest = distinct[low : len(distinct) - high]
        ends = [*range(low), *range(len(distinct) - high, len(distinct))]
        if len(rest) > 1 and all(_is_far(float(distinct[at]), counts[at], rest) for at in ends):
            return {float(distinct[at]): int(counts[at]) for at in ends}
    return {}


def _n_leading(distinct: Floats, counts: np.ndarray) -> int:
    """How many values at the start could be codes: usual ones, or whole numbers that repeat."""
    for at, (value, count) in enumerate(zip(distinct[:_MOST_CODES], counts, strict=False)):
        if not (_USUAL_CODE.fullmatch(label(value)) or (count >= 3 and value != 0 and value % 1 == 0)):
            return at
    return min(len(distinct), _MOST_CODES)


def _is_far(value: float, count: int, rest: Floats) -> bool:
    distance, spread = max(rest[0] - value, value - rest[-1]), rest[-1] - rest[0]
    if not _USUAL_CODE.fullmatch(label(value)):
        return bool(len(rest) > MANY_NUMBERS and distance > 3 * spread)
    # Among quantities that are never negative, a negative code need not be far to stand out.
    is_impossible = value < 0 <= rest[0] and count > 1 and (value < -9 or (rest[0] > 0 and len(rest) > 2))
    return bool(is_impossible or distance > (1 if count > 1 else 5) * spread)
