"""One table made ready to be dealt into training and test rows."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from edrcore.arrays import Ints
from edrcore.errors import InputError
from edrcore.tables.limits import MIN_TEST_ROWS, MIN_TRAIN_ROWS, check_enough_rows
from edrcore.tables.names import quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.doubts import copies_of_target
from edrcore.tables.schema.features import choose_features
from edrcore.tables.schema.gap_codes import suspected_codes
from edrcore.tables.schema.groups import on_both_sides, person_columns, read_groups
from edrcore.tables.schema.own_predictions import read_own_predictions, with_own_class
from edrcore.tables.schema.roles import Roles, with_plain_axes
from edrcore.tables.schema.schema import fit_schema
from edrcore.tables.schema.target import read_target, require_variation
from edrcore.tables.schema.written import ids_as_written


class LabelledRows:
    """The rows of one table that have a target, converted once and then dealt into problems."""

    def __init__(self, table: pd.DataFrame, roles: Roles, no_features: list[Hashable]) -> None:
        check_enough_rows(len(table), len(table))
        self._target = read_target(table[roles.target], roles)
        self.y, self.task = self._target.y, self._target.task
        if len(self.y) < MIN_TRAIN_ROWS + MIN_TEST_ROWS:
            raise InputError(f"Too few rows to split: {len(self.y)}. Give at least {MIN_TRAIN_ROWS + MIN_TEST_ROWS}.")
        require_variation(self.y, self.task)
        self.positions = self.y.index.to_numpy()
        labelled = table.iloc[self.positions]
        choice = choose_features(labelled, roles)
        features = choice.types
        if roles.features is None:
            features = {name: kind for name, kind in features.items() if name not in no_features}
        self._schema, (self.X,), conversions = fit_schema({"table": labelled}, features, roles, self._target.parser)
        self.encoder = self._schema.encoder
        ids = ids_as_written(table, choice.id_column)
        self.ids = (row_numbers(table) if ids is None else ids).iloc[self.positions]
        self._groups, grouping = read_groups(labelled, roles)
        self._people = person_columns(labelled, roles)
        own, self._own_class = roles.prediction_column, roles.prediction_class
        self._own = read_own_predictions({"table": labelled}, own, self._target) if own else None
        doubts = [*suspected_codes([self.X], self.y), *copies_of_target(self.X, self.y, self.task)]
        self.notes = (*self._target.notes, *choice.notes, *conversions, *grouping, *doubts)

    def deal(self, n_train: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """At most `n_train` random rows, in whole groups, and the other rows."""
        groups = np.arange(len(self.y)) if self._groups is None else self._groups.to_numpy()
        sizes = np.bincount(groups)
        order = rng.permutation(len(sizes))
        filled = np.cumsum(sizes[order])
        n_taken = filled[filled <= n_train].max(initial=0)
        if self._groups is not None and (n_taken < MIN_TRAIN_ROWS or n_taken == filled[0]):
            raise InputError(
                f"One value of {quote(self._groups.name)} has {sizes.max():,} rows, too many to keep together in a "
                f"training sample of {n_train:,}. Use more training rows, or a column with one value for each person."
            )
        rows = np.argsort(np.argsort(order)[groups], kind="stable")
        return rows[:n_taken], rows[n_taken:]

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
        if self._groups is not None:
            story += f" The rows of each {quote(self._groups.name)} are all on one side."
        problem = Problem(
            X,
            y,
            X_test,
            self.task,
            take(self.y, test),
            *ids,
            groups=None if self._groups is None else take(self._groups, train),
            notes=(Note(story), *on_both_sides(self._people, train, test, can_group=True), *self.notes),
            schema=self._schema,
            own_predictions=(take(self._own[0], train), take(self._own[0], test)) if self._own else None,
            written_classes=self._target.written_classes,
        )
        return with_own_class(problem, self._own_class)


def checked_table(table: pd.DataFrame, roles: Roles | str) -> tuple[pd.DataFrame, Roles]:
    table = with_plain_axes(table)
    return table, Roles.of(roles).spelled_as_in(table)


def row_numbers(table: pd.DataFrame) -> pd.Series:
    """Ids for a table that has none, so that the output can be traced back to it."""
    return pd.Series(np.arange(1, len(table) + 1), name="row")


def take(column: pd.Series, rows: np.ndarray) -> pd.Series:
    return column.iloc[rows].reset_index(drop=True)
