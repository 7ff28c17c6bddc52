"""Tables from other libraries, and columns of dates in other forms, as pandas holds them."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype
from scipy import sparse
from sklearn.utils import check_array

from edrcore.errors import InputError
from edrcore.tables.limits import check_shape
from edrcore.tables.names import listing, quote


def as_frame(X: Any) -> Any:
    """A pandas, Polars or Arrow table as a pandas DataFrame with native dates. Arrays and lists come back unchanged."""
    if sparse.issparse(X):
        raise InputError("Sparse input is not supported. Give a dense table, such as X.toarray().")
    if not isinstance(X, pd.DataFrame):
        if not (hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema")):
            return X
        X = pa.table(X).to_pandas(date_as_object=False, ignore_metadata=True)
    for j, kind in enumerate(X.dtypes):
        if kind.kind == "c":
            raise InputError(f"Complex data not supported: {quote(X.columns[j])}. Split it into two columns.")
        if (kind == "object" or isinstance(kind, pd.ArrowDtype)) and (times := _native_times(X.iloc[:, j])) is not None:
            X = X.copy(deep=False)
            X.isetitem(j, times.array)
    return X


def frame_of_array(X: Any, *, allow_text: bool) -> pd.DataFrame:
    is_numeric = isinstance(X, np.ndarray) and X.dtype.kind in "biufc"
    try:
        array = check_array(X, dtype=object if allow_text and not is_numeric else np.float64, ensure_all_finite=False)
    except ValueError as error:
        raise InputError(f"Give X as a DataFrame, or as a 2-D array of numbers. {error}") from None
    check_shape(*array.shape)
    return as_frame(pd.DataFrame(array, copy=False))


def with_plain_axes(table: Any) -> pd.DataFrame:
    """The table with rows numbered from 0 and distinct text names."""
    if not isinstance(table := as_frame(table), pd.DataFrame):
        raise InputError("Give a table with named columns: a pandas or Polars DataFrame, or an Arrow table.")
    check_shape(*table.shape)
    if (names := pd.Index([str(name) for name in table.columns])).has_duplicates:
        raise InputError(f"More than one column is named {listing(names[names.duplicated()])}. Give each its own name.")
    return table.set_axis(names, axis=1).reset_index(drop=True)


def _native_times(column: pd.Series) -> pd.Series | None:
    if isinstance(column.dtype, pd.ArrowDtype):
        return pa.array(column).to_pandas(date_as_object=False) if column.dtype.kind in "mM" else None
    kind = infer_dtype(column)
    if kind in ("date", "datetime"):
        return pd.to_datetime(column, utc=True).dt.tz_localize(None)
    return pd.to_timedelta(column) if kind == "timedelta" else None
