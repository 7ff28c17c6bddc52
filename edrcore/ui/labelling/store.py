"""A visitor's labels. They belong to the test rows and the target, so they outlast a page change and a refit."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd
import streamlit as st

from edrcore.data.datasets.sources import TwoTables
from edrcore.data.problem import Problem
from edrcore.ui.runtime.state import Data, current_data


@dataclass(frozen=True, eq=False)
class Labels:
    """Each field is keyed by position among the test rows."""

    values: Mapping[int, Hashable] = field(default_factory=dict)  # spelled as in training
    unusable: Mapping[int, str] = field(default_factory=dict)  # as typed, and kept until it is corrected

    @cached_property
    def series(self) -> pd.Series:
        return pd.Series(self.values, pd.Index(sorted(self.values), dtype=int))

    def usable(self, problem: Problem) -> pd.Series:
        """Another training file for the same test rows may lack one of the classes."""
        series = self.series if problem.task == "regression" else self.series[self.series.isin(problem.y.unique())]
        return series.astype(float if problem.task == "regression" else problem.y.dtype).rename(problem.y.name)


def labels_for(problem: Problem, data: Data | None = None) -> Labels:
    """The labels of `data`, or else of the current data, whose problem this is."""
    return _kept().setdefault(_rows_key(problem, data or current_data()), Labels())


def keep_labels(labels: Labels, problem: Problem, data: Data) -> None:
    _kept()[_rows_key(problem, data)] = labels


def _kept() -> dict[Hashable, Labels]:
    return st.session_state.setdefault("labels", {})


def _rows_key(problem: Problem, data: Data) -> Hashable:
    """A test file has the same rows whatever the features are. The rows of a split may depend on every choice."""
    source = data.source
    rows = (source.test.key, source.test.read_with) if isinstance(source, TwoTables) else data
    return rows, len(problem.X_test), problem.target, problem.task
