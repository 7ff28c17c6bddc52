"""A visitor's labels. They belong to the test rows and the target, so they outlast a page change and a refit."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from uuid import uuid4

import pandas as pd
import streamlit as st

from edrcore.tables.datasets.sources import TwoTables
from edrcore.tables.labels import read_typed
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.ui.runtime.state import Data, current_data

MAX_LISTED = 500  # labels from one file; more would bury the rows that still need one


@dataclass(frozen=True, eq=False)
class Labels:
    """Rows are known by their position among the test rows."""

    values: Mapping[int, Hashable] = field(default_factory=dict)  # spelled as in training
    rows: tuple[int, ...] = ()  # that are listed for labelling
    typed: Mapping[int, str] = field(default_factory=dict)  # what was typed beside them, usable or not
    doubts: Mapping[int, Note] = field(default_factory=dict)  # about what was typed
    # The inputs keep their own text, so any change but typing needs new ones.
    edition: str = field(default_factory=lambda: uuid4().hex)
    receipt: tuple[Note, ...] = ()  # for the last file that gave labels
    cleared: "Labels | None" = None  # what Undo brings back

    @cached_property
    def series(self) -> pd.Series:
        return pd.Series(self.values, pd.Index(sorted(self.values), dtype=int))

    def usable(self, problem: Problem) -> pd.Series:
        """Another training file for the same test rows may lack one of the classes."""
        series = self.series if problem.task == "regression" else self.series[self.series.isin(problem.y.unique())]
        return series.astype(float if problem.task == "regression" else problem.y.dtype).rename(problem.target)

    def with_typed(self, cells: Mapping[int, str], problem: Problem) -> "Labels":
        """An emptied cell takes its label away."""
        values, doubts = read_typed(cells, problem)
        return replace(
            self,
            values=_without(self.values, cells) | values,
            typed={**self.typed, **cells},
            doubts=_without(self.doubts, cells) | doubts,
            cleared=None,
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
            cleared=None,
        )

    def with_rows(self, rows: Iterable[int]) -> "Labels":
        return replace(self, rows=tuple(dict.fromkeys((*self.rows, *rows))), edition=uuid4().hex)


def labels_for(problem: Problem, data: Data | None = None) -> Labels:
    """The labels of `data`, or else of the current data, whose problem this is."""
    return _kept().setdefault(_rows_key(problem, data or current_data()), Labels())


def keep_labels(labels: Labels, problem: Problem, data: Data) -> None:
    key = _rows_key(problem, data)
    _kept()[key] = labels
    if labels.typed or labels.receipt:
        st.session_state["last labelled"] = key, problem


def left_behind(problem: Problem, data: Data) -> tuple[Labels, Problem] | None:
    """The labels that were last given by hand, if those were for other rows, as a corrected test file has."""
    key, earlier = st.session_state.get("last labelled", (None, None))
    if key in (None, _rows_key(problem, data)) or not _kept()[key].values:
        return None
    return _kept()[key], earlier


def _kept() -> dict[Hashable, Labels]:
    return st.session_state.setdefault("labels", {})


def _rows_key(problem: Problem, data: Data) -> Hashable:
    """A test file has the same rows whatever the features are. The rows of a split may depend on every choice."""
    source = data.source
    rows = (source.test.key, source.test.read_with) if isinstance(source, TwoTables) else data
    return rows, len(problem.X_test), problem.target, problem.task


def _without(entries: Mapping[int, object], rows: Mapping[int, object]) -> dict:
    return {row: entry for row, entry in entries.items() if row not in rows}
