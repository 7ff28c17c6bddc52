"""Values of the target from outside training: a test table's column, or labels that someone typed."""

import numpy as np
import pandas as pd

from edrcore.tables.limits import MAX_TARGET
from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.numbers import NumberParser
from edrcore.tables.schema.target import is_missing_class
from edrcore.tables.schema.values import label


def read_labels(cells: pd.Series, problem: Problem) -> tuple[pd.Series, np.ndarray]:
    """Labels spelled as in `problem.y`, with the index of `cells`, and a mask of the cells that were unusable.

    A blank gives a missing value. So does a word among numbers, or a class that training lacks, which is unusable.
    """
    if problem.schema is not None and problem.schema.target is not None:
        return like_target(cells, problem.y, problem.schema.target)
    parser = NumberParser(problem.target) if problem.task == "regression" else CategoryParser.fit(problem.y)
    return like_target(cells, problem.y, parser)


def like_target(cells: pd.Series, y: pd.Series, parser: NumberParser | CategoryParser) -> tuple[pd.Series, np.ndarray]:
    """As `read_labels`, given the training target and its parser."""
    values, misfits = parser.read(cells.reset_index(drop=True))
    if isinstance(parser, NumberParser):
        unusable = values.index.isin(misfits.index) | (values.abs() >= MAX_TARGET).to_numpy()
        return pd.Series(values.mask(unusable).to_numpy(), cells.index, name=y.name), unusable
    classes = {label(value): value for value in y.unique().tolist()}
    found = np.array([*(classes.get(text) for text in values.cat.categories), None], object)[values.cat.codes]
    labels = pd.Series(found, cells.index, object, y.name)
    unusable = (
        labels.isna().to_numpy()
        & values.isin([text for text in values.cat.categories if not is_missing_class(text)]).to_numpy()
    )
    if labels.notna().all() or y.dtype == "str":
        return labels.astype(y.dtype), unusable
    return labels.astype(float) if y.dtype.kind == "i" else labels, unusable


def read_test_target(
    column: pd.Series, y: pd.Series, parser: NumberParser | CategoryParser
) -> tuple[pd.Series | None, list[Note]]:
    """Test labels, spelled as in `y`. Nothing in them is an error, since they must never decide whether a fit runs."""
    y_test, unusable = like_target(column, y, parser)
    notes = []
    if unusable.any():
        what = "a number" if isinstance(parser, NumberParser) else "a training class"
        strange = listing(dict.fromkeys(map(label, column[unusable])))
        notes.append(Note(f"Test rows whose target is not {what} are not scored: {strange}.", warning=True))
    if y_test.isna().all():
        return None, notes
    return y_test, [*notes, Note(f"The test table's {quote(y.name)} is used for scoring only, never for fitting.")]
