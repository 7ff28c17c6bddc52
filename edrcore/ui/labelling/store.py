"""A browser's labels. They belong to the test rows and the target, so they outlast a refit and another upload."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from uuid import uuid4

import pandas as pd

from edrcore.tables.datasets.sources import NamedTable, OneTable, TwoTables
from edrcore.tables.labels import read_typed, typed_labels
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.ui.runtime.kept import Kept
from edrcore.ui.runtime.state import Data, current_data

MAX_UNDO = 5
MAX_LISTED = 500  # labels from one file; more would bury the rows that still need one


@dataclass(frozen=True, eq=False)
class Labels:
    """Rows are known by their position among the test rows."""

    values: Mapping[int, Hashable] = field(default_factory=dict)  # spelled as in training
    rows: tuple[int, ...] = ()  # that are listed for labelling
    typed: Mapping[int, str] = field(default_factory=dict)  # what was typed beside them, usable or not
    doubts: Mapping[int, Note] = field(default_factory=dict)  # about what was typed
    edition: str = ""  # names the inputs: any change but typing and pasting gives new ones
    receipt: tuple[Note, ...] = ()  # for the last file that gave labels
    # The labels that each press of Undo, and of Redo, would bring, with the step's name. The next is the last.
    undoable: "Steps" = ()
    redoable: "Steps" = ()

    @cached_property
    def series(self) -> pd.Series:
        return pd.Series(self.values, pd.Index(sorted(self.values), dtype=int))

    def usable(self, problem: Problem) -> pd.Series:
        return typed_labels(self.series, problem)

    def with_typed(self, cells: Mapping[int, str], problem: Problem) -> "Labels":
        """An emptied cell takes its label away. Undo and Redo never take back what is typed here."""
        values, doubts = read_typed(cells, problem)
        filled = {row: text for row, text in cells.items() if text}
        return replace(
            self,
            values=_without(self.values, cells) | values,
            typed={**self.typed, **cells},
            doubts=_without(self.doubts, cells) | doubts,
            undoable=tuple((step, before.with_typed(filled, problem)) for step, before in self.undoable),
            redoable=tuple((step, after.with_typed(filled, problem)) for step, after in self.redoable),
        )

    def with_given(self, given: pd.Series, receipt: Iterable[Note] = ()) -> "Labels":
        """Labels from a file, which replace those of the same rows."""
        values = dict(zip(given.index.tolist(), given.tolist(), strict=True))
        return replace(
            self.with_rows(values if len(values) <= MAX_LISTED else ()),
            values={**self.values, **values},
            typed=_without(self.typed, values),
            doubts=_without(self.doubts, values),
            receipt=tuple(receipt),
        )

    def with_rows(self, rows: Iterable[int]) -> "Labels":
        return replace(self, rows=tuple(dict.fromkeys((*self.rows, *rows))), edition=uuid4().hex)

    def after(self, step: str, before: "Labels") -> "Labels":
        """These labels, with the way back to those before `step`."""
        return replace(self, undoable=(*before.undoable, (step, before._alone()))[-MAX_UNDO:], redoable=())

    def undone(self) -> "Labels":
        *earlier, (step, before) = self.undoable
        redoable = (*self.redoable, (step, self._alone()))
        return replace(before, undoable=tuple(earlier), redoable=redoable).with_rows(self.rows)

    def redone(self) -> "Labels":
        *later, (step, after) = self.redoable
        undoable = (*self.undoable, (step, self._alone()))
        return replace(after, undoable=undoable, redoable=tuple(later)).with_rows(self.rows)

    def _alone(self) -> "Labels":
        return replace(self, undoable=(), redoable=())

    @property
    def is_blank(self) -> bool:
        return not self.values and not any(self.typed.values())


Steps = tuple[tuple[str, Labels], ...]
LABELS: Kept[dict[str, Labels]] = Kept("labels", dict[str, Labels], dict)


def labels_for(problem: Problem, data: Data | None = None) -> Labels:
    """The labels of `data`, or else of the current data, whose problem this is."""
    return LABELS.get().get(rows_key(problem, data or current_data()), Labels())


def keep_labels(labels: Labels, problem: Problem, data: Data) -> None:
    LABELS.set(LABELS.get() | {rows_key(problem, data): labels})


def rows_key(problem: Problem, data: Data) -> str:
    """Names the test rows and the target. The choice of features counts only if it draws other rows."""
    source = data.source
    rows: object = source
    if isinstance(source, TwoTables):
        rows = _file_key(source.test)
    elif isinstance(source, OneTable):
        rows = _file_key(source.table), source.split
    key = hashlib.sha256(repr((rows, data.seed, len(problem.X_test), problem.target, problem.task)).encode())
    if source.random and problem.y_test is not None:
        key.update(pd.util.hash_pandas_object(problem.y_test, index=False).to_numpy().tobytes())
    return key.hexdigest()


def _file_key(table: NamedTable) -> object:
    return table.key, [(name, value) for name, value in table.read_with if value is not None]


def _without(entries: Mapping[int, object], rows: Mapping[int, object]) -> dict:
    return {row: entry for row, entry in entries.items() if row not in rows}
