"""Survey weights: how many of the population each row stands for."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.tables.names import find_column
from edrcore.tables.schema.parsers.numbers import NumberParser


def checked_weights(weights: ArrayLike | None, n_rows: int, where: str) -> Floats | None:
    """A row is named by its position from 1 or, in a Series of whole numbers such as `prepare` gives, by its index."""
    if weights is None:
        return None
    weights = weights if isinstance(weights, pd.Series) else np.asarray(weights)
    if np.ndim(weights) != 1 or len(cells := pd.Series(weights)) != n_rows:
        raise InputError(
            f"The {where} has {n_rows:,} rows, and weights of shape {np.shape(weights)}. Give one for each row."
        )
    values = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    if len(wrong := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))):
        row = 1 + (cells.index[wrong[0]] if cells.index.dtype.kind == "i" else wrong[0])
        what = "no weight" if np.isnan(values[wrong[0]]) else f"the weight {values[wrong[0]]:g}"
        raise InputError(f"Row {row:,} of the {where} has {what}. Give every row a number, 0 or more.")
    if not values.any():
        raise InputError(f"Every weight in the {where} is zero. Give some rows a weight above zero.")
    return values


def read_weights(name: str | None, table: pd.DataFrame, where: str) -> Floats | None:
    if (column := find_column(name, table)) is None:
        return None
    return checked_weights(NumberParser.fit([table[column]]).read(table[column])[0], len(table), where)
