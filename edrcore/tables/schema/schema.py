"""What training decided about each column, in a form that applies itself to any later table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.tables.limits import MIN_TEST_ROWS
from edrcore.tables.names import counted, listing, quote, require_columns
from edrcore.tables.note import Note
from edrcore.tables.schema.columns import ColumnType, feature_type
from edrcore.tables.schema.encoding import Encoder, Table
from edrcore.tables.schema.frames import as_frame, frame_of_array, with_plain_axes
from edrcore.tables.schema.gap_codes import codes_in_use
from edrcore.tables.schema.parsers import Parser
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.dates import DateParser
from edrcore.tables.schema.parsers.numbers import NumberParser, doubt_numbers
from edrcore.tables.schema.values import label


@dataclass(frozen=True)
class Schema:
    """From cells as written to encoded rows: one parser for each feature, and the encoding of what they give."""

    features: tuple[Parser, ...]
    encoder: Encoder = field(compare=False)
    target: NumberParser | CategoryParser | None = None
    by_name: bool = True  # False if fitted on an array: a later table's columns are then taken in order

    @classmethod
    def fit(cls, X: Table, like: "Schema | None" = None) -> "Schema":
        """For an array or a table whose every column is a feature. The parsers of `like`, if given, are kept.

        What the parsers did to the cells is told in `encoder.notes`.
        """
        if like is not None:
            return replace(like, encoder=Encoder.fit(like.apply(X)))
        table = as_frame(X)
        if not isinstance(table, pd.DataFrame):
            table = frame_of_array(table, allow_text=False)
            numbers = tuple(NumberParser(f"x{j}") for j in range(table.shape[1]))
            return cls(numbers, Encoder.fit(table.set_axis([each.name for each in numbers], axis=1)), by_name=False)
        table = with_plain_axes(_filled(table))
        types = {name: feature_type(table[name]) for name in table.columns}
        parsers, (features,), notes = fit_parsers({"table": table}, types)
        for name in (name for name, kind in types.items() if kind == "category" and table[name].dtype != "category"):
            notes += doubt_numbers(table[name], "read as categories")
        notes += codes_in_use([table], parsers)
        encoder = Encoder.fit(features)
        return cls(parsers, replace(encoder, notes=(*notes, *encoder.notes)))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(parser.name for parser in self.features)

    def apply(self, table: Table) -> pd.DataFrame:
        """The table's features as floats, categories and times, in training's order and spelling, with its index.

        Columns are found by name, and others are ignored. An array must hold just the features, in order.
        """
        return _parse(self.features, self._named(table), "table")[0]

    def count_misfits(self, table: Table) -> dict[str, int]:
        """For each feature, the cells that hold something other than its number or date, and are read as missing."""
        frame = self._named(table)
        positions = require_columns(self.columns, frame.columns)
        return {own.name: len(own.read(frame.iloc[:, at])[1]) for own, at in zip(self.features, positions, strict=True)}

    def _named(self, table: Table) -> pd.DataFrame:
        frame = as_frame(table)
        if not (is_frame := isinstance(frame, pd.DataFrame)):
            frame = frame_of_array(frame, allow_text=self.by_name)
        if not (is_frame and self.by_name):
            if frame.shape[1] != len(self.features):
                raise InputError(
                    f"X has {frame.shape[1]} features, but Schema is expecting {len(self.features)} features as input. "
                    f"Give just {listing(self.columns)}, in that order."
                )
            frame = frame.set_axis(list(self.columns), axis=1)
        return frame

    def encode(self, table: Table) -> Floats:
        """The table's rows as standardised numbers, with one column for each of `encoder.names`."""
        return self.encoder.transform(_filled(self.apply(table)))


def fit_parsers(
    tables: Mapping[str, pd.DataFrame], types: Mapping[str, ColumnType], gap_codes: tuple[float, ...] = ()
) -> tuple[tuple[Parser, ...], list[pd.DataFrame], list[Note]]:
    """The parsers, and each table's features. Training comes first, and the keys are what messages call the tables."""
    parsers: list[Parser] = []
    notes: list[Note] = []
    for name, kind in types.items():
        columns = [table[name] for table in tables.values()]
        if kind == "category":
            parsers.append(CategoryParser.fit(columns[0], gap_codes))
            del columns[1:]  # a later table's spellings draw no warning
        else:
            parsers.append((DateParser if kind == "date" else NumberParser).fit(columns, gap_codes))
        # The first table's example of each finding is enough.
        found = [note for column in columns for note in parsers[-1].explain(column)]
        notes += reversed({note.text[: len(name) + 20]: note for note in reversed(found)}.values())
    parsed = [_parse(parsers, table, where) for where, table in tables.items()]
    return tuple(parsers), [features for features, _ in parsed], notes + [note for _, own in parsed for note in own]


def _filled(table: pd.DataFrame) -> pd.DataFrame:
    if table.empty:
        raise InputError(f"The table is empty: {counted(len(table), 'row')} of {counted(table.shape[1], 'column')}.")
    return table


def _parse(parsers: Sequence[Parser], table: pd.DataFrame, where: str) -> tuple[pd.DataFrame, list[Note]]:
    names = [parser.name for parser in parsers]
    if (positions := require_columns(names, table.columns, where)) != list(range(table.shape[1])):
        table = table.take(positions, axis=1)
    are_plain = all(isinstance(parser, NumberParser) and not parser.gap_codes for parser in parsers)
    if are_plain and all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in table.dtypes):
        values = table.to_numpy(float)  # all at once, and often with no copy
        if not np.isinf(values).any():
            return pd.DataFrame(values, table.index, names, copy=False), []
    columns, notes = {}, []
    for parser, (_, cells) in zip(parsers, table.items(), strict=True):
        column, misfits = parser.read(cells)
        notes += _report_misfits(parser, cells, misfits, where)
        if isinstance(parser, NumberParser) and (is_infinite := np.isinf(column)).any():
            column = column.mask(is_infinite)
            found = counted(int(is_infinite.sum()), "infinite value")
            notes.append(Note(f"Read as missing in {quote(parser.name)} of the {where}: {found}.", warning=True))
        columns[parser.name] = column.array
    return pd.DataFrame(columns, table.index, copy=False), notes


def _report_misfits(parser: Parser, column: pd.Series, misfits: pd.Series, where: str) -> list[Note]:
    if misfits.empty:
        return []
    kind, unit, usual = "date", "", tuple[str, ...]()
    if isinstance(parser, NumberParser):
        kind, unit, usual = "number", f" in {quote(parser.unit)}" if parser.unit else "", parser.words
    new = misfits[~misfits.map(label).isin(usual)]
    # In a row or two, one stray word is most of the column.
    if len(new) > column.count() / 2 and len(column) >= MIN_TEST_ROWS:
        raise InputError(
            f"{quote(parser.name)} should hold {kind}s{unit}, but in the {where} it is mostly text such as "
            f"{listing(new.unique(), 3)}. Correct the cells, set the column's type to category, or leave it out."
        )
    cells = f"{counted(len(misfits), 'cell')} with no {kind}{unit} ({listing(misfits.unique(), 3)})"
    return [Note(f"Read as missing in {quote(parser.name)} of the {where}: {cells}.", warning=True)]
