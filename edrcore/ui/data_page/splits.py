"""Controls for the three ways to use one table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from edrcore.tables.datasets.sources import ByColumn, ForSubgroup, Induced, NamedTable, Split
from edrcore.tables.schema.columns import ColumnProfile
from edrcore.tables.schema.parsers.numbers import NumberParser
from edrcore.tables.schema.values import factorize
from edrcore.ui.controls import bound, limits, seed_input
from edrcore.ui.data_page.choices import Choices
from edrcore.ui.runtime.links import SHIFT
from edrcore.ui.text import show_error

MAX_VALUES = 100  # that a list offers
FEW_NUMBERS = 10  # a numeric column with more values than this is divided by a range
WAYS = {
    "ByColumn": ("Split by a column", "Train on some of its values, such as sites or years, and predict for others."),
    "ForSubgroup": ("Learn for a subgroup", "Train on half of everyone, and predict for the subgroup's other rows."),
    "Induced": ("Induce a shift", "Train on an even sample, and predict for rows from one part of the table."),
}


def split_inputs(table: NamedTable, choices: Choices, target: str) -> Split | None:
    usable = [column for column in table.columns if column.name != target and column.n_distinct > 1]
    usable.sort(key=lambda column: (column.type != "category", column.n_distinct > FEW_NUMBERS))
    listable = [column for column in usable if column.n_distinct <= MAX_VALUES]
    way = choices.way or ("ByColumn" if table.private and listable and listable[0].type == "category" else "Induced")
    shown = {"options": WAYS, "format_func": lambda way: WAYS[way][0], "captions": [text for _, text in WAYS.values()]}
    bound(st.radio, "How to get training and test rows", "way", way, partial(setattr, choices, "way"), **shown)
    if way == "Induced":
        return _induced(choices)
    columns = [each for each in usable if each in listable or (each.type == "number" and way == "ForSubgroup")]
    if not columns:
        show_error(f"No column has from 2 to {MAX_VALUES} values to divide the rows by. Induce a shift instead.")
        return None
    return (_by_column if way == "ByColumn" else _subgroup)(table, choices, columns)


def _field(widget: Callable[..., Any], label: str, choices: Choices, split: Any, name: str, **options: Any) -> None:
    value = getattr(split, name)

    def store(new: Any) -> None:
        choices.choose_split(replace(split, **{name: tuple(new) or None if isinstance(new, list) else new}))

    bound(widget, label, name, list(value or ()) if widget == st.multiselect else value, store, **options)


def _column(
    label: str, choices: Choices, way: str, columns: list[ColumnProfile], start: Callable[[ColumnProfile], Any]
) -> Any:
    """The split so far. `start` makes one for a newly chosen column."""
    by_name = {column.name: column for column in columns}
    split: Any = choices.splits.get(way)
    if split is None or split.column not in by_name:
        split = choices.splits[way] = start(columns[0])

    def store(name: str) -> None:
        choices.choose_split(start(by_name[name]))

    bound(st.selectbox, label, "column", split.column, store, options=list(by_name))
    return split


def _values(table: NamedTable, column: str, *chosen: str) -> list[str]:
    """`chosen` ones are offered even if a new file lacks them, so that the error can name them."""
    return sorted({*factorize(table.rows[column])[1], *chosen})


def _by_column(table: NamedTable, choices: Choices, columns: list[ColumnProfile]) -> Split:
    def start(column: ColumnProfile) -> ByColumn:
        return ByColumn(column.name, tuple(_values(table, column.name)[-1:]))

    first, second, third = st.columns(3)
    with first:
        split = _column("Column to split by", choices, "ByColumn", columns, start)
    values = _values(table, split.column, *split.test_values or (), *split.train_values or ())
    with second:
        _field(st.multiselect, "Test rows have", choices, split, "test_values", options=values)
    with third:
        others = "Any other value"
        _field(st.multiselect, "Training rows have", choices, split, "train_values", options=values, placeholder=others)
    return replace(split, test_values=split.test_values or ())


def _numbers(table: NamedTable, column: str) -> np.ndarray:
    numbers = NumberParser.fit([table.rows[column]]).read(table.rows[column])[0].to_numpy()
    return numbers[np.isfinite(numbers)]


def _subgroup(table: NamedTable, choices: Choices, columns: list[ColumnProfile]) -> Split:
    def start(column: ColumnProfile) -> ForSubgroup:
        if column.type == "number" and column.n_distinct > FEW_NUMBERS:
            low, high = np.quantile(_numbers(table, column.name), [0.7, 1], method="nearest").tolist()
            return ForSubgroup(column.name, between=(low, high))
        return ForSubgroup(column.name, values=tuple(_values(table, column.name)[-1:]))

    first, second, third = st.columns(3)
    with first:
        split = _column("Column that marks the subgroup", choices, "ForSubgroup", columns, start)
    with second:
        if split.between is None:
            values = _values(table, split.column, *split.values or ())
            _field(st.multiselect, "The subgroup has", choices, split, "values", options=values)
            split = replace(split, values=split.values or ())
        else:
            ends = np.append(_numbers(table, split.column), split.between)
            low, high = float(ends.min()), float(ends.max())
            step = 1.0 if (ends == ends.round()).all() else 10 ** float(np.floor(np.log10((high - low) / 100)))
            shown = f"%.{max(0, -round(np.log10(step)))}f"
            scale = {"min_value": low, "max_value": high, "value": (low, high), "step": step, "format": shown}
            _field(st.slider, "The subgroup lies between", choices, split, "between", **scale)
    with third:
        seed_input()
    return split


def _induced(choices: Choices) -> Split:
    split = choices.splits.get("Induced", Induced())
    texts = {
        "position": "Where the test rows gather, from low values of the target (0) to high ones (1).",
        "strength": "How tightly they gather. At 0 there is no shift.",
    }
    *places, last = st.columns(3)
    for place, (name, text) in zip(places, texts.items(), strict=True):
        with place:
            _field(st.slider, name.capitalize(), choices, split, name, step=0.05, help=text, **limits(SHIFT[name]))
    with last:
        seed_input()
    return split
