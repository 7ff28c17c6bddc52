"""One encoder for both tables: arrays or DataFrames to a standardised float matrix."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from edrcore.arrays import Floats
from edrcore.data.problem import Note

Table = pd.DataFrame | ArrayLike


@dataclass(frozen=True, eq=False)
class Encoder:
    """Encoded column j is (value - mean[j]) / scale[j], where the value is a number in the user's units or 0/1."""

    columns: tuple[str, ...]  # the input columns
    names: tuple[str, ...]  # the encoded columns: "age", "sex = F"
    sources: tuple[str, ...]  # the input column behind each encoded one
    is_indicator: np.ndarray
    mean: Floats
    scale: Floats
    notes: tuple[Note, ...] = ()

    @classmethod
    def fit(cls, X: Table) -> "Encoder":
        values = np.asarray(X, float)
        names = (
            tuple(map(str, X.columns))
            if isinstance(X, pd.DataFrame)
            else tuple(f"x{j}" for j in range(values.shape[1]))
        )
        scale = values.std(axis=0)
        return cls(names, names, names, np.zeros(len(names), bool), values.mean(axis=0), np.where(scale > 0, scale, 1))

    def transform(self, X: Table) -> Floats:
        return (np.asarray(X, float) - self.mean) / self.scale
