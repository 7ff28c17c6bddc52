"""A column's values seen as labels or as numbers, whichever dtype they arrived in."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api import types

from edrcore.arrays import Floats, Ints
from edrcore.tables.names import name_key

_SHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!")
MISSING_TEXT = frozenset(("", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "\\N", "?", *_SHEET_ERRORS))
# Among categories many of these are answers: "None" may mean "no symptoms". Stata and SAS write ".a" to ".z".
MISSING_NUMBER = re.compile(
    r"(?i)[-–—.:?*#_/]*|\.[a-z]|n\.?/?a\.?|nan|<na>|\(?(null|blank|missing)\)?|none|nil|\\n|#n/a|#[a-z/0]+[!?]|err:\d+"
)
FEW_LEVELS = 20  # this many distinct values can be categories, whatever the column is called
MANY_NUMBERS = 10  # more distinct numbers than this are measurements rather than codes

_WHOLE = re.compile(r"(-?\d+)\.0*")
_IDLE = re.compile(r"(?<!\d) | (?!\d)|(?<=[^.])\.$")  # spaces, except between digits, and a final dot
_DECIMAL = re.compile(r"[-+]?\d{1,9}\.\d{1,6}")


def label(value: object) -> str:
    """One spelling for 1, 1.0, "1" and " 1.0"."""
    text = unicodedata.normalize("NFC", str(value)).replace("\xa0", " ").strip()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def factorize(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's position among the column's distinct labels, with -1 where it has none, and those labels."""
    try:
        codes, values = column.factorize()
    except TypeError:  # cells that hold lists or dicts
        codes, values = column.astype("str").factorize()
    seen: dict[str, int] = {}
    merged = [seen.setdefault(text, len(seen)) if text else -1 for text in map(label, values.tolist())]
    return np.array([*merged, -1], np.intp)[codes], list(seen)


def count_labels(codes: Ints, n_labels: int) -> Ints:
    return np.bincount(codes + 1, minlength=n_labels + 1)[1:]


def usual_spellings(codes: Ints, labels: Sequence[str]) -> list[str]:
    """For each label, the commonest of the labels that differ from it only in case, spacing or a final dot."""
    counts = count_labels(codes, len(labels))
    keys = [_spelling_key(text) for text in labels]
    usual: dict[str, str] = {}
    for at in sorted(range(len(labels)), key=lambda at: (-counts[at], labels[at])):
        usual.setdefault(keys[at], labels[at])
    # Where nothing else tells the labels apart, as with the genotypes AA, Aa and aa, the spelling is the meaning.
    return [usual[key] for key in keys] if len(usual) > 1 else list(labels)


def match_labels(labels: Sequence[str], known: Sequence[str]) -> Ints:
    """Each label's position in `known`, or -1. Failing an exact match, spelling and idle zeros do not count."""
    exact = {text: position for position, text in enumerate(known)}
    found = [exact.get(text, -1) for text in labels]
    for key in (_spelling_key, _value_key):
        if -1 in found:
            loose = {key(text): position for text, position in exact.items()}
            found = [at if at >= 0 else loose.get(key(text), -1) for text, at in zip(labels, found, strict=True)]
    return np.array(found, np.intp)


def _spelling_key(text: str) -> str:
    return _IDLE.sub("", name_key(text))


def _value_key(text: str) -> str:
    """What is left of a label once a spreadsheet has taken it for a number."""
    key = _spelling_key(text)
    if _DECIMAL.fullmatch(key.replace(",", ".")):
        return label(float(key.replace(",", ".")))
    if (digits := key.removeprefix("+")).isdigit():
        return digits.lstrip("0") or "0"
    return {"true": "1", "false": "0"}.get(key, key)


def is_quantity(column: pd.Series) -> bool:
    """Whether the values are numbers, booleans, times or durations as they stand, with no text to interpret."""
    if column.dtype == object:
        return types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
    return column.dtype.kind in "biufmM"


def to_numbers(column: pd.Series) -> Floats:
    """A quantity as floats, with times in days since 1970."""
    if column.dtype.kind in "mM":
        since = column - pd.Timestamp(0, tz=column.dt.tz and "UTC").as_unit("s") if column.dtype.kind == "M" else column
        return since.dt.total_seconds().to_numpy(float, na_value=np.nan) / 86_400
    return column.to_numpy(float, na_value=np.nan)
