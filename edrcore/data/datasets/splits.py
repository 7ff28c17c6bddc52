"""Three ways to get training and test rows from one table (Wang & Rudin, section 5).

`Subgroup` and `InducedShift` do the work on the table once, so that each `draw` of a replicate is cheap.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from edrcore.arrays import generator
from edrcore.data.datasets.induced import InducedShift
from edrcore.data.datasets.labelled import LabelledRows, checked_table, row_numbers, take
from edrcore.data.limits import MIN_TEST_ROWS, MIN_TRAIN_ROWS
from edrcore.data.names import counted, listing, quote, require_columns
from edrcore.data.problem import Note, Problem
from edrcore.data.schema.prepare import prepare
from edrcore.data.schema.roles import Roles
from edrcore.data.schema.values import factorize, label, match_labels, to_numbers
from edrcore.errors import InputError


def split_by_column(
    table: pd.DataFrame,
    roles: Roles | str,
    *,
    column: str,
    test_values: Iterable[object],
    train_values: Iterable[object] | None = None,
) -> Problem:
    """Rows with one of `test_values` are the test set. Training takes those with `train_values`, or all the others."""
    table, roles = checked_table(table, roles)
    by = _defining_column(table, roles, column)
    in_test = _has_value(by, test_values)
    in_train = ~in_test if train_values is None else _has_value(by, train_values)
    if (in_train & in_test).any():
        raise InputError(f"{listing(by[in_train & in_test].unique())} cannot be in both tables. Choose one for each.")
    if roles.features is not None:
        roles = replace(roles, features=tuple(name for name in roles.features if name != by.name))
    roles = replace(roles, types=tuple(pair for pair in roles.types if pair[0] != by.name))
    rest = table if by.name == roles.id_column else table.drop(columns=str(by.name))
    problem = prepare(rest[in_train], rest[in_test], roles)
    sizes = f"{counted(int(in_train.sum()), 'training row')} and {counted(int(in_test.sum()), 'test row')}"
    problem = replace(
        problem, notes=(Note(f"Split by {quote(by.name)}, which is no feature: {sizes}."), *problem.notes)
    )
    if problem.train_ids is None:
        numbers = row_numbers(table)
        problem = replace(problem, train_ids=take(numbers, in_train), test_ids=take(numbers, in_test))
    return problem


def split_subgroup(
    table: pd.DataFrame,
    roles: Roles | str,
    *,
    column: str,
    values: Iterable[object] | None = None,
    between: tuple[float, float] | None = None,
    group_column: str | None = None,
    n_train: int | None = None,
    random_state: int = 0,
) -> Problem:
    """Train on a sample of everyone, and test on the subgroup's other rows (section 5.2). See `Subgroup`."""
    subgroup = Subgroup(table, roles, column=column, values=values, between=between, group_column=group_column)
    return subgroup.draw(random_state, n_train=n_train)


def induce_shift(
    table: pd.DataFrame,
    roles: Roles | str,
    *,
    position: float = 0.9,
    strength: float = 1.0,
    n_train: int | None = None,
    n_test: int | None = None,
    random_state: int = 0,
) -> Problem:
    """Train on a uniform sample, and test on rows from one part of the table (section 5.1.1). See `InducedShift`."""
    shift = InducedShift(table, roles)
    return shift.draw(random_state, position=position, strength=strength, n_train=n_train, n_test=n_test)


class Subgroup:
    """The rows whose `column` has one of `values`, or lies `between` two numbers, ends included.

    A column that marks the subgroup by its values is no feature unless the roles name it: weights would simply pick out
    the subgroup. Rows that share a value of `group_column`, such as one person's visits, stay on one side.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        roles: Roles | str,
        *,
        column: str,
        values: Iterable[object] | None = None,
        between: tuple[float, float] | None = None,
        group_column: str | None = None,
    ) -> None:
        table, roles = checked_table(table, roles)
        by = _defining_column(table, roles, column)
        if values is not None and between is None:
            members, no_features = _has_value(by, values), [by.name]
        elif between is not None and values is None:
            members, no_features = _lies_between(by, *between), []
        else:
            raise InputError("Define the subgroup either by its values or by a range.")
        groups = None if group_column is None else _defining_column(table, roles, group_column)
        self._rows = LabelledRows(table, roles, no_features if groups is None else [*no_features, groups.name])
        self._members = members[self._rows.positions]
        self._groups = None
        if groups is not None:
            codes = factorize(groups)[0][self._rows.positions]
            codes = np.where(codes < 0, -1 - np.arange(len(codes)), codes)  # a row with no id is a group of its own
            self._groups = pd.Series(pd.factorize(codes)[0], name=groups.name)

    def draw(self, random_state: int = 0, *, n_train: int | None = None) -> Problem:
        """`n_train` defaults to half the rows. With groups it is the most that whole groups can come to."""
        n_rows = len(self._members)
        n_train = self._rows.training_size(n_train, default=n_rows // 2)
        groups = np.arange(n_rows) if self._groups is None else self._groups.to_numpy()
        sizes = np.bincount(groups)
        order = generator(random_state).permutation(len(sizes))
        in_train = np.isin(groups, order[np.cumsum(sizes[order]) <= n_train])
        train, test = np.flatnonzero(in_train), np.flatnonzero(self._members & ~in_train)
        if len(train) < MIN_TRAIN_ROWS and self._groups is not None:
            raise InputError(
                f"One value of {quote(self._groups.name)} has {sizes.max():,} rows, too many to keep together in a "
                f"training sample of {n_train:,}. Use more training rows, or a column with one value for each person."
            )
        if len(test) < MIN_TEST_ROWS:
            raise InputError(
                f"The subgroup has {counted(len(test), 'row')} outside the training sample, and testing needs "
                f"{MIN_TEST_ROWS}. Widen the subgroup, or use fewer training rows."
            )
        story = (
            f"Training is a sample of {len(train):,} rows, {self._members[train].sum():,} of them in the subgroup. "
            f"The test rows are the subgroup's other {len(test):,}."
        )
        return replace(
            self._rows.problem(train, test, story),
            in_subgroup=pd.Series(self._members[train]),
            groups=None if self._groups is None else take(self._groups, train),
        )


def _defining_column(table: pd.DataFrame, roles: Roles, name: str) -> pd.Series:
    column = table.iloc[:, require_columns([name], table.columns)[0]]
    if column.name == roles.target:
        raise InputError(
            f"{quote(column.name)} is the target, so it cannot also divide the rows. Choose another column."
        )
    return column


def _has_value(column: pd.Series, values: Iterable[object]) -> np.ndarray:
    wanted = [label(value) for value in ([values] if np.isscalar(values) else values)]
    codes, labels = factorize(column)
    found = match_labels(wanted, labels)
    if not wanted or (found < 0).any():
        absent = listing(text for text, at in zip(wanted, found, strict=True) if at < 0)
        cause = (
            f"No row has {absent} in {quote(column.name)}" if wanted else f"No value of {quote(column.name)} is chosen"
        )
        raise InputError(f"{cause}. Choose from {listing(sorted(labels))}.")
    return np.isin(codes, found)


def _lies_between(column: pd.Series, low: float, high: float) -> np.ndarray:
    numbers, text = to_numbers(column)
    if len(text):
        raise InputError(f"{quote(column.name)} holds text such as {quote(text.iloc[0])}. Choose values, not a range.")
    inside = (low <= numbers) & (numbers <= high)
    if not inside.any():
        raise InputError(f"No row has {quote(column.name)} from {low:g} to {high:g}. Widen the range.")
    return inside
