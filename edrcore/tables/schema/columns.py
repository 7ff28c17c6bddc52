"""What each column of a table holds, and the role that it gets unless the user says otherwise."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from edrcore.tables.schema.parsers.dates import are_dates
from edrcore.tables.schema.parsers.numbers import are_numbers, doubt_numbers
from edrcore.tables.schema.values import FEW_LEVELS, MISSING_TEXT, count_labels, factorize, is_quantity, to_numbers

ColumnType = Literal["number", "category", "date", "identifier", "free text", "constant", "empty"]
Role = Literal["feature", "id", "ignored"]
COLUMN_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)

_PERSON = "subject|patient|person|participant|respondent|customer|client|user|student|member|employee|household"
_NUMBER = "(id|number|num|nbr|no|nr|code|key|ref|#)"
_THING = f"{_PERSON}|row|record|case|sample|account|order|serial"
_ID_NAME = re.compile(
    rf"(.* )?(id|uuid|guid|identifier)|id .*|({_THING}) ?{_NUMBER}|subject|seqn|mrn|(p|pt|pat|u?subj|hh|cust|emp)id"
)
_PERSON_NAME = re.compile(rf"({_PERSON})( ?{_NUMBER})?")
_INDEX_NAME = re.compile(r"index|row|rownames?|#|unnamed 0")
_DATE_NAME = re.compile(r"(.* )?(date|dob)|date .*|day")
_DATE_NUMBERS = ((10_000, 60_000), (19_000_100, 21_000_000))  # a spreadsheet's 1927 to 2064, and the like of 20240131
_TEXT_NAME = re.compile(r"(.* )?(comments?|notes?|remarks?|description)")


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    type: ColumnType
    n_missing: int
    n_distinct: int
    role: Role


def profile(table: pd.DataFrame) -> tuple[ColumnProfile, ...]:
    """Numbers and categories are features, the first identifier labels the output rows, and the rest are ignored.

    An identifier labels no rows if many of them lack it or, unless it is named as an id, share it.
    """
    profiles: list[ColumnProfile] = []
    has_id = False
    for name, column in table.items():
        kind, n_missing, n_distinct = _describe(column)
        role: Role = "feature" if kind in ("number", "category") else "ignored"
        n_labelled = len(column) - n_missing if is_named_as_id(name) else n_distinct
        if kind == "identifier" and not has_id and n_labelled >= 0.9 * len(column):
            role, has_id = "id", True
        profiles.append(ColumnProfile(str(name), kind, n_missing, n_distinct, role))
    return tuple(profiles)


def feature_type(column: pd.Series) -> ColumnType:
    """How a column is read if it must be a feature."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    return "date" if are_dates(column) else "number" if is_quantity(column) or are_numbers(column) else "category"


def is_named_as_id(name: object) -> bool:
    return _ID_NAME.fullmatch(_words(name)) is not None


def is_named_as_person(name: object) -> bool:
    return _PERSON_NAME.fullmatch(_words(name)) is not None


def _words(name: object) -> str:
    """ "PassengerId" and "passenger_id" both give "passenger id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def _describe(column: pd.Series) -> tuple[ColumnType, int, int]:
    """The column's type, and its numbers of missing and of distinct values."""
    if is_quantity(column):
        numbers = to_numbers(column)
        present = numbers[np.isfinite(numbers)]
        n_present, n_distinct = len(present), len(np.unique(present))
    else:
        codes, labels = factorize(column)
        is_present = np.array([text == "NA" or text not in MISSING_TEXT for text in labels], bool)
        n_present, n_distinct = int(count_labels(codes, len(labels))[is_present].sum()), int(is_present.sum())
    n_missing = len(column) - n_present
    kind: ColumnType
    if n_distinct == 0:
        kind = "empty"
    elif n_distinct == 1:
        kind = "category" if n_missing else "constant"  # a tick or a blank is two answers
    elif column.dtype.kind == "M":
        kind = "date"
    elif is_quantity(column):
        kind = _number_type(column.name, present, n_distinct)
    else:
        kind = _text_type(column, labels, n_present)
    return kind, n_missing, n_distinct


def _type_by_name(name: object, n_present: int, n_distinct: int) -> ColumnType | None:
    if is_named_as_id(name):
        return "identifier" if n_distinct > min(FEW_LEVELS, n_present / 2) else "category"
    return "identifier" if n_distinct == n_present and _INDEX_NAME.fullmatch(_words(name)) else None


def _number_type(name: object, values: np.ndarray, n_distinct: int) -> ColumnType:
    if _DATE_NAME.fullmatch(_words(name)) and any(a < values.min() < values.max() < b for a, b in _DATE_NUMBERS):
        return "date"
    if (values != np.round(values)).any():
        return "number"
    counts_rows = n_distinct > FEW_LEVELS and values[0] in (0, 1) and (np.diff(values) == 1).all()
    return _type_by_name(name, len(values), n_distinct) or ("identifier" if counts_rows else "number")


def _text_type(column: pd.Series, labels: list[str], n_present: int) -> ColumnType:
    if named := _type_by_name(column.name, n_present, len(labels)):
        return named
    if (kind := feature_type(column)) != "category":
        return kind
    mostly_distinct = len(labels) > max(FEW_LEVELS, n_present / 2) or len(labels) == n_present >= 10
    sample = labels[:: max(1, len(labels) // 200)]
    has_phrases = sum(" " in text for text in sample) > len(sample) / 2
    if has_phrases and (mostly_distinct or _TEXT_NAME.fullmatch(_words(column.name))):
        return "free text"
    if not mostly_distinct:
        return "category"
    return "free text" if doubt_numbers(column, "") else "identifier"  # amounts neither label rows nor group them
