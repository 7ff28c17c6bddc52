"""The column that holds the predictions of a model which the user already has."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import mannwhitneyu

from edrcore.errors import InputError
from edrcore.tables.names import counted, listing, quote, require_columns
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.labels import like_target, read_labels
from edrcore.tables.schema.parsers.numbers import NumberParser
from edrcore.tables.schema.target import TargetColumn
from edrcore.tables.schema.values import label


def read_own_predictions(tables: Mapping[str, pd.DataFrame], name: str, target: TargetColumn) -> list[pd.Series]:
    """The column of each table: numbers, classes or, as floats, the probability of one of two classes."""
    cells = [table.iloc[:, require_columns([name], table.columns, where)[0]] for where, table in tables.items()]
    read = [like_target(column, target.y, target.parser, allow_new=False)[0] for column in cells]
    wanted = "a number" if target.task == "regression" else "a class"
    if target.task == "classification" and target.y.nunique() == 2:
        wanted = "a training class, or else a probability from 0 to 1,"
        chances = [NumberParser(name).read(column)[0] for column in cells]
        chances = [column.where(column.between(0, 1)) for column in chances]
        if sum(column.count() for column in chances) > sum(column.count() for column in read):
            read = chances
    for where, column, values in zip(tables, cells, read, strict=True):
        if len(bad := column[values.isna()]):
            found = "is empty" if pd.isna(bad.iloc[0]) else f"has {quote(label(bad.iloc[0]))}"
            raise InputError(
                f"The predictions in {quote(name)} need {wanted} in every row, but the {where} lacks one in "
                f"{counted(len(bad), 'row')}: row {bad.index[0] + 1:,} {found}. Fill them in, or do without the column."
            )
    return [column.rename(name) for column in read]


def described_class(probabilities: ArrayLike, y: ArrayLike) -> Hashable:
    """Which of the two classes in `y` the probabilities describe: the one whose rows get the higher ones.

    Where the ranks do not settle it, it is the class that gives them the lower squared error.
    """
    chances, (codes, classes) = np.asarray(probabilities, float), pd.factorize(pd.Series(np.asarray(y)), sort=True)
    is_later = codes == 1
    ranks = mannwhitneyu(chances[is_later], chances[~is_later], method="asymptotic")
    if ranks.pvalue < 0.05:
        return classes.tolist()[int(ranks.statistic > is_later.sum() * (~is_later).sum() / 2)]
    return classes.tolist()[int((chances - 0.5) @ (is_later - 0.5) >= 0)]


def with_own_class(problem: Problem, asked: Hashable | None) -> Problem:
    """The problem with the class that its own predictions describe, and a note on how they are read."""
    if problem.own_predictions is None:
        return problem
    own, described = problem.own_predictions[0], None
    meaning = "a number" if problem.task == "regression" else "a class"
    if problem.task == "classification" and own.dtype.kind == "f":
        shown = described_class(own, problem.y)
        described = shown if asked is None else read_labels(pd.Series([asked]), problem, allow_new=False)[0].tolist()[0]
        if described not in problem.y.unique().tolist():
            classes = listing(problem.written_classes.get(each, each) for each in sorted(problem.y.unique().tolist()))
            raise InputError(f"{quote(own.name)} cannot be the probability of {quote(asked)}. Choose from {classes}.")
        chosen = "as you chose" if described == shown else "as you chose, though the training labels suggest the other"
        why = "as the training labels show" if asked is None else chosen
        meaning = f"the probability of {quote(problem.written_classes.get(described, described))}, {why}"
    note = Note(f"{quote(own.name)} is no feature: it holds your own model's predictions, each read as {meaning}.")
    return replace(problem, own_class=described, notes=(*problem.notes, note))
