"""to_label.csv: test rows for a person to label. `edrcore.tables.labels` reads it back."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from edrcore.model.adaptation import next_to_label
from edrcore.results import Results, as_written
from edrcore.tables.labels import SheetColumns, row_numbers
from edrcore.tables.problem import Problem
from edrcore.tables.schema.written import ids_as_written


def label_sheet(problem: Problem, positions: ArrayLike, known: pd.Series | None = None) -> pd.DataFrame:
    """The test rows at these positions, in the order given, with an empty column for the target.

    `known` holds labels by test row position, and fills that column where it can. The sheet shows no predictions,
    since they would sway the labeller.
    """
    names, rows = SheetColumns.of(problem), np.asarray(positions, np.intp)
    # Nullable types keep a count or a class from showing as 3.0 in a column with missing values.
    sheet = problem.X_test[list(names.features)].iloc[rows].set_axis(pd.Index(rows)).convert_dtypes()
    if problem.other_columns is not None:
        cells = problem.other_columns[1].iloc[rows]
        for at, name in enumerate(names.others):
            sheet.insert(at, name, _recognisable(cells, name).array)
    if names.id is not None and problem.test_ids is not None:
        sheet.insert(0, names.id, problem.test_ids.iloc[rows].array)
    sheet.insert(0, names.row, row_numbers(problem)[rows])
    sheet[names.target] = None if known is None else as_written(known.convert_dtypes(), problem).reindex(rows).array
    return sheet.reset_index(drop=True)


def _recognisable(cells: pd.DataFrame, name: str) -> pd.Series:
    """A code keeps its leading zeros. An amount loses its own marks, or they would decide how the labels are read."""
    written = ids_as_written(cells, name)
    if written is None or (cells[name].dtype.kind in "if" and written.astype("str").str.contains("[.,]").any()):
        return cells[name].convert_dtypes()
    return written


def next_sheet(results: Results) -> pd.DataFrame:
    """The rows that have labels, and then the next ones to label."""
    known = [] if results.labels is None else list(results.labels.index)
    following = next_to_label(len(results.problem.X_test), results.core.seed, known)
    return label_sheet(results.problem, [*known, *following], results.labels)


def labels_table(problem: Problem, labels: pd.Series) -> pd.DataFrame:
    """Each labelled row's number, its id and its label."""
    names = SheetColumns.of(problem)
    return label_sheet(problem, labels.index, labels).drop(columns=[*names.others, *names.features])
