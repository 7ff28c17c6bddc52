"""Some rows, with whatever else is known about each."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from edrcore.tables.schema.encoding import Table


@dataclass(frozen=True, eq=False)
class Dataset:
    """Training rows, test rows or next month's. Every field has one entry for each row, in order."""

    X: Table  # as the user has it: a model's schema finds and parses the features
    y: ArrayLike | None = None  # may have missing values, unless these are training rows
    groups: ArrayLike | None = None  # rows of one group are always held out together
    weights: ArrayLike | None = None  # survey weights: how many of the population each row stands for
