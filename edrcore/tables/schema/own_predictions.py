"""The column that holds the predictions of a model which the user already has."""

from collections.abc import Mapping

import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.names import counted, quote, require_columns
from edrcore.tables.problem import Note
from edrcore.tables.schema.labels import like_target
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.rules.numbers import NumberRule
from edrcore.tables.schema.target import Target
from edrcore.tables.schema.values import label


def read_own_predictions(
    tables: Mapping[str, pd.DataFrame], roles: Roles, target: Target
) -> tuple[list[pd.Series], list[Note]]:
    """The column of each table: numbers, classes or, as floats, the probability of the later of two classes."""
    if (name := roles.prediction_column) is None:
        return [], []
    cells = [table.iloc[:, require_columns([name], table.columns, where)[0]] for where, table in tables.items()]
    read = [like_target(column, target.y, target.rule)[0] for column in cells]
    meaning = wanted = "a number" if target.task == "regression" else "a class"
    if target.task == "classification" and len(classes := sorted(target.y.unique().tolist())) == 2:
        wanted = "a training class, or else a probability from 0 to 1,"
        chances = [NumberRule(name).read(column)[0] for column in cells]
        chances = [column.where(column.between(0, 1)) for column in chances]
        if sum(column.count() for column in chances) > sum(column.count() for column in read):
            read, meaning = chances, f"the probability of {quote(target.written_classes.get(classes[1], classes[1]))}"
    for where, column, values in zip(tables, cells, read, strict=True):
        if len(bad := column[values.isna()]):
            found = "is empty" if pd.isna(bad.iloc[0]) else f"has {quote(label(bad.iloc[0]))}"
            raise InputError(
                f"The predictions in {quote(name)} need {wanted} in every row, but the {where} lacks one in "
                f"{counted(len(bad), 'row')}: row {bad.index[0] + 1:,} {found}. Fill them in, or do without the column."
            )
    note = Note(f"{quote(name)} is no feature: it holds your own model's predictions, each read as {meaning}.")
    return [column.rename(name) for column in read], [note]
