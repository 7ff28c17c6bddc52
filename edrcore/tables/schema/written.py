"""What reading changed in a file: `01` became 1, `TRUE` became True, `NA` became missing, and empty rows went.

`read_table` returns a plain DataFrame of numbers, from which `prepare` must still give results as the file wrote them.
Only the table's `attrs` can take this from one to the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from edrcore.tables.names import name_key
from edrcore.tables.schema.values import factorize

_KEY = "edrcore"


@dataclass(frozen=True)
class WrittenColumn:
    forms: dict[str, str] = field(default_factory=dict)  # the usual written form of each label that differs from it
    merged: tuple[str, ...] = ()  # two cells that became one number, such as 1.1 and 1.10
    only_mark: str = ""  # how every missing value among words was written, if all alike
    marks: pd.Series | None = field(default=None, compare=False)  # by row, each missing value that was not empty
    na_is_missing: bool = False  # whether the file also has NA among numbers, which shows what it means by it
    unit: str = ""  # the currency or per cent sign that was taken off
    decimal: str = ""  # the mark that the file's numbers use, if known


class _Record(dict):
    """An empty dict to whatever saves `attrs` as JSON, so that a Parquet file never holds a dropped column's cells."""

    columns: dict[str, WrittenColumn]
    empty_rows: tuple[int, ...]
    n_rows: int

    def __deepcopy__(self, memo: dict) -> "_Record":
        return self  # pandas copies `attrs` at every step, and this never changes


def record_written(table: pd.DataFrame, columns: dict[str, WrittenColumn], empty_rows: Sequence[int]) -> None:
    record = table.attrs[_KEY] = _Record()
    record.columns = {name_key(name): column for name, column in columns.items()} | columns
    record.empty_rows, record.n_rows = tuple(empty_rows), len(table)


def record_of(table: pd.DataFrame) -> tuple[dict[str, WrittenColumn], tuple[int, ...]] | None:
    """What `record_written` would need to give a copy of the table the same record."""
    record = table.attrs.get(_KEY)
    return (record.columns, skipped_rows(table)) if isinstance(record, _Record) else None


def as_written(column: pd.Series) -> WrittenColumn:
    columns = getattr(column.attrs.get(_KEY), "columns", {})
    return columns.get(column.name) or columns.get(name_key(column.name), WrittenColumn())


def skipped_rows(table: object) -> tuple[int, ...]:
    """Where the file had empty rows among the table's, from 0, unless the table has since been cut or sorted."""
    if not isinstance(table, pd.DataFrame) or not isinstance(record := table.attrs.get(_KEY), _Record):
        return ()
    return record.empty_rows if table.index.equals(pd.RangeIndex(record.n_rows)) else ()


def with_empty_rows(results: pd.DataFrame, positions: Sequence[int]) -> pd.DataFrame:
    """Results with a row for each row of the file, so that they can be pasted beside it."""
    if not positions:
        return results
    lines = np.arange(len(results) + len(positions))
    # Whole numbers and booleans need types that can be missing, or 17 would come out as 17.0.
    nullable = {"i": "Int64", "b": "boolean"}
    whole = {name: nullable[dtype.kind] for name, dtype in results.dtypes.items() if dtype.kind in nullable}
    return results.astype(whole).set_axis(np.delete(lines, list(positions))).reindex(lines)


def ids_as_written(table: pd.DataFrame, id_column: str | None) -> pd.Series | None:
    if id_column is None or id_column not in table.columns:
        return None
    ids = table[id_column]
    written = as_written(ids)
    if written.forms or (ids.dtype.kind == "f" and (ids % 1 > 0).any() and (ids % 1 == 0).any()):
        codes, labels = factorize(ids)
        texts = np.array([*(written.forms.get(text, text) for text in labels), None], object)
        return pd.Series(texts[codes], ids.index, "str", ids.name)
    if written.only_mark and ids.dtype == "str":  # NA is Namibia
        return ids.fillna(written.only_mark)
    # A missing value turns whole numbers into floats, which would come out as 17.0.
    return ids.convert_dtypes() if ids.dtype.kind == "f" and ids.hasnans else ids
