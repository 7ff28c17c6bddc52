"""From the choices that `analyse` and `edr fit` take, to the tables, their columns' roles and the settings."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any
from uuid import uuid4

from edrcore.errors import InputError
from edrcore.methods.registry import LINEAR, inapplicable
from edrcore.results import Settings
from edrcore.tables.datasets.sources import NamedTable, TwoTables
from edrcore.tables.names import listing
from edrcore.tables.reading.table import read_table_with_notes
from edrcore.tables.schema.encoding import Table
from edrcore.tables.schema.frames import as_frame
from edrcore.tables.schema.roles import Roles

DEFAULT_LEARNER = "flexible"
READING = ("separator", "decimal", "header", "sheet", "encoding")
ROLES, SETTINGS = (tuple(field.name for field in fields(each)) for each in (Roles, Settings))
# `edr fit` has shorter names for some choices, and `analyse` takes either.
FLAGS = {
    "k": "n_components",
    "restarts": "n_restarts",
    "seed": "random_state",
    "id": "id_column",
    "type": "types",
    "group": "group_column",
    "own_predictions": "prediction_column",
    "own_class": "prediction_class",
    "weight": "weight_column",
    "gap_code": "gap_codes",
}

TableOrPath = Table | str | os.PathLike[str]


def named(choices: Mapping[str, Any]) -> dict[str, Any]:
    """The choices that were made, under the library's names."""
    given = {FLAGS.get(name, name): value for name, value in choices.items() if value is not None}
    if unknown := [name for name in given if name not in (*READING, *ROLES, *SETTINGS)]:
        raise InputError(f"There is no choice {listing(unknown)}. See help(analyse) for those that there are.")
    return given


def settings_from(choices: Mapping[str, Any]) -> Settings:
    """A setting that only the linear learner has asks for that learner."""
    given = {name: choices[name] for name in SETTINGS if name in choices}
    needs_linear = "refit" in given or inapplicable(DEFAULT_LEARNER, "auto", given.get("loss", "squared"))
    given.setdefault("learner", LINEAR if needs_linear else DEFAULT_LEARNER)
    return Settings(**given)


def source_from(train: TableOrPath, test: TableOrPath, target: str | Roles, choices: Mapping[str, Any]) -> TwoTables:
    roles = Roles(**vars(Roles.of(target)) | {name: choices[name] for name in ROLES if name in choices})
    reading = {name: choices.get(name) for name in READING}
    return TwoTables(named_table(train, "train.csv", reading), named_table(test, "test.csv", reading), roles)


def named_table(table: TableOrPath, name: str, reading: Mapping[str, Any]) -> NamedTable:
    """`name` is for a table that comes from no file."""
    if not isinstance(table, str | os.PathLike):
        return NamedTable(name, uuid4().hex, as_frame(table))
    path = Path(table).expanduser()
    try:
        rows, notes = read_table_with_notes(path, **reading)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    options, place = tuple(reading.items()), str(path.resolve())
    return NamedTable(file_name(path), place, rows, read_with=options, path=place, notes=notes)


def file_name(path: Path) -> str:
    """For a message or a result file. A file's name need not be valid Unicode."""
    return os.fsencode(path.name).decode(errors="replace")
