"""The target column. The training table alone decides the task and the classes."""

import numpy as np
import pandas as pd

from edrcore.data.limits import MAX_CLASSES, MAX_TARGET
from edrcore.data.names import counted, listing, quote
from edrcore.data.problem import Note, Task
from edrcore.data.schema.columns import ColumnType
from edrcore.data.schema.values import (
    MANY_NUMBERS,
    are_numbers,
    factorize,
    is_quantity,
    label,
    match_labels,
    to_numbers,
)
from edrcore.errors import InputError


def read_target(
    column: pd.Series, task: Task | None, chosen_type: ColumnType | None
) -> tuple[pd.Series, Task, list[Note]]:
    """The targets of the rows that have one, and the task."""
    if column.dtype.kind == "M":
        raise InputError(f"The target {quote(column.name)} holds dates. Choose a column of numbers or classes.")
    numbers, text = to_numbers(column)
    y = pd.Series(numbers, column.index, name=column.name)[np.isfinite(numbers)]
    notes = []
    if task is None and chosen_type in ("number", "category"):
        task = "regression" if chosen_type == "number" else "classification"
    if task is None:
        if len(text) or isinstance(column.dtype, pd.CategoricalDtype):
            task = "regression" if y.nunique() > MANY_NUMBERS and are_numbers(*factorize(column)) else "classification"
        else:
            task = "regression" if y.nunique() > 2 else "classification"
        if task == "regression" and y.nunique() <= MANY_NUMBERS:
            reading = f"The target {quote(column.name)} has only {y.nunique()} values, and is read as a quantity."
            notes.append(Note(f"{reading} If they are classes, set the task to classification."))
    if task == "classification":
        y = _classes(column, y)
        counts = y.value_counts()
        if len(counts) > MAX_CLASSES:
            raise InputError(
                f"The target {quote(column.name)} has {len(counts):,} classes, and the limit is {MAX_CLASSES}. "
                "Choose another target, or set the task to regression."
            )
        if rare := list(counts.index[counts < 5]):
            notes.append(Note(f"Classes with under 5 training rows are hard to learn: {listing(rare)}.", warning=True))
    elif len(text):
        raise InputError(
            f"The target {quote(column.name)} holds the text {quote(text.iloc[0])}, and regression needs numbers. "
            "Correct or empty such cells, or set the task to classification."
        )
    if y.empty:
        raise InputError(f"The target {quote(column.name)} is empty in the training table. Choose another column.")
    if len(y) < len(column):
        notes.append(Note(f"Left out for having no target: {counted(len(column) - len(y), 'row')}."))
    return y, task, notes


def require_variation(y: pd.Series, task: Task) -> None:
    if y.nunique() < 2:
        raise InputError(
            f"The target {quote(y.name)} has only one {'class' if task == 'classification' else 'value'}, "
            f"{quote(label(y.iloc[0]))}, in the training rows. Choose another target, or add rows that differ."
        )


def _classes(column: pd.Series, numbers: pd.Series) -> pd.Series:
    """Booleans and whole numbers stay so, even where a gap had turned them into floats. All else is text."""
    if is_quantity(column):
        if pd.api.types.infer_dtype(column) == "boolean":
            return numbers.astype(bool)
        if ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all():
            return numbers.astype(int)
        column = numbers
    codes, labels = factorize(column)
    return pd.Series(np.array(labels, object)[codes[codes >= 0]], column.index[codes >= 0], "str", column.name)


def read_test_target(column: pd.Series, y: pd.Series, task: Task) -> tuple[pd.Series | None, list[Note]]:
    """Test labels, spelled as in `y`. Nothing in them is an error, since they must never decide whether a fit runs."""
    if task == "regression":
        numbers, text = to_numbers(column)
        y_test = pd.Series(np.where(np.abs(numbers) < MAX_TARGET, numbers, np.nan), name=y.name)
        strange = list(text.unique())
    else:
        classes = y.unique().tolist()
        codes, labels = factorize(column)
        found = match_labels(labels, [label(value) for value in classes])
        y_test = pd.Series([*(classes[at] if at >= 0 else None for at in found), None], dtype=object, name=y.name)
        y_test = y_test.iloc[codes].reset_index(drop=True)
        y_test = y_test.astype(y.dtype) if y_test.notna().all() or y.dtype == "str" else y_test
        y_test = y_test.astype(float) if y_test.dtype == object and y.dtype.kind == "i" else y_test
        strange = [text for text, at in zip(labels, found, strict=True) if at < 0]
    notes = []
    if strange:
        what = "a number" if task == "regression" else "a training class"
        notes.append(Note(f"Test rows whose target is not {what} are not scored: {listing(strange)}.", warning=True))
    if y_test.isna().all():
        return None, notes
    return y_test, [*notes, Note(f"The test table's {quote(y.name)} is used for scoring only, never for fitting.")]
