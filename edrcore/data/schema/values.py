"""A column's values seen as labels or as numbers, whichever dtype they arrived in."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api import types

from edrcore.arrays import Floats, Ints
from edrcore.data.names import name_key

# Gaps in a column of numbers. Among categories most of these are answers: "None" may mean "no symptoms".
NUMBER_GAPS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "none", "nil", "missing", "?", ".", "-", "--", "–", "—", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
MANY_NUMBERS = 10  # more distinct numbers than this are measurements rather than codes

_WHOLE = re.compile(r"(-?\d+)\.0*")
_PADDED = re.compile(r"0\d+")


def label(value: object) -> str:
    """One spelling for 1, 1.0, "1" and " 1.0"."""
    text = unicodedata.normalize("NFC", str(value)).replace("\xa0", " ").strip()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def factorize(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's position among the column's distinct labels, with -1 for a gap or a blank, and those labels."""
    try:
        codes, values = column.factorize()
    except TypeError:  # cells that hold lists or dicts
        codes, values = column.astype("str").factorize()
    seen: dict[str, int] = {}
    merged = [seen.setdefault(text, len(seen)) if text else -1 for text in map(label, values.tolist())]
    return np.array([*merged, -1], np.intp)[codes], list(seen)


def count_labels(codes: Ints, n_labels: int) -> Ints:
    return np.bincount(codes + 1, minlength=n_labels + 1)[1:]


def match_labels(labels: Sequence[str], known: Sequence[str]) -> Ints:
    """Each label's position in `known`, or -1. Failing an exact match, case, spaces and leading zeros do not count."""
    exact = {text: position for position, text in enumerate(known)}
    found = [exact.get(text, -1) for text in labels]
    if -1 in found:
        loose = {_label_key(text): position for text, position in exact.items()}
        found = [at if at >= 0 else loose.get(_label_key(text), -1) for text, at in zip(labels, found, strict=True)]
    return np.array(found, np.intp)


def _label_key(text: str) -> str:
    key = name_key(text)
    return {"true": "1", "false": "0"}.get(key) or (key.lstrip("0") or "0" if key.isdigit() else key)


def is_quantity(column: pd.Series) -> bool:
    """Whether the values are numbers, booleans, times or durations as they stand, with no text to interpret."""
    if column.dtype == object:
        return types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
    return column.dtype.kind in "biufmM"


def parse_labels(labels: Sequence[str]) -> tuple[Floats, np.ndarray]:
    """Labels as numbers, and which of them are neither a number nor a mark for a gap."""
    text = pd.Series(labels, dtype="str").str.lower()
    numbers = pd.to_numeric(text.replace({"true": "1", "false": "0"}), errors="coerce").to_numpy(float, na_value=np.nan)
    return numbers, np.isnan(numbers) & ~text.isin(NUMBER_GAPS).to_numpy()


def to_numbers(column: pd.Series) -> tuple[Floats, pd.Series]:
    """The column as floats, with times in days since 1970, and the cells of text that had to become gaps."""
    if column.dtype.kind in "mM":
        since = column - pd.Timestamp(0, tz=column.dt.tz and "UTC").as_unit("s") if column.dtype.kind == "M" else column
        return since.dt.total_seconds().to_numpy(float, na_value=np.nan) / 86_400, column.iloc[:0]
    if is_quantity(column):
        return column.to_numpy(float, na_value=np.nan), column.iloc[:0]
    codes, labels = factorize(column)
    numbers, is_text = parse_labels(labels)
    return np.append(numbers, np.nan)[codes], column[np.append(is_text, False)[codes]]


def are_numbers(codes: Ints, labels: Sequence[str]) -> bool:
    """Whether a factorized column of text is numbers, but for some slips. Few whole numbers alone may well be codes."""
    if sum(text.lstrip("-+.")[:1].isdigit() for text in labels[:100]) < 2 or any(map(_PADDED.fullmatch, labels)):
        return False
    numbers, is_text = parse_labels(labels)
    is_number = ~np.isnan(numbers)
    if is_number.sum() > MANY_NUMBERS:
        return bool(is_number.sum() >= 4 * is_text.sum())
    if is_number.all():
        return any("." in text for text in labels)
    counts = count_labels(codes, len(labels))
    return bool(is_number.sum() > 1 and counts[~is_number].sum() <= counts.sum() / 20)
