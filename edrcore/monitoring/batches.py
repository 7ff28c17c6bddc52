"""Later files as batches: read by the saved schema, cut by a date, and joined with labels that came late."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.datasets.sources import NamedTable
from edrcore.tables.labels import read_sheet
from edrcore.tables.names import counted, find_columns, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.frames import with_plain_axes
from edrcore.tables.schema.labels import read_labels
from edrcore.tables.schema.parsers.dates import DateParser, are_dates
from edrcore.tables.schema.schema import Schema
from edrcore.tables.schema.weights import read_weights
from edrcore.tables.schema.written import ids_as_written, skipped_rows

PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
MIN_ROWS, MAX_BATCHES = 5, 120


@dataclass(frozen=True, eq=False)
class Batch:
    name: str
    problem: Problem  # the analysis's, with these cells as its test rows. Their index is their position in the file
    faults: Mapping[str, str]  # the features that the file lacks or that cannot be read, which `problem` has empty
    notes: tuple[Note, ...]


def batches_of(
    problem: Problem, tables: Sequence[NamedTable], late: Sequence[NamedTable], by: str | None, period: str
) -> list[Batch]:
    if period not in PERIODS:
        raise InputError(f"There is no period {quote(period)}. Choose one of: {', '.join(PERIODS)}.")
    if not tables:
        raise InputError("There is no table to check. Give one or more.")
    batches = _with_late_labels([_whole(problem, table) for table in tables], late)
    if by is not None:
        cut = (_cut(batch, by, PERIODS[period], len(batches) > 1) for batch in batches)
        batches = [part for _, part in sorted((each for parts in cut for each in parts), key=lambda each: each[0])]
    if len(batches) > MAX_BATCHES:
        raise InputError(
            f"That makes {len(batches):,} batches, and the limit is {MAX_BATCHES}. Choose a longer period."
        )
    return batches


def _whole(problem: Problem, table: NamedTable) -> Batch:
    cells, features = with_plain_axes(table.rows), list(problem.X.columns)
    if len(cells) < MIN_ROWS:
        raise InputError(f"{table.name} has {counted(len(cells), 'row')}. A check needs at least {MIN_ROWS}.")
    absent = [name for name, at in zip(features, find_columns(features, cells.columns), strict=True) if at is None]
    if len(absent) > max(len(features) / 2, 1) or len(absent) == len(features):
        raise InputError(
            f"{table.name} is not a file of this kind: it lacks {listing(absent)}, and has {listing(cells.columns)}."
        )

    def named(name: object) -> str | None:
        at = None if name is None else find_columns([str(name)], cells.columns)[0]
        return None if at is None else cells.columns[at]

    faults, features_only = (
        dict.fromkeys(absent, "is missing from the file"),
        cells.assign(**dict.fromkeys(absent, np.nan)),
    )
    for name, n_misfits in (problem.schema or Schema.fit(problem.X)).count_misfits(features_only).items():
        if n_misfits > 0.3 * features_only[column := named(name) or name].count():
            faults[name], features_only[column] = (
                f"is no longer written as it was: {n_misfits:,} of its values cannot be read",
                np.nan,
            )

    y_test, notes = None, list(table.notes)
    if (target := named(problem.target)) is not None:
        y_test, unusable = read_labels(cells[target], problem)
        notes += [Note(f"{counted(int(unusable.sum()), 'label')} could not be read.", warning=True)] * bool(
            unusable.any()
        )
    ids = problem.train_ids if problem.test_ids is None else problem.test_ids
    later = replace(
        problem,
        X_test=features_only,
        y_test=y_test,
        test_ids=ids_as_written(cells, named(None if ids is None else ids.name)),
        empty_test_rows=skipped_rows(table.rows),
        test_weight=read_weights(named(problem.weight_column), cells.iloc[:0, :0], cells)[1],
        other_columns=None,
    )
    return Batch(table.name, later, faults, tuple(notes))


def _with_late_labels(batches: list[Batch], late: Sequence[NamedTable]) -> list[Batch]:
    """They match by id or, if there is one file, by row number."""
    if not late:
        return batches
    problems = [batch.problem for batch in batches]
    if len(batches) > 1 and any(each.test_ids is None for each in problems):
        raise InputError("Late labels for several files need an id column. Or fill in each file's own target column.")
    joined, n_rows = problems[0], [len(each.X_test) for each in problems]
    if len(batches) > 1:
        ids = pd.concat([each.test_ids for each in problems if each.test_ids is not None], ignore_index=True)
        joined = replace(joined, test_ids=ids, empty_test_rows=())
    joined, notes = replace(joined, X_test=pd.DataFrame(index=range(sum(n_rows)))), list(batches[0].notes)
    given = pd.Series(np.nan, range(sum(n_rows)), object)
    for table in late:
        sheet = read_sheet(table.rows, joined)
        given[sheet.labels.index] = sheet.labels
        notes += sheet.notes[:5]
    found = []
    for batch, labels in zip(batches, np.split(given.to_numpy(), np.cumsum(n_rows)[:-1]), strict=True):
        y_test = pd.Series(labels) if batch.problem.y_test is None else pd.Series(labels).fillna(batch.problem.y_test)
        found.append(replace(batch, problem=replace(batch.problem, y_test=y_test.infer_objects())))
    return [replace(found[0], notes=tuple(notes)), *found[1:]]


def _cut(batch: Batch, by: str, period: str, name_the_file: bool) -> list[tuple[pd.Period, Batch]]:
    """A period with too few rows to check joins the next, or the last."""
    problem = batch.problem
    if (at := find_columns([by], problem.X_test.columns)[0]) is None or not are_dates(
        cells := problem.X_test.iloc[:, at]
    ):
        raise InputError(
            f"{batch.name} has no column of dates named {quote(by)}. It has {listing(problem.X_test.columns)}."
        )
    periods = DateParser.fit([cells]).read(cells)[0].dt.to_period(period)
    if periods.hasnans:
        raise InputError(
            f"Row {periods.isna().argmax() + 1:,} of {batch.name} has no date in {quote(by)}. Give every row one."
        )
    parts: list[list[pd.Period]] = [[]]
    for each in sorted(periods.unique()):
        parts[-1].append(each)
        if periods.isin(parts[-1]).sum() >= MIN_ROWS <= (periods > each).sum():
            parts.append([])
    found: list[tuple[pd.Period, Batch]] = []
    for part in parts:
        rows = periods.isin(part).to_numpy()
        some = {name: getattr(problem, name) for name in ("X_test", "y_test", "test_ids", "test_weight")}
        some = {name: None if each is None else each[rows] for name, each in some.items()}
        name = " to ".join(dict.fromkeys(map(str, (part[0], part[-1])))) + f" of {batch.name}" * name_the_file
        found.append(
            (
                part[0],
                replace(
                    batch,
                    name=name,
                    problem=replace(problem, **some, empty_test_rows=()),
                    notes=batch.notes * (not found),
                ),
            )
        )
    return found
