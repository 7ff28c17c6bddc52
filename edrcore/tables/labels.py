"""Reading back a sheet of test rows that a person has labelled, and a spreadsheet may have sorted and respelled."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.names import find_column, listing, name_key, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.labels import read_labels
from edrcore.tables.schema.values import label
from edrcore.tables.schema.written import as_written, ids_as_written

_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?(e[-+]?\d{1,3})?")
_EITHER_WAY = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?![\d.,])")  # such as 1,500
_MIN_AGREEMENT = 0.6  # the rank correlation between a sheet's features and its rows' own
_ROUNDED_FROM = 10**11  # a spreadsheet loses digits from a number this large
_DIGITS_KEPT = (6, 15)  # as it shows the number, such as 1.23457E+11, and as it holds it


@dataclass(frozen=True)
class SheetColumns:
    """The names of a sheet's columns, in order."""

    row: str  # see `row_numbers`
    id: str | None
    others: tuple[str, ...]  # the test file's columns that are no features, by which a person can find the row
    features: tuple[str, ...]
    target: str

    @classmethod
    def of(cls, problem: Problem) -> "SheetColumns":
        id_name = None if problem.test_ids is None else str(problem.test_ids.name)
        features = tuple(name for name in problem.X_test.columns if name != id_name)
        taken = {name_key(name) for name in (id_name, *features, problem.target)}
        row = next(name for n in count() if (name := "test " * n + "row") not in taken)
        # Predictions would sway the labeller. `row` is the same with or without the others, as older sheets have it.
        taken |= {row, *(name_key(own.name) for own in problem.own_predictions or ())}
        unused = () if problem.other_columns is None else problem.other_columns[1].columns
        others = tuple(name for name in unused if name_key(name) not in taken)
        return cls(row, id_name, others, features, problem.target)


@dataclass(frozen=True, eq=False)
class SheetLabels:
    labels: pd.Series  # by test row position, in the sheet's order, and spelled as in training
    notes: tuple[Note, ...]  # one warning for each fault, which names the row and quotes what was typed


def row_numbers(problem: Problem) -> np.ndarray:
    """Each test row's number, from 1. The test file's empty rows count, as they do in predictions.csv."""
    return np.delete(np.arange(len(problem.X_test) + len(problem.empty_test_rows)), list(problem.empty_test_rows)) + 1


def written_classes(problem: Problem) -> list[str]:
    return [problem.written_classes.get(each, str(each)) for each in sorted(problem.y.unique().tolist(), key=str)]


def read_typed(cells: Mapping[int, str], problem: Problem) -> tuple[dict[int, Any], dict[int, Note]]:
    """The usable labels among text that was typed beside test rows, and the warnings. All are by row position."""
    labels, warnings, numbers = {}, {}, row_numbers(problem)
    for position, text in cells.items():
        # One at a time, so that how a cell reads never depends on what was typed with it.
        for value in _as_in_training(pd.Series([text], dtype="str"), problem).values():
            id_text = "" if problem.test_ids is None else _texts(problem.test_ids.iloc[[position]])[0]
            opening = f"{_row_name(str(numbers[position]), id_text)} has the label {quote(text)}, which is"
            if pd.isna(value):
                warnings[position] = Note(f"{opening} not used: {_wrong_label(problem)}", warning=True)
                continue
            labels[position] = value
            if problem.task == "regression" and _EITHER_WAY.search(text):
                remedy = "If that is wrong, write it without a thousands mark, and with a point for decimals."
                warnings[position] = Note(f"{opening} read as {value:g}. {remedy}", warning=True)
    return labels, warnings


