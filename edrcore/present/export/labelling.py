"""An answer's two files of labels: the rows to label next, and the labels that were used."""

import pandas as pd

from edrcore.answer import Answer
from edrcore.present.export.sheet import label_sheet
from edrcore.tables.labels import SheetColumns
from edrcore.tables.problem import Problem


def next_sheet(answer: Answer) -> pd.DataFrame:
    """The rows that have labels, and then the next ones to label."""
    analysis, known = answer.analysis, [] if answer.labels is None else list(answer.labels.index)
    following = analysis.estimator.rows_to_label(analysis.problem.X_test, labelled=known)
    return label_sheet(analysis.problem, [*known, *following], answer.labels)


def labels_table(problem: Problem, labels: pd.Series) -> pd.DataFrame:
    """Each labelled row's number, its id and its label."""
    return label_sheet(problem, labels.index, labels).drop(columns=list(SheetColumns.of(problem).features))
