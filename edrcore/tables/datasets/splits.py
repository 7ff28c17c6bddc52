"""Three ways to get training and test rows from one table (Wang & Rudin, section 5).

`Subgroup` and `InducedShift` do the work on the table once, so that each `draw` of a replicate is cheap.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from edrcore.arrays import generator
from edrcore.errors import InputError
from edrcore.tables.datasets.induced import InducedShift
from edrcore.tables.datasets.labelled import SplittableRows, checked_table, numbered_ids, take
from edrcore.tables.limits import MIN_TEST_ROWS
from edrcore.tables.names import counted, listing, quote, require_columns
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.columns import profile
from edrcore.tables.schema.groups import group_codes, on_both_sides, repeated_ids
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.numbers import NumberParser
from edrcore.tables.schema.prepare import prepare
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.values import factorize, label, match_labels


def split_by_column(
    table: pd.DataFrame,
    roles: Roles | str,
    *,
    column: str,
    test_values: Iterable[object],
    train_values: Iterable[object] | None = None,
) -> Problem:
    """Split one table by a column, such as a hospital or a year, which is then no feature.

    Parameters
    ----------
    table, roles
        Labelled rows, and their columns' roles, as in `prepare`.
    column : str
    test_values : iterable
        The column's values that make a test row.
    train_values : iterable, optional
        Those that make a training row. By default, all the others.

    Returns
    -------
    data : Problem
        As from `prepare`, with the test rows' labels in `y_test`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from edrcore import split_by_column
    >>> table = load_diabetes(as_frame=True, scaled=False).frame
    >>> data = split_by_column(table, "target", column="sex", test_values=[2])
    >>> data.X.shape, data.X_test.shape
    ((235, 9), (207, 9))
    """
    table, roles = checked_table(table, roles)
    by = _defining_column(table, roles, column)
    in_test = _has_value(by, test_values)
    in_train = ~in_test if train_values is None else _has_value(by, train_values)
    if (in_train & in_test).any():
        raise InputError(f"{listing(by[in_train & in_test].unique())} cannot be in both tables. Choose one for each.")
    if roles.features is not None:
        roles = replace(roles, features=tuple(name for name in roles.features if name != by.name))
    roles = replace(roles, types=tuple(pair for pair in roles.types if pair[0] != by.name))
    rest = table if by.name in (roles.id_column, roles.group_column) else table.drop(columns=str(by.name))
    problem = prepare(rest[in_train], rest[in_test], roles)
    sizes = f"{counted(int(in_train.sum()), 'training row')} and {counted(int(in_test.sum()), 'test row')}"
    notes = [Note(f"Split by {quote(by.name)}, which is no feature: {sizes}.")]
    if n_missing := _count_missing(by):
        finding = f"{quote(by.name)} is empty in {counted(n_missing, 'row')}"
        fate = "went to training. To leave such rows out, choose the training values too"
        notes.append(Note(f"{finding}, which {fate if train_values is None else 'went to neither table'}.", True))
    ids = repeated_ids(rest, profile(rest.drop(columns=roles.target)), roles)
    notes += on_both_sides({name: group_codes(rest[name]) for name in ids}, in_train, in_test, can_group=False)
    problem = replace(problem, notes=(*notes, *problem.notes))
    if problem.train_ids is None:
        numbers = numbered_ids(table)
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
    """Train on a sample of everyone, and test on a subgroup's other rows (Wang & Rudin, section 5.2).

    Parameters
    ----------
    table, roles
        Labelled rows, and their columns' roles, as in `prepare`.
    column : str
        Defines the subgroup, with either `values` or `between`.
    values : iterable, optional
    between : (float, float), optional
        The ends of a range, both included.
    group_column : str, optional
        A person or a site, whose rows all stay on one side.
    n_train : int, optional
        The number of training rows.
    random_state : int, default=0

    Returns
    -------
    data : Problem
        As from `prepare`, with the test rows' labels in `y_test`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from edrcore import split_subgroup
    >>> table = load_diabetes(as_frame=True, scaled=False).frame
    >>> data = split_subgroup(table, "target", column="age", between=(19, 35), n_train=200)
    >>> print(len(data.X), data.X_test["age"].max())
    200 35.0
    """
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
    """Train on a uniform sample, and test on rows from one part of the table (Wang & Rudin, section 5.1.1).

    The part lies along a direction that predicts the target. The rule for y is the same on both sides.

    Parameters
    ----------
    table, roles
        Labelled rows, and their columns' roles, as in `prepare`.
    position : float, default=0.9
        Where the test rows lie along that direction, from 0 to 1.
    strength : float, default=1.0
        How closely they gather there; 0 is no shift.
    n_train, n_test : int, optional
        The numbers of rows.
    random_state : int, default=0

    Returns
    -------
    data : Problem
        As from `prepare`, with the test rows' labels in `y_test`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from edrcore import induce_shift
    >>> table = load_diabetes(as_frame=True, scaled=False).frame
    >>> data = induce_shift(table, "target", n_train=150, n_test=60)
    >>> len(data.X), len(data.X_test)
    (150, 60)
    """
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
            members, no_features = _has_value(by, values), [str(by.name)]
        elif between is not None and values is None:
            members, no_features = _lies_between(by, *between), []
        else:
            raise InputError("Define the subgroup either by its values or by a range.")
        if group_column is not None:
            roles = replace(roles, group_column=str(_defining_column(table, roles, group_column).name))
        self._rows = SplittableRows(table, roles, no_features)
        self._members = members[self._rows.positions]
        self._notes = []
        if n_missing := _count_missing(by.iloc[self._rows.positions]):
            finding = f"{quote(by.name)} is empty in {counted(n_missing, 'row')}"
            self._notes.append(Note(f"{finding}. Such rows count as outside the subgroup, and may be in training."))

    def draw(self, random_state: int = 0, *, n_train: int | None = None) -> Problem:
        """`n_train` defaults to half the rows. With groups it is the most that whole groups can come to."""
        n_train = self._rows.training_size(n_train, default=len(self._members) // 2)
        train, rest = map(np.sort, self._rows.deal(n_train, generator(random_state)))
        test = rest[self._members[rest]]
        if len(test) < MIN_TEST_ROWS:
            raise InputError(
                f"The subgroup has {counted(len(test), 'row')} outside the training sample, and testing needs "
                f"{MIN_TEST_ROWS}. Widen the subgroup, or use fewer training rows."
            )
        story = (
            f"Training is a sample of {len(train):,} rows, {self._members[train].sum():,} of them in the subgroup. "
            f"The test rows are the subgroup's other {len(test):,}."
        )
        problem = self._rows.problem(train, test, story)
        return replace(problem, in_subgroup=pd.Series(self._members[train]), notes=(*problem.notes, *self._notes))


def _count_missing(column: pd.Series) -> int:
    return int((factorize(column)[0] < 0).sum())


def _defining_column(table: pd.DataFrame, roles: Roles, name: str) -> pd.Series:
    column = table.iloc[:, require_columns([name], table.columns)[0]]
    if column.name == roles.target:
        raise InputError(f"{quote(column.name)} is the target, so it cannot divide the rows. Choose another column.")
    return column


def _has_value(column: pd.Series, values: Iterable[object]) -> np.ndarray:
    wanted = [label(value) for value in ([values] if np.isscalar(values) else values)]
    codes, labels = factorize(CategoryParser.fit(column).read(column)[0])
    found = match_labels(wanted, labels)
    if not wanted or (found < 0).any():
        absent = listing(text for text, at in zip(wanted, found, strict=True) if at < 0)
        cause = f"No row has {absent}" if wanted else "No value is chosen"
        raise InputError(f"{cause} in {quote(column.name)}. Choose from {listing(sorted(labels))}.")
    return np.isin(codes, found)


def _lies_between(column: pd.Series, low: float, high: float) -> np.ndarray:
    values, text = NumberParser.fit([column]).read(column)
    numbers = values.to_numpy()
    if len(text):
        raise InputError(f"{quote(column.name)} holds text such as {quote(text.iloc[0])}. Choose values, not a range.")
    inside = (low <= numbers) & (numbers <= high)
    if not inside.any():
        raise InputError(f"No row has {quote(column.name)} from {low:g} to {high:g}. Widen the range.")
    return inside