def read_sheet(sheet: pd.DataFrame, problem: Problem) -> SheetLabels:
    """Rows match by id, or else by row number. Blank labels are skipped, and a faulty row costs only its own label."""
    names = SheetColumns.of(problem)
    row_column, id_column, target = _key_and_target_columns(sheet, names)
    numbers = _texts(sheet[row_column]) if row_column else [""] * len(sheet)
    ids = _texts(ids_as_written(sheet, id_column)) or [""] * len(sheet)
    typed = _texts(ids_as_written(sheet, target))
    test_rows = _TestRows(problem)
    values = _as_in_training(sheet[target], problem)
    found: dict[int, list[int]] = defaultdict(list)  # each test row's entries in the sheet
    faults = []

    def row_name(entry: int) -> str:
        if numbers[entry]:
            return _row_name(numbers[entry], ids[entry])
        return f"The row with id {quote(ids[entry])}" if ids[entry] else f"Entry {entry + 1:,} of the sheet"

    for entry in values:
        try:
            position = test_rows.find(ids[entry], numbers[entry])
            if pd.isna(values[entry]):
                raise InputError(_wrong_label(problem))
        except InputError as error:
            faults.append(f"{row_name(entry)} has the label {quote(typed[entry])}, which is not used: {error}")
        else:
            found[position].append(entry)

    _check_features(sheet.iloc[[entries[0] for entries in found.values()]], problem.X_test.iloc[list(found)])

    labels = {}
    for position, entries in found.items():
        repeated = f"{row_name(entries[0])} is labelled {len(entries)} times"
        if len({values[entry] for entry in entries}) > 1:
            different = listing((typed[entry] for entry in entries), len(entries))
            faults.append(f"{repeated}, as {different}, so none is used. Keep one.")
            continue
        labels[position] = values[entries[0]]
        if len(entries) > 1:
            faults.append(f"{repeated} as {quote(typed[entries[0]])}, and counts once. Keep one.")
    series = typed_labels(pd.Series(list(labels.values()), pd.Index(list(labels), dtype=int), object), problem)
    return SheetLabels(series, tuple(Note(text, warning=True) for text in faults))


def typed_labels(labels: pd.Series, problem: Problem) -> pd.Series:
    """With the target's name and, unless they hold a class that training lacks, its type."""
    if problem.task == "regression":
        return labels.astype(float).rename(problem.target)
    return labels.astype(problem.y.dtype if labels.isin(problem.y.unique()).all() else object).rename(problem.target)


def holds_labels(path: Path, problem: Problem) -> bool:
    """Whether replacing the file could lose someone's work. It could, unless the file is plainly a blank sheet.

    `read_table` is not used, since it reads a typed "?" as missing and skips stray lines.
    """
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file, strict=True)
    except FileNotFoundError:
        return False
    except (OSError, ValueError, csv.Error):
        return True
    names = SheetColumns.of(problem)
    layouts = [(names.row, names.id, *others, *names.features, names.target) for others in (names.others, ())]
    expected = [[_without_apostrophe(name) for name in layout if name is not None] for layout in layouts]
    if list(map(_without_apostrophe, header)) not in expected:
        return True
    return any(len(row) != len(header) or row[-1].strip() for row in rows if row)


def _row_name(number: str, id_text: str) -> str:
    return f"Row {number}" + f" (id {quote(id_text)})" * bool(id_text)


def _check_features(entries: pd.DataFrame, rows: pd.DataFrame) -> None:
    """Refuse a sheet that was made for other rows, whose row numbers would match all the same.

    A spreadsheet may round the features, so the test is whether they rise and fall with the test rows' own.
    """
    names = [name for name in entries if name in rows and {entries[name].dtype.kind, rows[name].dtype.kind} <= {*"if"}]
    given, own = (table[names].astype(float).reset_index(drop=True) for table in (entries, rows))
    compared = given.columns[(given.where(own.notna()).nunique() > 1) & (own.where(given.notna()).nunique() > 1)]
    if len(rows) < 5 or compared.empty:
        return
    if given[compared].corrwith(own[compared], method="spearman").median() < _MIN_AGREEMENT:
        raise InputError(
            f"The sheet seems to be for other test rows, as its {listing(compared, 3)} differ from theirs. Use the "
            "data that it was made for or, if its ids and row numbers are right, delete its columns of features."
        )


