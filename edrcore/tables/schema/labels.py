"""Values of the target from outside training: a test table's column, or labels that someone typed."""

from difflib import get_close_matches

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

MISSPELT = 0.85  # the similarity to a training class from which a strange label is taken for a slip of the pen


def read_labels(cells: pd.Series, problem: Problem, allow_new: bool = True) -> tuple[pd.Series, np.ndarray]:
    """Labels spelled as in `problem.y`, with the index of `cells`, and a mask of the cells that were unusable.

    A blank gives a missing value. So does a word among numbers or a misspelt class, which is unusable. Any other
    class that training lacks stays as its text, since leaving it out would flatter the error.
    """
    parser = problem.schema and problem.schema.target
    parser = parser or (NumberParser(problem.target) if problem.task == "regression" else CategoryParser.fit(problem.y))
    return like_target(cells, problem.y, parser, allow_new)


def like_target(
    cells: pd.Series, y: pd.Series, parser: NumberParser | CategoryParser, allow_new: bool = True
) -> tuple[pd.Series, np.ndarray]:
    """As `read_labels`, given the training target and its parser."""
    values, misfits = parser.read(cells.reset_index(drop=True))
    if isinstance(parser, NumberParser):
        unusable = values.index.isin(misfits.index) | (values.abs() >= MAX_TARGET).to_numpy()
        return pd.Series(values.mask(unusable).to_numpy(), cells.index, name=y.name), unusable
    classes = {label(value): value for value in y.unique().tolist()}
    strange = [text for text in values.cat.categories if text not in classes and not is_missing_class(text)]
    misspelt = [text for text in strange if not (allow_new and _could_be_new(text, y, list(classes)))]
    new = {text: text for text in strange if text not in misspelt}
    found = np.array([*((classes | new).get(text) for text in values.cat.categories), None], object)[values.cat.codes]
    labels, unusable = pd.Series(found, cells.index, object, y.name), values.isin(misspelt).to_numpy()
    if values.isin(new).any() and y.dtype != "str":
        return labels, unusable
    if labels.notna().all() or y.dtype == "str":
        return labels.astype(y.dtype), unusable
    return labels.astype(float) if y.dtype.kind == "i" else labels, unusable


def _could_be_new(text: str, y: pd.Series, classes: list[str]) -> bool:
    """Whether it is a label of the same sort as the classes, and no slip or short form of one."""
    if y.dtype == bool or not any(character.isalpha() for each in classes for character in each):
        return y.dtype != bool and text.isdigit()
    known, text = [each.casefold() for each in classes], text.casefold()
    is_slip = any(each.startswith(text) or sorted(each) == sorted(text) for each in known)
    return any(map(str.isalpha, text)) and not is_slip and not get_close_matches(text, known, 1, MISSPELT)


def read_test_target(
    column: pd.Series, y: pd.Series, parser: NumberParser | CategoryParser
) -> tuple[pd.Series | None, list[Note]]:
    """Test labels, spelled as in `y`. Nothing in them is an error, since they must never decide whether a fit runs."""
    y_test, unusable = like_target(column, y, parser)
    if isinstance(parser, CategoryParser) and not y_test.isin(y.unique()).any():  # other codes, and no new classes
        y_test, unusable = like_target(column, y, parser, allow_new=False)
    notes = []
    if unusable.any():
        what = "a number" if isinstance(parser, NumberParser) else "a training class"
        strange = listing(dict.fromkeys(map(label, column[unusable])))
        notes.append(Note(f"Test rows whose target is not {what} are not scored: {strange}.", warning=True))
    if y_test.isna().all():
        return None, notes
    notes.append(Note(f"The test table's {quote(y.name)} scores the models and chooses among them, and fits none."))
    return y_test, notes
