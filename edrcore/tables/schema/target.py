"""The target column. The training table alone decides the task and the classes."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.limits import MAX_CLASSES, check_target_scale
from edrcore.tables.names import counted, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.columns import is_named_as_id, profile
from edrcore.tables.schema.parsers.categories import CategoryParser, respellings
from edrcore.tables.schema.parsers.numbers import NumberParser
from edrcore.tables.schema.roles import Roles, Task
from edrcore.tables.schema.values import MANY_NUMBERS, MISSING_NUMBER, factorize, is_quantity, label
from edrcore.tables.schema.written import as_written

_UNUSABLE = {"date": "holds dates", "identifier": "is an id, which names the rows", "free text": "holds free text"}
_NO_ANSWER = re.compile(r"(?i)na|unknown|unk|not (available|recorded|known|stated)|n\.?d\.?|tbd|error")


@dataclass(frozen=True, eq=False)
class TargetColumn:
    y: pd.Series  # of the rows that have one
    task: Task
    parser: NumberParser | CategoryParser
    written_classes: dict[Hashable, str]
    notes: tuple[Note, ...]


def read_target(column: pd.Series, roles: Roles) -> TargetColumn:
    name, (found,) = quote(column.name), profile(column.to_frame())
    kind = dict(roles.types).get(roles.target, found.type)
    is_count = kind == "identifier" and is_quantity(column) and not is_named_as_id(column.name)  # it just runs 1, 2, 3
    has_no_classes = found.n_distinct > min(MAX_CLASSES, 0.9 * (len(column) - found.n_missing))
    if kind in _UNUSABLE and not is_count and (has_no_classes or column.dtype.kind == "M"):
        raise InputError(f"The target {name} {_UNUSABLE[kind]}. Choose the column of numbers or classes to predict.")
    parser: NumberParser | CategoryParser
    parser = number_parser = NumberParser.fit([column], roles.gap_codes)
    numbers, text = parser.read(column)
    y = numbers[np.isfinite(numbers)]
    notes = []
    task = roles.task
    if task is None and roles.target in dict(roles.types) and kind in ("number", "category"):
        task = "regression" if kind == "number" else "classification"
    if task is None:
        is_bare = is_quantity(column) or (column.dtype != "category" and _are_bare(column))
        is_number = y.nunique() > 2 if is_bare else y.nunique() > MANY_NUMBERS and found.type == "number"
        task = "regression" if is_number else "classification"
        if is_number and y.nunique() <= MANY_NUMBERS:
            reading = f"The target {name} has only {y.nunique()} values, and is read as a quantity."
            notes.append(Note(f"{reading} If they are classes, set the task to classification."))
    written: dict[Hashable, str] = {}
    if task == "classification":
        y = _classes(column, y, number_parser.gap_codes)
        parser = replace(CategoryParser.fit(y.astype("category")), gap_codes=number_parser.gap_codes)
        forms = as_written(column).forms
        written = {value: forms[label(value)] for value in y.unique().tolist() if label(value) in forms}
        notes += _doubt_classes(column, y, parser, could_be_numbers=found.type == "number")
    elif len(text):
        other = ", or set the task to classification" if found.n_distinct <= MAX_CLASSES else ""
        raise InputError(
            f"The target {name} holds the text {quote(text.iloc[0])}, and regression needs numbers. "
            f"Correct or empty such cells{other}."
        )
    else:
        check_target_scale(y)
        notes += number_parser.explain(column)
        # A typed label such as "5?" is a slip, unless training's labels have such marks too.
        has_flags = len(replace(number_parser, reads_flags=False).read(column)[1]) > 0
        parser = replace(number_parser, reads_flags=has_flags)
    if y.empty:
        raise InputError(f"The target {name} is empty in the training table. Choose another column.")
    if len(y) < len(column):
        marks, read_marks = factorize(column.drop(y.index))[1], as_written(column).marks
        marks += [] if read_marks is None else list(read_marks.unique())
        shown = f" It is written as {listing(marks, 3)}." if marks else ""
        notes.append(Note(f"Left out for a missing target: {counted(len(column) - len(y), 'row')}.{shown}"))
    return TargetColumn(y, task, parser, written, tuple(notes))


def require_variation(y: pd.Series, task: Task) -> None:
    if y.nunique() < 2:
        raise InputError(
            f"The target {quote(y.name)} has only one {'class' if task == 'classification' else 'value'}, "
            f"{quote(label(y.iloc[0]))}, in the training rows. Choose another target, or add rows that differ."
        )


def is_missing_class(text: str) -> bool:
    """Whether a label beside classes that are words stands for no class. "None" is an answer, and "NA" a region."""
    return MISSING_NUMBER.fullmatch(text) is not None and text.lower() not in ("none", "nil") and text != "NA"


def _are_bare(column: pd.Series) -> bool:
    parsed = NumberParser("").parse(factorize(column)[1])
    return not parsed.is_text.any() and not parsed.parts.bound.any()


def _classes(column: pd.Series, numbers: pd.Series, gap_codes: tuple[float, ...]) -> pd.Series:
    """Booleans and whole numbers stay so, even where a missing value had turned them into floats. All else is text."""
    if is_quantity(column):
        if pd.api.types.infer_dtype(column) == "boolean":
            return numbers.astype(bool)
        if ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all():
            return numbers.astype(int)
        column = numbers
    parser = CategoryParser.fit(column, gap_codes)
    classes = parser.read(column)[0]
    others = [text for text in parser.levels if not is_missing_class(text)]
    if len(others) > 1 and not any(re.fullmatch(r"\..*|\W+", text) for text in others):  # unlike .c and .py, or - and +
        classes = classes[classes.isin(others)]
    return classes.dropna().astype("str")


def _doubt_classes(column: pd.Series, y: pd.Series, parser: CategoryParser, *, could_be_numbers: bool) -> list[Note]:
    name, counts = quote(column.name), y.value_counts()
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"The target {name} has {len(counts):,} classes, and the limit is {MAX_CLASSES}. "
            f"Choose another target, or {'set the task to regression' if could_be_numbers else 'merge some classes'}."
        )
    notes = respellings(parser.name, factorize(column)[1], parser.levels)
    if len(counts) > 2 and (marks := list(filter(_NO_ANSWER.fullmatch, parser.levels))):
        reading = f"{listing(marks)} in the target {name} is read as a class."
        notes.append(Note(f"{reading} If it means that the class is missing, empty those cells.", warning=True))
    written = as_written(column)
    if y.dtype == "str" and written.marks is not None and "NA" in set(written.marks) and not written.na_is_missing:
        reading = f'"NA" in the target {name} was read as missing, so its rows are left out.'
        notes.append(Note(f'{reading} To keep it as a class, give it another name in the file, such as "NAM".', True))
    if written.merged:
        reading = f"{listing(written.merged)} in the target {name} are one number, and are read as one class."
        notes.append(Note(f"{reading} To keep them apart, put a letter before each class.", warning=True))
    if rare := list(counts.index[counts < 5]):
        notes.append(Note(f"Classes with under 5 training rows are hard to learn: {listing(rare)}.", warning=True))
    return notes
