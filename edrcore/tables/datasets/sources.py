"""Recipes for a problem. Each is hashable and picklable, and `draw(seed)` makes the problem."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import ClassVar

import pandas as pd

from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.examples import EXAMPLES
from edrcore.tables.datasets.splits import induce_shift, split_by_column, split_subgroup
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.columns import ColumnProfile, profile
from edrcore.tables.schema.prepare import prepare
from edrcore.tables.schema.roles import Roles


@dataclass(frozen=True)
class NamedTable:
    name: str
    key: str  # tells tables apart, so that the rows need never be compared
    rows: pd.DataFrame = field(compare=False, repr=False)
    private: bool = True
    read_with: tuple[tuple[str, object], ...] = ()  # the options that `read_table` was given
    path: str | None = None  # from the results folder; unknown for an upload
    notes: tuple[Note, ...] = ()  # from reading it
    content: bytes | None = field(default=None, compare=False, repr=False)  # of an upload, which the app keeps

    @cached_property
    def columns(self) -> tuple[ColumnProfile, ...]:
        return profile(self.rows)


@cache
def bundled_table(key: str) -> NamedTable:
    return NamedTable(BUNDLED[key].title, key, BUNDLED[key].load(), private=False)


@dataclass(frozen=True)
class ExampleSource:
    name: str = "1"
    size: int = 200
    noise: float = 0.1

    private: ClassVar[bool] = False
    random: ClassVar[bool] = True  # whether another seed gives other rows

    @property
    def title(self) -> str:
        return EXAMPLES[self.name].title

    def draw(self, seed: int) -> Problem:
        return EXAMPLES[self.name].make(self.size, noise=self.noise, random_state=seed)


@dataclass(frozen=True)
class TwoTables:
    train: NamedTable
    test: NamedTable
    roles: Roles

    private: ClassVar[bool] = True
    random: ClassVar[bool] = False

    @property
    def title(self) -> str:
        return f"{self.train.name} and {self.test.name}"

    def draw(self, seed: int) -> Problem:
        return prepare(self.train.rows, self.test.rows, self.roles)


# The three ways to use one table. Their fields are the arguments of the functions in `splits`.


@dataclass(frozen=True)
class ByColumn:
    column: str
    test_values: tuple[str, ...]
    train_values: tuple[str, ...] | None = None


@dataclass(frozen=True)
class ForSubgroup:
    column: str
    values: tuple[str, ...] | None = None
    between: tuple[float, float] | None = None
    group_column: str | None = None


@dataclass(frozen=True)
class Induced:
    position: float = 0.9
    strength: float = 1.0


Split = ByColumn | ForSubgroup | Induced


@dataclass(frozen=True)
class OneTable:
    table: NamedTable
    roles: Roles
    split: Split

    @property
    def private(self) -> bool:
        return self.table.private

    @property
    def random(self) -> bool:
        return not isinstance(self.split, ByColumn)

    @property
    def title(self) -> str:
        return self.table.name

    def draw(self, seed: int) -> Problem:
        if isinstance(self.split, ByColumn):
            return split_by_column(self.table.rows, self.roles, **vars(self.split))
        split = split_subgroup if isinstance(self.split, ForSubgroup) else induce_shift
        return split(self.table.rows, self.roles, **vars(self.split), random_state=seed)


Source = ExampleSource | TwoTables | OneTable


def reading_notes(source: Source) -> tuple[Note, ...]:
    tables = (table for table in vars(source).values() if isinstance(table, NamedTable))
    return tuple(replace(note, text=f"{table.name}: {note.text}") for table in tables for note in table.notes)


def bundled_source(key: str, shift: Induced) -> OneTable:
    return OneTable(bundled_table(key), BUNDLED[key].roles, shift)