def _key_and_target_columns(sheet: pd.DataFrame, names: SheetColumns) -> tuple[str | None, str | None, str]:
    """The sheet's own names for the columns of row numbers, ids and labels."""
    headers: dict[str | None, str] = {_without_apostrophe(name): name for name in sheet.columns}
    wanted = (name and _without_apostrophe(name) for name in (names.row, names.id, names.target))
    row, id_name, target = (headers.get(find_column(name, headers)) for name in wanted)
    if target is None:
        raise InputError(f"The sheet has no column {quote(names.target)} for the labels. It has {listing(headers)}.")
    if row is None and id_name is None:
        keys = " or ".join(quote(name) for name in (names.id, names.row) if name is not None)
        raise InputError(f"The sheet does not say which test row each label is for. Give it the column {keys}.")
    return row, id_name, target


def _texts(column: pd.Series | None) -> list[str]:
    return [] if column is None else [label(cell) for cell in column.astype(object).where(column.notna(), "")]


def _without_apostrophe(text: object) -> str:
    """Our CSV files put one before text that looks like a formula, and a spreadsheet may keep it or drop it."""
    return str(text).removeprefix("'")


def _as_in_training(cells: pd.Series, problem: Problem) -> dict[int, Any]:
    """The label of each entry that is not blank, or a missing value where it is unusable."""
    values, unusable = read_labels(cells, problem)
    bare = read_labels(cells.map(_without_apostrophe, na_action="ignore"), problem)[0]
    if problem.task != "regression" and (marks := as_written(cells).marks) is not None:
        classes = read_labels(marks.astype("str"), problem)[0]  # NA may be North America
        values = values.astype(object).mask(cells.isna(), classes.astype(object).reindex(cells.index))
    entries = enumerate(zip(values, bare, unusable, strict=True))
    return {entry: other if failed else value for entry, (value, other, failed) in entries if failed or pd.notna(value)}


def _wrong_label(problem: Problem) -> str:
    if problem.task == "regression":
        return "it is not a usable number. Correct it, or leave it blank."
    return f"it looks like a misspelt class. Write one of {listing(written_classes(problem))}, or leave it blank."


def _id_key(text: str) -> str | Decimal:
    """What is left of an id after a spreadsheet: 007, +7 and 7,0 are all 7, and true is TRUE."""
    key = name_key(_without_apostrophe(text))
    return Decimal(key.replace(",", ".")) if _NUMBER.fullmatch(key) else key


def _could_become(written: str, saved: str) -> bool:
    before, after = _id_key(written), _id_key(saved)
    if isinstance(before, Decimal) and isinstance(after, Decimal) and after >= _ROUNDED_FROM:
        n_digits = len(after.normalize().as_tuple().digits)
        for kept in _DIGITS_KEPT:
            if n_digits <= kept <= after.adjusted():
                return math.isclose(before, after, rel_tol=10.0 ** (1 - kept))
        return float(before) == float(after)  # as an .xls file holds it
    return before == after


class _TestRows:
    """Finds the test row that an id and a row number stand for."""

    def __init__(self, problem: Problem) -> None:
        self.numbers = row_numbers(problem).tolist()
        self.by_number = {number: position for position, number in enumerate(self.numbers)}
        self.ids = _texts(problem.test_ids)
        self.by_id: dict[str | Decimal, list[int]] = defaultdict(list)
        for position, text in enumerate(self.ids):
            self.by_id[_id_key(text)].append(position)

    def find(self, id_text: str, number: str) -> int:
        """The row's position. An InputError says why there is none."""
        numbered = self.by_number.get(int(number)) if re.fullmatch(r"\d{1,18}", number) else None
        if not id_text:
            if numbered is None:
                cause = "no test row has this number" if number else "nothing says which test row it is"
                raise InputError(f"{cause}. Give its row number, from 1 to {self.numbers[-1]:,}.")
            return numbered
        if numbered is not None and _could_become(self.ids[numbered], id_text):
            return numbered
        candidates = self.by_id.get(_id_key(id_text), [])
        if len(candidates) == 1:
            return candidates[0]
        if not candidates:
            raise InputError("no test row has this id. Correct the id, or empty it and give the row number.")
        # Beside 007, a plain 7 could be either. Any other spelling stands for itself.
        exact = [position for position in candidates if self.ids[position] == id_text]
        if len(exact) == 1 and not re.fullmatch(r"[1-9]\d*", id_text):
            return exact[0]
        rows = listing(self.numbers[position] for position in candidates)
        raise InputError(f"the id fits the test rows {rows}. Give the row number too.")
