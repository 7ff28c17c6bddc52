"""One table made ready to be dealt into training and test rows."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from edrcore.arrays import Ints
from edrcore.data.limits import MIN_TEST_ROWS, MIN_TRAIN_ROWS, check_enough_rows, check_shape
from edrcore.data.names import quote
from edrcore.data.problem import Note, Problem
from edrcore.data.schema.doubts import copies_of_target
from edrcore.data.schema.encoding import Encoder
from edrcore.data.schema.features import choose_features, convert, ids_as_written
from edrcore.data.schema.roles import Roles, with_plain_axes
from edrcore.data.schema.target import read_target, require_variation
from edrcore.errors import InputError


class LabelledRows:
    """The rows of one table that have a target, converted once and then dealt into problems."""

    def __init__(self, table: pd.DataFrame, roles: Roles, no_features: list[Hashable]) -> None:
        check_enough_rows(len(table), len(table))
        self.y, self.task, notes = read_target(table[roles.target], roles.task, dict(roles.types).get(roles.target))
        if len(self.y) < MIN_TRAIN_ROWS + MIN_TEST_ROWS:
            raise InputError(f"Too few rows to split: {len(self.y)}. Give at least {MIN_TRAIN_ROWS + MIN_TEST_ROWS}.")
        require_variation(self.y, self.task)
        self.positions = self.y.index.to_numpy()
        labelled = table.iloc[self.positions]
        features, id_column, choices = choose_features(labelled, roles)
        if roles.features is None:
            features = {name: kind for name, kind in features.items() if name not in no_features}
        (self.X,), conversions = convert({"table": labelled}, features)
        self.encoder = Encoder.fit(self.X)
        ids = ids_as_written(table, id_column)
        self.ids = (row_numbers(table) if ids is None else ids).iloc[self.positions]
        if id_column not in no_features and self.ids.dropna().duplicated().any():
            leak = "rows with one id can fall in both tables, which flatters the test scores"
            notes.append(Note(f"Values of {quote(id_column)} repeat, so {leak}.", warning=True))
        self.notes = (*notes, *choices, *conversions, *copies_of_target(self.X, self.y, self.task))

    def training_size(self, asked: int | None, default: int) -> int:
        n_train = max(default, MIN_TRAIN_ROWS) if asked is None else asked
        most = len(self.y) - MIN_TEST_ROWS
        if not MIN_TRAIN_ROWS <= n_train <= most:
            raise InputError(f"This table cannot give {n_train:,} training rows. Choose {MIN_TRAIN_ROWS} to {most:,}.")
        return n_train

    def problem(self, train: Ints, test: Ints, story: str) -> Problem:
        check_enough_rows(len(train), len(test))
        y = take(self.y, train)
        require_variation(y, self.task)
        X, X_test = (self.X.iloc[rows].reset_index(drop=True) for rows in (train, test))
        ids = take(self.ids, train), take(self.ids, test)
        return Problem(X, y, X_test, self.task, take(self.y, test), *ids, notes=(Note(story), *self.notes))


def checked_table(table: pd.DataFrame, roles: Roles | str) -> tuple[pd.DataFrame, Roles]:
    check_shape(*table.shape)
    table = with_plain_axes(table)
    return table, Roles.of(roles).spelled_as_in(table)


def row_numbers(table: pd.DataFrame) -> pd.Series:
    """Ids for a table that has none, so that the output can be traced back to it."""
    return pd.Series(np.arange(1, len(table) + 1), name="row")


def take(column: pd.Series, rows: np.ndarray) -> pd.Series:
    return column.iloc[rows].reset_index(drop=True)
