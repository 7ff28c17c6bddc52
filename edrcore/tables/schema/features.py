"""Choosing the feature columns and their types."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edrcore.tables.names import listing
from edrcore.tables.note import Note
from edrcore.tables.schema.columns import ColumnProfile, ColumnType, feature_type, is_named_as_id
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.dates import are_dates, are_serial_dates
from edrcore.tables.schema.parsers.numbers import NumberParser, doubt_numbers
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.values import is_quantity

_LEFT_OUT: dict[ColumnType, str] = {
    "identifier": "Left out as identifiers: {}.",
    "free text": "Left out as free text: {}.",
    "constant": "Left out for having one value in every training row: {}.",
    "empty": "Left out for being empty in the training table: {}.",
}


@dataclass(frozen=True)
class Choice:
    types: dict[str, ColumnType]  # of each feature: number, category or date
    id_column: str | None
    constants: tuple[str, ...]  # the features that vary in the test table alone
    dates: tuple[str, ...]  # features only if the target has a trend along them
    notes: tuple[Note, ...]


def choose_features(
    train: pd.DataFrame, test: pd.DataFrame | None, columns: Sequence[ColumnProfile], roles: Roles
) -> Choice:
    """`columns` are those of `train` that could be features."""
    chosen, asked = dict(roles.types), set(roles.features or ())
    types = {column.name: chosen.get(column.name, column.type) for column in columns}
    labelling = {column.name for column in columns if column.role == "id"} | chosen.keys()
    ids = (name for name, kind in types.items() if kind == "identifier" and name in labelling - asked)
    id_column = roles.id_column or next(ids, None)
    candidates = [name for name in types if name != roles.id_column] if roles.features is None else roles.features
    types = {name: types[name] for name in candidates if name in types and name != roles.group_column}
    constants, notes = [], []
    for name in [name for name in types if name not in chosen]:
        cells, later = train[name], None if test is None else test.get(name)
        if types[name] == "number" and later is not None and are_dates(later) and are_serial_dates(cells):
            types[name] = "date"
        elif types[name] == "constant" and later is not None and (kind := _type_if_varied(cells, later, roles)):
            types[name] = kind
            constants.append(name)
        elif types[name] in ("category", "identifier", "free text") and cells.dtype in ("str", object):
            fate = "read as categories" if types[name] == "category" or name in asked else "left out"
            notes += [] if is_named_as_id(name) or is_quantity(cells) else doubt_numbers(cells, fate)
    features: dict[str, ColumnType] = {}
    for name, kind in types.items():
        if kind in ("number", "category") or (kind == "date" and name in asked):
            features[name] = kind
        elif kind in ("identifier", "free text") and name in asked:
            features[name] = "number" if is_quantity(train[name]) else "category"
    notes += [
        Note(sentence.format(listing(names)))
        for kind, sentence in _LEFT_OUT.items()
        if (names := [name for name in types if types[name] == kind and name not in features])
    ]
    if used := [name for name, kind in features.items() if kind == "date"]:
        notes.append(Note(f"Dates are used as a number of days: {listing(used)}."))
    dates = tuple(name for name, kind in types.items() if kind == "date" and name not in features)
    return Choice(features, id_column, tuple(constants), dates, tuple(notes))


def _type_if_varied(constant: pd.Series, test: pd.Series, roles: Roles) -> ColumnType | None:
    """The type of a column with one value in training, if the test table has others. Dates are expected to move on."""
    if (kind := feature_type(constant)) == "number":
        values = NumberParser(str(test.name), roles.gap_codes).read(test)[0].to_numpy()
        is_same = np.isclose(values[np.isfinite(values)], float(constant.iloc[0]), rtol=1e-6, atol=0)
        return None if is_same.all() or constant.iloc[0] in roles.gap_codes else kind
    parser = CategoryParser.fit(constant, roles.gap_codes)
    return kind if kind == "category" and len(parser.read(test)[0].cat.categories) > len(parser.levels) else None
