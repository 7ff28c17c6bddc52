"""Choosing the feature columns, and giving each the same type in every table."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from edrcore.data.names import counted, listing, quote
from edrcore.data.problem import Note
from edrcore.data.schema.columns import ColumnType, profile
from edrcore.data.schema.dates import to_dates
from edrcore.data.schema.roles import Roles
from edrcore.data.schema.values import (
    MANY_NUMBERS,
    count_labels,
    factorize,
    is_quantity,
    match_labels,
    parse_labels,
    to_numbers,
)
from edrcore.errors import InputError

_AMOUNT = re.compile(r"[$€£¥]\s?[\d.,]+|-?[\d.,]+\s?[^\d\s]{1,6}")
_LEFT_OUT: dict[ColumnType, str] = {
    "identifier": "Left out as identifiers: {}.",
    "free text": "Left out as free text: {}.",
    "date": "Left out as dates: {}. Choose a date as a feature to use it as a number of days.",
    "constant": "Left out for having one value in every training row: {}.",
    "empty": "Left out for being empty in the training table: {}.",
}


def choose_features(train: pd.DataFrame, roles: Roles) -> tuple[dict[str, ColumnType], str | None, list[Note]]:
    """Each feature's type (number, category or date), and the id column."""
    types = {column.name: column.type for column in profile(train.drop(columns=roles.target))}
    types |= {name: kind for name, kind in roles.types if name != roles.target}
    asked = set(roles.features or ())
    identifiers = (name for name, kind in types.items() if kind == "identifier" and name not in asked)
    id_column = roles.id_column or next(identifiers, None)
    if roles.features is None:
        types = {name: kind for name, kind in types.items() if name != roles.id_column}
    else:
        types = {name: types[name] for name in roles.features}
    features: dict[str, ColumnType] = {}
    for name, kind in types.items():
        if kind in ("number", "category") or (kind == "date" and name in asked):
            features[name] = kind
        elif kind in ("identifier", "free text") and name in asked:
            features[name] = "number" if is_quantity(train[name]) else "category"
    notes = [
        Note(sentence.format(listing(names)))
        for kind, sentence in _LEFT_OUT.items()
        if (names := [name for name in types if types[name] == kind and name not in features])
    ]
    if dates := [name for name, kind in features.items() if kind == "date"]:
        notes.append(Note(f"Dates are used as a number of days: {listing(dates)}."))
    return features, id_column, notes


def ids_as_written(table: pd.DataFrame, id_column: str | None) -> pd.Series | None:
    """A gap turns whole numbers into floats, which would come out as 17.0."""
    if id_column is None or id_column not in table.columns:
        return None
    ids = table[id_column]
    return ids.convert_dtypes() if ids.dtype.kind == "f" and ids.hasnans else ids


def convert(
    tables: Mapping[str, pd.DataFrame], features: Mapping[str, ColumnType]
) -> tuple[list[pd.DataFrame], list[Note]]:
    """The features of each table as floats, categories and times. The keys are what messages call the tables."""
    if not features:
        raise InputError("No column is left to use as a feature. Choose at least one whose values vary in both tables.")
    converted: list[dict[str, pd.Series]] = [{} for _ in tables]
    notes: list[Note] = []
    for name, kind in features.items():
        columns = [table[name] for table in tables.values()]
        if kind == "category":
            notes += _doubt_category(columns[0])
            columns = _as_categories(columns)
        elif kind == "date":
            columns = _as_dates(dict(zip(tables, columns, strict=True)), notes)
        else:
            columns = [_as_numbers(column, where, notes) for where, column in zip(tables, columns, strict=True)]
        for table, column in zip(converted, columns, strict=True):
            table[name] = column
    return [pd.DataFrame(table, copy=False) for table in converted], notes


def _as_numbers(column: pd.Series, where: str, notes: list[Note]) -> pd.Series:
    numbers, text = to_numbers(column)
    notes += _report_misfits(column, text, "number", where)
    if n_infinite := int(np.isinf(numbers).sum()):
        numbers = np.where(np.isinf(numbers), np.nan, numbers)
        notes.append(
            Note(f"Read as gaps in {quote(column.name)} of the {where}: {counted(n_infinite, 'infinite value')}.", True)
        )
    return pd.Series(numbers, column.index, copy=False)


def _as_dates(columns: Mapping[str, pd.Series], notes: list[Note]) -> list[pd.Series]:
    # Read together, since one table may be the only one to show whether the day or the month comes first.
    together = to_dates(pd.concat(columns))
    for where, column in columns.items():
        notes += _report_misfits(column, column[together.loc[where].isna() & column.notna()], "date", where)
    return [together.loc[where] for where in columns]


def _report_misfits(column: pd.Series, misfits: pd.Series, kind: str, where: str) -> list[Note]:
    if misfits.empty:
        return []
    examples = listing(misfits.unique(), 3)
    if len(misfits) > column.count() / 2:
        raise InputError(
            f"{quote(column.name)} should hold {kind}s, but in the {where} it is mostly text such as {examples}. "
            "Correct the cells, set the column's type to category, or leave it out."
        )
    cells = f"{counted(len(misfits), 'cell')} with no {kind} ({examples})"
    return [Note(f"Read as gaps in {quote(column.name)} of the {where}: {cells}.", warning=True)]


def _as_categories(columns: list[pd.Series]) -> list[pd.Series]:
    """Later tables take the first one's spelling of each label."""
    known: list[str] = []
    converted = []
    for column in columns:
        codes, labels = factorize(column)
        spelled = [known[at] if at >= 0 else text for text, at in zip(labels, match_labels(labels, known), strict=True)]
        known = known or labels
        categories = pd.Index(sorted(set(spelled)), dtype="str")
        codes = np.append(categories.get_indexer(pd.Index(spelled, dtype="str")), -1)[codes]
        converted.append(pd.Series(pd.Categorical.from_codes(codes, categories), column.index))
    return converted


def _doubt_category(column: pd.Series) -> list[Note]:
    if is_quantity(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return []
    codes, labels = factorize(column)
    if len(labels) > MANY_NUMBERS and all(map(_AMOUNT.fullmatch, labels)):
        reading = f"{quote(column.name)} is read as categories, since its cells have units, as in {quote(labels[0])}."
        return [Note(f"{reading} Remove the units to use it as a number.", warning=True)]
    numbers, is_text = parse_labels(labels)
    is_number = ~np.isnan(numbers) & np.array([not text.isalpha() for text in labels], bool)  # unlike "true"
    counts = count_labels(codes, len(labels))
    if not 0 < counts[is_text].sum() < counts[is_number].sum():
        return []
    words = listing((text for text, word in zip(labels, is_text, strict=True) if word), 3)
    reading = f"{quote(column.name)} is mostly numbers, but is read as categories because of {words}."
    return [Note(f"{reading} Set its type to number to read those as gaps.", warning=True)]
