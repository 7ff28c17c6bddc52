"""The target column. The training table alone decides the task and the classes."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.limits import MAX_CLASSES, check_target_scale
from edrcore.tables.names import counted, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Task
from edrcore.tables.schema.parsers.categories import CategoryParser, respellings
from edrcore.tables.schema.parsers.numbers import NumberParser, are_numbers
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.values import DOT_GAPS, MANY_NUMBERS, TEXT_GAPS, factorize, is_quantity, label, to_numbers
from edrcore.tables.schema.written import as_written


@dataclass(frozen=True, eq=False)
class Target:
    y: pd.Series  # of the rows that have one
    task: Task
    parser: NumberParser | CategoryParser
    written_classes: dict[Hashable, str]
    notes: tuple[Note, ...]


def read_target(column: pd.Series, roles: Roles) -> Target:
    name = quote(column.name)
    if column.dtype.kind == "M":
        raise InputError(f"The target {name} holds dates. Choose a column of numbers or classes.")
    parser: NumberParser | CategoryParser = NumberParser.fit(column, roles.gap_codes)
    numbers, text = parser.read(column)
    y = numbers[np.isfinite(numbers)]
    notes = []
    task, chosen_type = roles.task, dict(roles.types).get(roles.target)
    if task is None and chosen_type in ("number", "category"):
        task = "regression" if chosen_type == "number" else "classification"
    if task is None:
        task = _infer_task(column, y.nunique())
        if task == "regression" and y.nunique() <= MANY_NUMBERS:
            reading = f"The target {name} has only {y.nunique()} values, and is read as a quantity."
            notes.append(Note(f"{reading} If they are classes, set the task to classification."))
    written: dict[Hashable, str] = {}
    if task == "classification":
        y = _classes(column, y, roles.gap_codes)
        parser = replace(CategoryParser.fit(y.astype("category")), gap_codes=roles.gap_codes)
        forms = as_written(column).forms
        written = {value: forms[label(value)] for value in y.unique().tolist() if label(value) in forms}
        notes += _doubt_classes(column, y, parser)
    elif len(text):
        raise InputError(
            f"The target {name} holds the text {quote(text.iloc[0])}, and regression needs numbers. "
            "Correct or empty such cells, or set the task to classification."
        )
    else:
        check_target_scale(y)
        notes += parser.explain(column)
    if y.empty:
        raise InputError(f"The target {name} is empty in the training table. Choose another column.")
    if len(y) < len(column):
        notes.append(Note(f"Left out for having no target: {counted(len(column) - len(y), 'row')}."))
    return Target(y, task, parser, written, tuple(notes))


def require_variation(y: pd.Series, task: Task) -> None:
    if y.nunique() < 2:
        raise InputError(
            f"The target {quote(y.name)} has only one {'class' if task == 'classification' else 'value'}, "
            f"{quote(label(y.iloc[0]))}, in the training rows. Choose another target, or add rows that differ."
        )


def _infer_task(column: pd.Series, n_numbers: int) -> Task:
    if len(to_numbers(column)[1]) or isinstance(column.dtype, pd.CategoricalDtype):
        return "regression" if n_numbers > MANY_NUMBERS and are_numbers(*factorize(column)) else "classification"
    return "regression" if n_numbers > 2 else "classification"


def _classes(column: pd.Series, numbers: pd.Series, gap_codes: tuple[float, ...]) -> pd.Series:
    """Booleans and whole numbers stay so, even where a gap had turned them into floats. All else is text."""
    if is_quantity(column):
        if pd.api.types.infer_dtype(column) == "boolean":
            return numbers.astype(bool)
        if ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all():
            return numbers.astype(int)
        column = numbers
    parser = CategoryParser.fit(column, gap_codes)
    classes = parser.read(column)[0]
    others = [text for text in parser.levels if text.lower() not in DOT_GAPS]
    if len(others) > 1 and not any(text.startswith(".") for text in others):  # unlike the file types .c and .py
        classes = classes[classes.isin(others)]
    return classes.dropna().astype("str")


def _doubt_classes(column: pd.Series, y: pd.Series, parser: CategoryParser) -> list[Note]:
    name, counts = quote(column.name), y.value_counts()
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"The target {name} has {len(counts):,} classes, and the limit is {MAX_CLASSES}. "
            "Choose another target, or set the task to regression."
        )
    notes = respellings(parser.name, factorize(column)[1], parser.levels)
    if marks := [text for text in parser.levels if text in TEXT_GAPS]:
        reading = f"{listing(marks)} in the target {name} is read as a class."
        notes.append(Note(f"{reading} If it means that the class is missing, empty those cells.", warning=True))
    written = as_written(column)
    if y.dtype == "str" and column.hasnans and "NA" in written.gap_marks and not written.na_is_gap:
        reading = f'"NA" in the target {name} was read as a gap, so its rows are left out.'
        notes.append(Note(f'{reading} To keep it as a class, give it another name in the file, such as "N.A".', True))
    if written.merged:
        reading = f"{listing(written.merged)} in the target {name} are one number, and are read as one class."
        notes.append(Note(f"{reading} To keep them apart, put a letter before each class.", warning=True))
    if rare := list(counts.index[counts < 5]):
        notes.append(Note(f"Classes with under 5 training rows are hard to learn: {listing(rare)}.", warning=True))
    return notes
