"""Keeping how a column's cells were written, in case it turns out to hold ids or classes."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from edrcore.tables.limits import MAX_CLASSES
from edrcore.tables.schema.columns import is_named_as_id
from edrcore.tables.schema.values import label

SMALL_TABLE = 200_000  # cells; in a larger table, only the likely ids and classes are worth the time

_AS_PYTHON_WRITES = r"^(|True|False|-?(0|[1-9]\d*)(\.\d*[1-9])?)$"
_PADDED_BY_READING = r"\d[.,]\d{3}0$"  # see `workbook._cell_text`


def written_forms(
    name: str, cells: pa.ChunkedArray, values: pd.Series, *, is_small: bool, is_sheet: bool
) -> tuple[dict[str, str], tuple[str, ...]]:
    """The usual form of each value that Python would write otherwise, and two forms of one value if there are any."""
    is_whole = values.dtype.kind == "i"
    if not (is_small or is_whole or is_named_as_id(name) or values[:1_000].nunique() <= MAX_CLASSES):
        return {}, ()
    if pc.all(pc.match_substring_regex(cells, _AS_PYTHON_WRITES)).as_py():
        return {}, ()
    pairs = pd.DataFrame({"value": values, "text": pd.Series(cells, dtype="str")}).dropna()
    if is_sheet:
        pairs = pairs[~pairs["text"].str.contains(_PADDED_BY_READING)]
    distinct = pairs.value_counts().index
    usual: dict[str, str] = {}
    merged: tuple[str, ...] = ()
    for value, text in distinct:
        first = usual.setdefault(label(value), text)
        if first != text and not merged and values.dtype.kind == "f" and value % 1:
            merged = (first, text)
    return {key: text for key, text in usual.items() if key != text}, merged
