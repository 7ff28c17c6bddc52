"""Rows that belong together, such as one person's visits."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from edrcore.arrays import Ints
from edrcore.errors import InputError
from edrcore.tables.names import counted, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.columns import ColumnProfile, is_named_as_id, is_named_as_person
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.values import FEW_LEVELS

MIN_GROUPS = 5  # one for each fold


def repeated_ids(table: pd.DataFrame, columns: Sequence[ColumnProfile], roles: Roles) -> list[str]:
    """The group column or, failing one, the ids whose values repeat, with those of people first."""
    if roles.group_column:
        return [roles.group_column]
    ids = [column.name for column in columns if _repeats(table, column, roles) and _is_id(column, roles)]
    return sorted(ids, key=lambda name: not is_named_as_person(name))


def default_group(
    train: pd.DataFrame, test: pd.DataFrame | None, columns: Sequence[ColumnProfile], roles: Roles
) -> tuple[str | None, list[Note]]:
    """An id that repeats. A column that is not plainly an id counts only if the test rows have new values."""
    ids = repeated_ids(train, columns, roles)
    many = {column.name for column in columns if column.type == "category" and column.n_distinct > FEW_LEVELS}
    others = [
        column.name
        for column in columns
        if test is not None
        and column.name not in {*ids, *dict(roles.types)}
        and (_is_named(column.name) or (column.name in many and column.name in test))
        and _repeats(train, column, roles)
    ]
    for name in [name for name in (*ids, *others) if name not in (roles.features or ())]:
        known, codes = _share_known(train[name], None if test is None else test.get(name)), group_codes(train[name])
        most_known = 0.1 if name not in ids else 1 if _is_named(name) or name == roles.id_column else 0.5
        if known <= most_known and np.bincount(codes[codes >= 0]).max() <= len(codes) / MIN_GROUPS:
            text = f"Training rows share values of {quote(name)}, so it is the group column."
            if known > 0.5:
                text += f" The error is estimated for new groups, though {known:.0%} of test rows are in known ones."
            return name, [Note(f"{text} To do without, choose no group column, or pass --no-group.")]
    return None, []


def read_groups(train: pd.DataFrame, roles: Roles) -> tuple[pd.Series | None, list[Note]]:
    """Each row's group, numbered from 0 in order of appearance. A row with no value is a group of its own."""
    if not roles.group_column:
        return None, []
    name = quote(roles.group_column)
    codes = group_codes(train[roles.group_column])
    n_missing = int((codes < 0).sum())
    numbers, distinct = pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))
    if len(distinct) < 2:
        raise InputError(f"Every training row has the same {name}. Choose a group column with several values, or none.")
    text = f"{name} is no feature: it marks {counted(len(distinct), 'group')}, whose rows are held out together."
    alone = f" It is empty in {counted(n_missing, 'row')}, and each of those is a group of its own." * bool(n_missing)
    return pd.Series(numbers, train.index, name=roles.group_column), [Note(text + alone)]


def on_both_sides(people: dict[str, Ints], train: np.ndarray, test: np.ndarray, *, can_group: bool) -> list[Note]:
    """Warnings of ids in both tables. `can_group` says whether a group column would keep them apart."""
    notes = []
    for name, codes in people.items():
        if n_shared := int((np.intersect1d(codes[train], codes[test]) >= 0).sum()):
            finding = f"Values of {quote(name)} repeat, and {n_shared:,} of them {'is' if n_shared == 1 else 'are'}"
            remedy = "Make it the group column to keep each on one side."
            if not can_group:
                remedy = "To test on new ones, split by a column that keeps each on one side."
            notes.append(Note(f"{finding} in both tables, which flatters the test scores. {remedy}", warning=True))
    return notes


def group_codes(column: pd.Series) -> Ints:
    return CategoryParser.fit(column).read(column)[0].cat.codes.to_numpy().astype(np.intp)


def _is_named(name: str) -> bool:
    return is_named_as_id(name) or is_named_as_person(name)


def _is_id(column: ColumnProfile, roles: Roles) -> bool:
    if column.name == roles.id_column or column.name in (types := dict(roles.types)):
        return column.name == roles.id_column or types[column.name] == "identifier"
    return column.type == "identifier" or (is_named_as_person(column.name) and column.n_distinct > FEW_LEVELS)


def _repeats(table: pd.DataFrame, column: ColumnProfile, roles: Roles) -> bool:
    """A few repeats are slips, and more so in a column that is not even named as an id."""
    n_filled, is_named = len(table) - column.n_missing, _is_named(column.name) or column.name == roles.id_column
    return MIN_GROUPS <= column.n_distinct <= n_filled * (0.98 if is_named else 0.9) and n_filled >= 0.8 * len(table)


def _share_known(train: pd.Series, test: pd.Series | None) -> float:
    """The share of the test rows whose value training has."""
    parser = CategoryParser.fit(train)
    return 0.0 if test is None else float(parser.read(test)[0].isin(parser.levels).mean())
