"""What a visitor can do with the labels of one fit's test rows."""

from dataclasses import dataclass

import pandas as pd

from edrcore.present.export.sheet import label_sheet
from edrcore.results import Fitted
from edrcore.tables.labels import read_sheet
from edrcore.tables.names import counted
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.ui.labelling.store import Labels, keep_labels, labels_for
from edrcore.ui.runtime.state import Data
from edrcore.ui.runtime.visitors import forget_after_visit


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

    @property
    def in_test_table(self) -> pd.Series:
        """The test table's own labels, by position."""
        known = self.problem.y_test
        return pd.Series(dtype=float) if known is None else known.reset_index(drop=True).dropna()

    def keep(self, labels: Labels) -> None:
        keep_labels(labels, self.problem, self.data)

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
            forget_after_visit()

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
        self.keep(labels.with_given(found.labels, (Note(f"{text}.", warning=found.labels.empty), *found.notes)))

    def take(self, given: pd.Series) -> None:
        """Rows that have a label keep it."""
        labels = self.labels
        self.keep(labels.with_given(given[~given.index.isin(labels.series.index)]))

    def clear(self) -> None:
        self.keep(Labels(cleared=self.labels))

    def undo(self) -> None:
        if (cleared := self.labels.cleared) is not None:
            self.keep(cleared.with_rows(()))


def sheet_of(labels: Labels, problem: Problem, *, whole: bool) -> pd.DataFrame:
    """The listed rows, or with `whole` every labelled row too. Text that is no usable label stays as it was typed."""
    rows = list(dict.fromkeys((*labels.rows, *labels.values))) if whole else list(labels.rows)
    known = labels.series if whole else labels.series[labels.series.index.isin(rows)]
    sheet = label_sheet(problem, rows, known)
    if unusable := {row: text for row, text in labels.typed.items() if text and row not in labels.values}:
        cells = sheet[problem.target].astype(object)
        sheet[problem.target] = [unusable.get(row, cell) for row, cell in zip(rows, cells, strict=True)]
    return sheet
