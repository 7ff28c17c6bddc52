"""Choosing the feature columns and their types."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.columns import ColumnType, is_named_as_id, profile
from edrcore.tables.schema.parsers.amounts import parse_amount
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.dates import are_dates, are_serial_dates
from edrcore.tables.schema.parsers.numbers import NumberParser
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.values import MANY_NUMBERS, factorize, is_quantity

_LEFT_OUT: dict[ColumnType, str] = {
    "identifier": "Left out as identifiers: {}.",
    "free text": "Left out as free text: {}.",
    "date": "Left out as dates: {}. Choose a date as a feature to use it as a number of days.",
    "constant": "Left out for having one value in every training row: {}.",
    "empty": "Left out for being empty in the training table: {}.",
}


@dataclass(frozen=True)
class Choice:
    types: dict[str, ColumnType]  # of each feature: number, category or date
    id_column: str | None
    constants: tuple[str, ...]  # the features that vary in the test table alone
    notes: tuple[Note, ...]


def choose_features(train: pd.DataFrame, roles: Roles, test: pd.DataFrame | None = None) -> Choice:
    others = train.drop(columns=[name for name in (roles.target, roles.prediction_column) if name is not None])
    chosen = {name: kind for name, kind in roles.types if name in others}
    types = {column.name: column.type for column in profile(others)} | chosen
    asked = set(roles.features or ())
    identifiers = (name for name, kind in types.items() if kind == "identifier" and name not in asked)
    id_column = roles.id_column or next(identifiers, None)
    candidates = [name for name in types if name != roles.id_column] if roles.features is None else roles.features
    types = {name: types[name] for name in candidates if name in types and name != roles.group_column}
    notes = [note for name, kind in types.items() if name not in chosen for note in _mixed_units(train[name], kind)]
    constants = []
    for name in [name for name in types if test is not None and name in test and name not in chosen]:
        assert test is not None
        if types[name] == "number" and _holds_dates(test[name]) and are_serial_dates(train[name]):
            types[name] = "date"
        elif types[name] == "constant" and (kind := _type_if_varied(train[name], test[name], roles.gap_codes)):
            types[name] = kind
            constants.append(name)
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
    if dates := [name for name, kind in features.items() if kind == "date"]:
        notes.append(Note(f"Dates are used as a number of days: {listing(dates)}."))
    return Choice(features, id_column, tuple(constants), tuple(notes))


def _holds_dates(column: pd.Series) -> bool:
    return column.dtype.kind == "M" or (not is_quantity(column) and are_dates(factorize(column)[1]))


def _type_if_varied(constant: pd.Series, test: pd.Series, gap_codes: tuple[float, ...]) -> ColumnType | None:
    """The type of a column with one value in training, if the test table has others. Dates are expected to move on."""
    if _holds_dates(constant):
        return None
    if is_quantity(constant):
        values = NumberParser(str(test.name), gap_codes).read(test)[0].to_numpy()
        is_same = np.isclose(values[np.isfinite(values)], float(constant.iloc[0]), rtol=1e-6, atol=0)
        return None if is_same.all() or constant.iloc[0] in gap_codes else "number"
    parser = CategoryParser.fit(constant, gap_codes)
    return "category" if len(parser.read(test)[0].cat.categories) > len(parser.levels) else None


def _mixed_units(column: pd.Series, kind: ColumnType) -> list[Note]:
    """Amounts that could not be read as numbers, since no one unit covers them."""
    if kind not in ("category", "identifier", "free text") or is_quantity(column) or is_named_as_id(column.name):
        return []
    labels = factorize(column)[1][:1_000]
    amounts = {text: amount for text in labels if (amount := parse_amount(text))}
    examples = {amount.unit_key: text for text, amount in amounts.items()}
    if len(amounts) <= max(MANY_NUMBERS, 0.8 * len(labels)) or not 1 < len(examples) <= 4:
        return []
    finding = f"{quote(column.name)} looks like numbers in several units, such as {listing(examples.values())}"
    return [Note(f"{finding}. Write them all in one unit to use it as a number.", warning=True)]
