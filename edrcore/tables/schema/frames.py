"""Tables from other libraries, and columns of dates in other forms, as pandas holds them."""

from typing import Any

import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype
from scipy import sparse

from edrcore.errors import InputError


def as_frame(X: Any) -> Any:
    """A pandas, Polars or Arrow table as a pandas DataFrame with native dates. Arrays and lists come back unchanged."""
    if sparse.issparse(X):
        raise InputError("Sparse input is not supported. Give a dense table, such as X.toarray().")
    if not isinstance(X, pd.DataFrame):
        if not (hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema")):
            return X
        X = pd.DataFrame(dict(enumerate(map(_from_arrow, (table := pa.table(X)).columns))))
        X.columns = pd.Index(table.column_names)
    for j, kind in enumerate(X.dtypes):
        if (kind == "object" or isinstance(kind, pd.ArrowDtype)) and (times := _native_times(X.iloc[:, j])) is not None:
            X = X.copy(deep=False)
            X.isetitem(j, times.array)
    return X


def _from_arrow(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(column.type):  # Polars numbers its categories with a type that pandas does not take
        labels = [label for chunk in column.chunks for label in chunk.to_pylist()]
        return pd.Series(labels, dtype="category")
    return column.to_pandas(date_as_object=False)


def _native_times(column: pd.Series) -> pd.Series | None:
    if isinstance(column.dtype, pd.ArrowDtype):
        return _from_arrow(pa.chunked_array(pa.array(column))) if column.dtype.kind in "mM" else None
    kind = infer_dtype(column)
    if kind in ("date", "datetime"):
        return pd.to_datetime(column, utc=True).dt.tz_localize(None)
    return pd.to_timedelta(column) if kind == "timedelta" else None
