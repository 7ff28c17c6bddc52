"""Later files as batches: read by the saved schema, cut by a date, and joined with labels that came late."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.datasets.sources import NamedTable
from edrcore.tables.labels import read_sheet
from edrcore.tables.limits import MIN_TEST_ROWS
from edrcore.tables.names import counted, find_column, find_columns, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.frames import with_plain_axes
from edrcore.tables.schema.labels import read_labels
from edrcore.tables.schema.parsers.dates import DateParser, are_dates
from edrcore.tables.schema.schema import Schema
from edrcore.tables.schema.weights import read_weights
from edrcore.tables.schema.written import ids_as_written, skipped_rows

PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
MAX_BATCHES = 120
UNREADABLE = 0.3  # the share of a column's values past which it is broken, and not just untidy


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
    batches = [_whole(problem, table) for table in tables]
    if late:
        batches = _with_late_labels(batches, late)
    if by is not None:
        parts = [(*part, file.name) for file in batches for part in _cut(file, by, PERIODS[period])]
        uses = Counter(batch.name for _, batch, _ in parts)  # a period can have rows in two files
        batches = [
            batch if uses[batch.name] == 1 else replace(batch, name=f"{batch.name} in {file}")
            for _, batch, file in sorted(parts, key=itemgetter(0))
        ]
    if len(batches) > MAX_BATCHES:
        raise InputError(f"That makes {len(batches):,} batches, of at most {MAX_BATCHES}. Choose a longer period.")
    return batches


def _whole(problem: Problem, table: NamedTable) -> Batch:
    cells, features = with_plain_axes(table.rows), list(problem.X.columns)
    if len(cells) < MIN_TEST_ROWS:
        raise InputError(f"{table.name} has {counted(len(cells), 'row')}. A check needs at least {MIN_TEST_ROWS}.")
    absent = [name for name, at in zip(features, find_columns(features, cells.columns), strict=True) if at is None]
    if len(absent) > max(len(features) / 2, 1) or len(absent) == len(features):
        raise InputError(f"{table.name} is another kind of file. It lacks {listing(absent)}, and has {listing(cells)}.")
    faults, usable = dict.fromkeys(absent, "is missing from the file"), cells.assign(**dict.fromkeys(absent, np.nan))
    for name, n_misfits in (problem.schema or Schema.fit(problem.X)).count_misfits(usable).items():
        if n_misfits and n_misfits > UNREADABLE * usable[column := find_column(name, usable)].count():
            faults[name] = f"is no longer written as it was: {n_misfits:,} of its values cannot be read"
            usable[column] = np.nan
    y_test, notes = None, table.notes
    if target := find_column(problem.target, cells):
        y_test, unusable = read_labels(cells[target], problem)
        if unusable.any():
            notes += (Note(f"{counted(int(unusable.sum()), 'label')} could not be read.", warning=True),)
    ids = problem.train_ids if problem.test_ids is None else problem.test_ids
    later = replace(
        problem,
        X_test=usable,
        y_test=y_test,
        test_ids=ids_as_written(cells, find_column(None if ids is None else ids.name, cells)),
        empty_test_rows=skipped_rows(table.rows),
        test_weight=read_weights(problem.weight_column, cells, "test table"),
        other_columns=None,
    )
    return Batch(table.name, later, faults, notes)


def _with_late_labels(batches: list[Batch], late: Sequence[NamedTable]) -> list[Batch]:
    """They match by id or, if there is one file, by row number."""
    joined, n_rows = batches[0].problem, [len(batch.problem.X_test) for batch in batches]
    if len(batches) > 1:
        ids = [batch.problem.test_ids for batch in batches if batch.problem.test_ids is not None]
        if len(ids) < len(batches):
            raise InputError("Late labels for several files need an id column. Or put them in each file's own target.")
        joined = replace(joined, test_ids=pd.concat(ids, ignore_index=True), empty_test_rows=())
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


def _cut(batch: Batch, by: str, period: str) -> list[tuple[pd.Period, Batch]]:
    """A period with too few rows to check joins the next, or the last."""
    problem, cells = batch.problem, batch.problem.X_test
    if (column := find_column(by, cells)) is None or not are_dates(cells[column]):
        raise InputError(f"{batch.name} has no column of dates named {quote(by)}. It has {listing(cells)}.")
    periods = DateParser.fit([cells[column]]).read(cells[column])[0].dt.to_period(period)
    if periods.hasnans:
        row = periods.isna().argmax() + 1
        raise InputError(f"Row {row:,} of {batch.name} has no date in {quote(by)}. Give every row one.")
    parts: list[list[pd.Period]] = [[]]
    for each in sorted(periods.unique()):
        parts[-1].append(each)
        if periods.isin(parts[-1]).sum() >= MIN_TEST_ROWS <= (periods > each).sum():
            parts.append([])
    found: list[tuple[pd.Period, Batch]] = []
    for part in parts:
        rows = periods.isin(part).to_numpy()
        some = {name: getattr(problem, name) for name in ("X_test", "y_test", "test_ids", "test_weight")}
        some = {name: None if each is None else each[rows] for name, each in some.items()}
        ends = (f"{each.start_time:%Y-%m-%d}" if period == "W" else str(each) for each in (part[0], part[-1]))
        name = f"Week{'s' * (len(part) > 1)} of " * (period == "W") + " to ".join(dict.fromkeys(ends))
        within = replace(problem, **some, empty_test_rows=())
        found.append((part[0], Batch(name, within, batch.faults, () if found else batch.notes)))
    return found
