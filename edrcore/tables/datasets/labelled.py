"""One table made ready to be dealt into training and test rows."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from edrcore.arrays import Ints
from edrcore.errors import InputError
from edrcore.tables.limits import MIN_TEST_ROWS, MIN_TRAIN_ROWS, check_enough_rows
from edrcore.tables.names import quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.frames import with_plain_axes
from edrcore.tables.schema.groups import group_codes, on_both_sides, repeated_ids
from edrcore.tables.schema.prepare import parse_tables
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.target import require_variation

Rows = TypeVar("Rows", pd.Series, pd.DataFrame)


class SplittableRows:
    """The rows of one table that have a target, parsed once and then dealt into problems."""

    def __init__(self, table: pd.DataFrame, roles: Roles, no_features: list[str]) -> None:
        check_enough_rows(len(table), len(table))
        self._parsed = parsed = parse_tables(table, None, roles, no_features)
        whole = parsed.problem
        self.X, self.y, self.task, self._groups = whole.X, whole.y, whole.task, whole.groups
        if len(self.y) < MIN_TRAIN_ROWS + MIN_TEST_ROWS:
            raise InputError(f"Too few rows to split: {len(self.y)}. Give at least {MIN_TRAIN_ROWS + MIN_TEST_ROWS}.")
        self.encoder, self.positions = parsed.encoder, self.y.index.to_numpy()
        self._ids = (numbered_ids(table) if whole.train_ids is None else whole.train_ids).iloc[self.positions]
        ids = repeated_ids(parsed.labelled, parsed.columns, parsed.roles)
        self._people = {name: group_codes(parsed.labelled[name]) for name in ids}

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
        whole, own = self._parsed.problem, self._parsed.problem.own_predictions
        if self._groups is not None:
            story += f" The rows of each {quote(self._groups.name)} are all on one side."
        problem = replace(
            whole,
            X=take(self.X, train),
            y=y,
            X_test=take(self.X, test),
            y_test=take(self.y, test),
            train_ids=take(self._ids, train),
            test_ids=take(self._ids, test),
            n_dropped=0,
            groups=None if self._groups is None else take(self._groups, train),
            notes=(Note(story), *on_both_sides(self._people, train, test, can_group=True), *whole.notes),
            own_predictions=(take(own[0], train), take(own[0], test)) if own else None,
        )
        return self._parsed.settle(problem, *(take(self._parsed.labelled, rows) for rows in (train, test)))


def checked_table(table: pd.DataFrame, roles: Roles | str) -> tuple[pd.DataFrame, Roles]:
    table = with_plain_axes(table)
    return table, Roles.of(roles).spelled_as_in(table)


def numbered_ids(table: pd.DataFrame) -> pd.Series:
    """Ids for a table that has none, so that the output can be traced back to it."""
    return pd.Series(np.arange(1, len(table) + 1), name="row")


def take(values: Rows, rows: np.ndarray) -> Rows:
    return values.iloc[rows].reset_index(drop=True)
