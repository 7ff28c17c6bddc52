"""What a visitor can do with the labels of one fit's test rows."""

from dataclasses import dataclass

import pandas as pd

from edrcore.errors import InputError
from edrcore.present.export.sheet import label_sheet
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.results import Fitted
from edrcore.tables.labels import read_sheet
from edrcore.tables.names import counted, name_key
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.ui.labelling.store import Labels, keep_labels, labels_for, rows_key
from edrcore.ui.runtime.kept import Kept
from edrcore.ui.runtime.state import Data


@dataclass(frozen=True)
class LastSheet:
    """The list that was last labelled by hand, in a form that outlives its rows."""

    rows_key: str
    n_labels: int
    csv: str


LAST_SHEET: Kept[LastSheet | None] = Kept("earlier labels", LastSheet | None, lambda: None)


@dataclass(frozen=True)
class Desk:
    """Widgets' callbacks are its methods, so each acts on the rows that were on screen, and on the latest labels."""

    fitted: Fitted
    data: Data

    @property
    def problem(self) -> Problem:
        return self.fitted.problem

    @property
    def labels(self) -> Labels:
        return labels_for(self.problem, self.data)

    def keep(self, labels: Labels) -> None:
        keep_labels(labels, self.problem, self.data)
        key, last = rows_key(self.problem, self.data), LAST_SHEET.get()
        if (labels.typed or labels.receipt) and (n_listed := len(labels.values.keys() & labels.rows)):
            LAST_SHEET.set(LastSheet(key, n_listed, safe_csv(sheet_of(labels, self.problem, whole=False)).decode()))
        elif last is not None and last.rows_key == key:
            LAST_SHEET.set(None)

    @property
    def left_behind(self) -> LastSheet | None:
        """Labels that were given for other rows, as a corrected test file has, while these rows have none."""
        return None if self.labels.values else LAST_SHEET.get()

    def suggest(self, n: int) -> None:
        labels = self.labels
        taken = [*labels.rows, *labels.values]
        self.keep(
            labels.with_rows(self.fitted.estimator.rows_to_label(self.problem.X_test, n, labelled=taken).tolist())
        )

    def type_in(self, cells: dict[int, str]) -> None:
        labels = self.labels
        if changed := {row: text for row, text in cells.items() if labels.typed.get(row) != text}:
            self.keep(labels.with_typed(changed, self.problem))

    def paste(self, row: int, lines: list[str]) -> None:
        """A column of labels, for `row` and the rows listed below it. Raises InputError if it cannot be that."""
        labels = self.labels
        rows = labels.rows[labels.rows.index(row) :] if row in labels.rows else ()
        if name_key(lines[0]) == name_key(self.problem.target):
            lines = lines[1:]
        if any("\t" in line for line in lines):
            raise InputError("Nothing was pasted. Copy only the column of labels, or upload the whole sheet.")
        if len(lines) > len(rows):
            raise InputError(
                f"Nothing was pasted: there are {len(lines):,} lines for the {counted(len(rows), 'row')} from that box "
                "down. Paste labels in the order of this list, or upload a sheet, whose rows are matched for you."
            )
        cells = {row: line.strip() for row, line in zip(rows, lines, strict=False) if line.strip()}
        self.keep(labels.with_typed(cells, self.problem).after("paste", labels))

    def take_sheet(self, name: str, sheet: pd.DataFrame) -> None:
        """Raises InputError, and changes nothing, if it is no sheet for these rows."""
        found, labels = read_sheet(sheet, self.problem), self.labels
        given = zip(found.labels.index.tolist(), found.labels.tolist(), strict=True)
        n_changed = sum(labels.values.get(row, value) != value for row, value in given)
        text = f"{name} gave {counted(len(found.labels), 'label')}"
        if n_changed:
            text += f", of which {n_changed:,} replaced another"
        if found.notes:
            text += f", with {counted(len(found.notes), 'warning')}"
        elif found.labels.empty:
            text += ". Fill in its last column, save it and upload it again"
        taken = labels.with_given(found.labels, (Note(f"{text}.", warning=found.labels.empty), *found.notes))
        self.keep(taken if found.labels.empty else taken.after("upload", labels))

    def take(self, given: pd.Series) -> None:
        """Rows that have a label keep it."""
        labels = self.labels
        self.keep(labels.with_given(given[~given.index.isin(labels.series.index)]).after("reveal", labels))

    def clear(self) -> None:
        if not (labels := self.labels).is_blank:
            self.keep(Labels().with_rows(()).after("Clear", labels))

    def undo(self, edition: str) -> None:
        """A second click on the same button does not undo a second step."""
        if (labels := self.labels).undoable and labels.edition == edition:
            self.keep(labels.undone())

    def redo(self, edition: str) -> None:
        if (labels := self.labels).redoable and labels.edition == edition:
            self.keep(labels.redone())


def sheet_of(labels: Labels, problem: Problem, *, whole: bool) -> pd.DataFrame:
    """The listed rows, or with `whole` every labelled row too. Text that is no usable label stays as it was typed."""
    rows = list(dict.fromkeys((*labels.rows, *labels.values))) if whole else list(labels.rows)
    known = labels.series if whole else labels.series[labels.series.index.isin(rows)]
    sheet = label_sheet(problem, rows, known)
    if unusable := {row: text for row, text in labels.typed.items() if text and row not in labels.values}:
        cells = sheet[problem.target].astype(object)
        sheet[problem.target] = [unusable.get(row, cell) for row, cell in zip(rows, cells, strict=True)]
    return sheet
