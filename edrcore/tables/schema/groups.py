"""Rows that belong together, such as one person's visits."""

import numpy as np
import pandas as pd

from edrcore.arrays import Ints
from edrcore.errors import InputError
from edrcore.tables.names import counted, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.columns import FEW_LEVELS, is_named_as_id, is_named_as_person, profile
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.values import is_quantity


def read_groups(train: pd.DataFrame, roles: Roles) -> tuple[pd.Series | None, list[Note]]:
    """Each row's group, numbered from 0 in order of appearance. A row with a gap is a group of its own."""
    if not roles.group_column:
        return None, []
    name = quote(roles.group_column)
    codes = _codes(train[roles.group_column])
    n_gaps = int((codes < 0).sum())
    numbers, distinct = pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))
    if len(distinct) < 2:
        raise InputError(f"Every training row has the same {name}. Choose a group column with several values, or none.")
    text = f"{name} is no feature: it marks {counted(len(distinct), 'group')}, whose rows are held out together."
    alone = f" It is empty in {counted(n_gaps, 'row')}, and each of those is a group of its own." if n_gaps else ""
    return pd.Series(numbers, train.index, name=roles.group_column), [Note(text + alone)]


def person_columns(table: pd.DataFrame, roles: Roles) -> dict[str, Ints]:
    """The numbered values of the group column or, failing one, of each id-like column whose values repeat."""
    if roles.group_column:
        return {roles.group_column: _codes(table[roles.group_column])}
    # Other columns of numbers are never id-like, and are not worth profiling.
    candidates = [
        name
        for name, column in table.drop(columns=roles.target).items()
        if not is_quantity(column) or name == roles.id_column or is_named_as_id(name) or is_named_as_person(name)
    ]
    return {
        column.name: _codes(table[column.name])
        for column in profile(table[candidates])
        if column.n_distinct + column.n_missing < len(table)
        and (
            column.type == "identifier"
            or column.name == roles.id_column
            or (is_named_as_person(column.name) and column.n_distinct > FEW_LEVELS / 4)
        )
    }


def possible_groups(train: pd.DataFrame, roles: Roles) -> list[Note]:
    """With no group column, a hint of each id-like column whose values repeat often."""
    people = {} if roles.group_column else person_columns(train, roles)
    names = [name for name, codes in people.items() if codes.max() + 1 < 0.9 * (codes >= 0).sum()]
    remedy = "If the test rows are new people, make it the group column, or the estimated error will be too low."
    return [Note(f"Training rows share values of {quote(name)}. {remedy}") for name in names]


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


def _codes(column: pd.Series) -> Ints:
    return CategoryParser.fit(column).read(column)[0].cat.codes.to_numpy().astype(np.intp)
