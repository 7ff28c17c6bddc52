"""What the user says about a table's columns."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.names import find_column, listing, quote, require_columns
from edrcore.tables.schema.columns import COLUMN_TYPES, ColumnType

Task = Literal["regression", "classification"]


@dataclass(frozen=True)
class Roles:
    """What each column is for, where `prepare` and the splits should not work it out themselves.

    Parameters
    ----------
    target : str
        The column to predict.
    task : {"regression", "classification"}, optional
        By default it is told from the training target.
    features : sequence of str, optional
        By default, every number and category that has no other role, and a date along which the target has a trend.
    id_column : str, optional
        Copied to the output. By default, the first column that looks like an identifier.
    types : mapping or pairs, optional
        A column's type, in place of the detected one: "number", "category", "date", "identifier" or "free text".
    group_column : str or False, optional
        A person or a site, whose rows are always held out together. It is no feature, and may be in training only.
        By default it is an id that repeats. False means no groups.
    prediction_column : str, optional
        Another model's held-out predictions, in both tables, to be judged beside ours. It is no feature.
    gap_codes : sequence of float, optional
        Numbers such as -999 that stand for a missing value, in the features and the target.
    prediction_class : optional
        The class whose probability `prediction_column` holds. By default the training labels show which.
    weight_column : str, optional
        Survey weights, in either table or in both. It is no feature.

    Examples
    --------
    >>> from edrcore import Roles
    >>> Roles("price", features=["size", "zip"], types={"zip": "category"}).features
    ('size', 'zip')
    """

    target: str
    task: Task | None = None
    features: tuple[str, ...] | None = None
    id_column: str | None = None
    types: tuple[tuple[str, ColumnType], ...] = ()
    group_column: str | Literal[False] | None = None
    prediction_column: str | None = None
    gap_codes: tuple[float, ...] = ()
    prediction_class: Hashable | None = None
    weight_column: str | None = None

    def __post_init__(self) -> None:
        # Lists are welcome, but roles are cache keys and must hash.
        if self.features is not None:
            features = [self.features] if isinstance(self.features, str) else self.features
            object.__setattr__(self, "features", tuple(features))
        object.__setattr__(self, "types", tuple(dict(self.types).items()))
        try:
            object.__setattr__(self, "gap_codes", tuple(dict.fromkeys(map(float, np.atleast_1d(self.gap_codes)))))
        except (TypeError, ValueError):
            raise InputError(f"{quote(self.gap_codes)} cannot mark missing values. Give numbers, as -999.") from None
        if self.task not in (None, "regression", "classification"):
            raise InputError(f"There is no task {quote(self.task)}. Choose regression or classification.")
        if unknown := [kind for _, kind in self.types if kind not in COLUMN_TYPES]:
            raise InputError(f"There is no column type {listing(unknown)}. Choose from {listing(COLUMN_TYPES)}.")

    @classmethod
    def of(cls, roles: "Roles | str") -> "Roles":
        """Roles may be given as just the target's name."""
        return roles if isinstance(roles, Roles) else cls(roles)

    def spelled_as_in(self, table: pd.DataFrame) -> "Roles":
        """The same roles with the table's own spelling of each name."""

        def spelled(*names: str) -> list[str]:
            positions = require_columns(list(dict.fromkeys(map(str, names))), table.columns, "training table")
            return [table.columns[position] for position in positions]

        def optional(name: str | None) -> str | None:
            return None if name is None else spelled(name)[0]

        roles = replace(
            self,
            target=spelled(self.target)[0],
            features=None if self.features is None else tuple(spelled(*self.features)),
            id_column=optional(self.id_column),
            group_column=False if self.group_column is False else optional(self.group_column),
            prediction_column=optional(self.prediction_column),
            types=tuple((spelled(name)[0], kind) for name, kind in self.types),
        )
        weights = find_column(self.weight_column, table)  # which may be in the test table alone
        others = roles.id_column, roles.group_column, roles.prediction_column, weights
        if roles.target in (*others, *(roles.features or ())):
            raise InputError(f"{quote(roles.target)} is the target, so it cannot also have another role.")
        if (own := roles.prediction_column) is not None and own in (roles.group_column, roles.id_column):
            raise InputError(f"{quote(own)} holds predictions, so it cannot also hold groups or ids.")
        return roles
