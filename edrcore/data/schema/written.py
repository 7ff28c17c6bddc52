"""How a file wrote the cells that reading changed: `01` became 1, `TRUE` became True and `NA` became a gap.

`read_table` leaves this in the table's `attrs`, so that ids and classes can go out as they came in.
"""

import numpy as np
import pandas as pd

from edrcore.data.names import name_key
from edrcore.data.schema.values import factorize

GAP = ""  # the label under which a column's mark for a gap is kept
_KEY = "edrcore.written"


class _Shared(dict):
    """pandas copies `attrs` deeply at every step. These never change, so one copy serves."""

    def __deepcopy__(self, memo: dict) -> "_Shared":
        return self


def record_written(table: pd.DataFrame, forms: dict[str, dict[str, str]]) -> None:
    """`forms` gives, for each column, the written form of each label that differs from it."""
    if kept := {name_key(name): own for name, own in forms.items() if own}:
        table.attrs[_KEY] = _Shared(kept)


def written_forms(column: pd.Series) -> dict[str, str]:
    return column.attrs.get(_KEY, {}).get(name_key(column.name), {})


def ids_as_written(table: pd.DataFrame, id_column: str | None) -> pd.Series | None:
    if id_column is None or id_column not in table.columns:
        return None
    ids = table[id_column]
    forms = written_forms(ids)
    if forms.keys() - {GAP} or (ids.dtype.kind == "f" and (ids % 1 > 0).any()):
        codes, labels = factorize(ids)
        texts = np.array([*(forms.get(text, text) for text in labels), None], object)
        return pd.Series(texts[codes], ids.index, "str", ids.name)
    if forms:  # an id of NA is an id
        return ids.convert_dtypes().astype("str").fillna(forms[GAP])
    # A gap turns whole numbers into floats, which would come out as 17.0.
    return ids.convert_dtypes() if ids.dtype.kind == "f" and ids.hasnans else ids
