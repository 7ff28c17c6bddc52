"""What training decided about each column, in a form that applies itself to any later table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.tables.limits import MIN_TEST_ROWS
from edrcore.tables.names import counted, listing, quote, require_columns
from edrcore.tables.note import Note
from edrcore.tables.schema.columns import ColumnType
from edrcore.tables.schema.encoding import Encoder, Table, _checked, _holds_numbers, _is_plain
from edrcore.tables.schema.frames import as_frame
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.dates import DateParser, are_dates
from edrcore.tables.schema.parsers.numbers import NumberParser
from edrcore.tables.schema.roles import Roles, with_plain_axes
from edrcore.tables.schema.values import factorize, label
from edrcore.tables.schema.written import as_written

Parser = NumberParser | CategoryParser | DateParser


@dataclass(frozen=True)
class Schema:
    """From cells as written to encoded rows: one parser for each feature, and the encoding of what they give."""

    features: tuple[Parser, ...]
    encoder: Encoder = field(compare=False)
    target: NumberParser | CategoryParser | None = None
    by_name: bool = True  # False if fitted on an array: a later table's columns are then taken in order

    @classmethod
    def fit(cls, X: Table, like: "Schema | None" = None) -> "Schema":
        """For an array or a table whose every column is a feature. The parsers of `like`, if given, are kept."""
        if like is not None:
            return replace(like, encoder=Encoder.fit(like.apply(X)))
        table = as_frame(X)
        if not isinstance(table, pd.DataFrame):
            encoder = Encoder.fit(table)
            return cls(tuple(map(NumberParser, encoder.columns)), encoder, by_name=False)
        table = with_plain_axes(table)
        parsers = tuple(_fit_parser([column], feature_type(column), ())[0] for _, column in table.items())
        return cls(parsers, Encoder.fit(table if table.empty else _parse(parsers, table, "table")[0]))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(parser.name for parser in self.features)

    def apply(self, table: Table) -> pd.DataFrame:
        """The table's features as floats, categories and times, in training's order and spelling, with its index.

        Columns are found by name, and others are ignored. An array must hold just the features, in order.
        """
        return self.apply_with_notes(table)[0]

    def apply_with_notes(self, table: Table, where: str = "table") -> tuple[pd.DataFrame, list[Note]]:
        """As `apply`, with the cells that were read as missing values. `where` is what messages call the table."""
        return _parse(self.features, self._named(as_frame(table)), where)

    def encode(self, table: Table) -> Floats:
        """The table's rows as standardised numbers, with one column for each of `encoder.names`."""
        return self.encoder.transform(self.apply(table))

    def missing(self, table: Table) -> np.ndarray:
        """Which cells are missing once parsed, of shape (rows, input columns)."""
        return self.apply(table).isna().to_numpy()

    def _named(self, table: Table) -> pd.DataFrame:
        if isinstance(table, pd.DataFrame) and self.by_name:
            return table
        if not isinstance(table, pd.DataFrame):
            table = as_frame(pd.DataFrame(_checked(table, allow_text=self.by_name), copy=False))
        if table.shape[1] != len(self.features):
            raise InputError(
                f"X has {table.shape[1]} features, but Schema is expecting {len(self.features)} features as input. "
                f"Give just {listing(self.columns)}, in that order."
            )
        return table.set_axis(list(self.columns), axis=1)


def _parse(parsers: tuple[Parser, ...], frame: pd.DataFrame, where: str) -> tuple[pd.DataFrame, list[Note]]:
    names = [parser.name for parser in parsers]
    positions = require_columns(names, frame.columns, where)
    if positions != list(range(frame.shape[1])):
        frame = frame.take(positions, axis=1)
    if all(isinstance(parser, NumberParser) and not (parser.gap_codes or parser.unit) for parser in parsers) and all(
        map(_is_plain, frame.dtypes)
    ):
        values = frame.to_numpy(float)
        if not np.isinf(values).any():
            return pd.DataFrame(values, frame.index, names, copy=False), []
    columns, notes = {}, []
    for parser, (_, cells) in zip(parsers, frame.items(), strict=True):
        column, misfits = parser.read(cells)
        notes += [*_report_misfits(parser, cells, misfits, where), *_report_other_unit(parser, cells, where)]
        if isinstance(parser, NumberParser) and (is_infinite := np.isinf(column)).any():
            column = column.mask(is_infinite)
            found = counted(int(is_infinite.sum()), "infinite value")
            notes.append(Note(f"Read as gaps in {quote(parser.name)} of the {where}: {found}.", warning=True))
        columns[parser.name] = column.array
    return pd.DataFrame(columns, frame.index, copy=False), notes


def feature_type(column: pd.Series) -> ColumnType:
    if column.dtype.kind == "M":
        return "date"
    if _holds_numbers(column):
        return "number"
    return "date" if column.dtype != "category" and are_dates(factorize(column)[1]) else "category"


def fit_schema(
    tables: Mapping[str, pd.DataFrame],
    types: Mapping[str, ColumnType],
    roles: Roles,
    target: NumberParser | CategoryParser,
) -> tuple[Schema, list[pd.DataFrame], list[Note]]:
    """The schema, and each table's features. Training comes first, and the keys are what messages call the tables."""
    if not types:
        raise InputError("No column is left to use as a feature. Choose at least one whose values vary in both tables.")
    parsers: list[Parser] = []
    notes: list[Note] = []
    for name, kind in types.items():
        parser, found = _fit_parser([table[name] for table in tables.values()], kind, roles.gap_codes)
        parsers.append(parser)
        notes += dict.fromkeys(found)
    converted = []
    for where, table in tables.items():
        features, misfits = _parse(tuple(parsers), table, where)
        converted.append(features)
        notes += misfits
    for code in roles.gap_codes:
        names = [name for name in (*types, target.name) if any(_has(table, name, code) for table in tables.values())]
        notes.append(Note(f"Read {label(code)} as a gap{f' in {listing(names)}' if names else ''}."))
    return Schema(tuple(parsers), Encoder.fit(converted[0]), target), converted, notes


def _fit_parser(columns: list[pd.Series], kind: ColumnType, gap_codes: tuple[float, ...]) -> tuple[Parser, list[Note]]:
    """`columns` is one feature in training, and in the test table if there is one."""
    if kind == "category":
        levels = CategoryParser.fit(columns[0], gap_codes)
        return levels, levels.explain(columns[0])
    parser: NumberParser | DateParser
    notes = []
    if kind == "date":
        parser = DateParser.fit(columns, gap_codes)
    elif (parser := (bare := NumberParser.fit(columns[0], gap_codes)).with_unit_of(columns[-1])) != bare:
        finding = f"Only the test table gives a unit for {quote(parser.name)}."
        notes.append(Note(f"{finding} Check that the training numbers are in {quote(parser.unit)} too.", warning=True))
    return parser, [*(note for column in columns for note in parser.explain(column)), *notes]


def _has(table: pd.DataFrame, name: str, code: float) -> bool:
    return name in table and bool(table[name].isin([code, label(code)]).any())


def _report_misfits(parser: Parser, column: pd.Series, misfits: pd.Series, where: str) -> list[Note]:
    if misfits.empty:
        return []
    kind = "date" if isinstance(parser, DateParser) else "number"
    unit = f" in {quote(parser.unit)}" if isinstance(parser, NumberParser) and parser.unit else ""
    examples = listing(misfits.unique(), 3)
    # In a row or two, one stray word is most of the column.
    if len(misfits) > column.count() / 2 and len(column) >= MIN_TEST_ROWS:
        raise InputError(
            f"{quote(parser.name)} should hold {kind}s{unit}, but in the {where} it is mostly text such as {examples}. "
            "Correct the cells, set the column's type to category, or leave it out."
        )
    cells = f"{counted(len(misfits), 'cell')} with no {kind}{unit} ({examples})"
    return [Note(f"Read as gaps in {quote(parser.name)} of the {where}: {cells}.", warning=True)]


def _report_other_unit(parser: Parser, column: pd.Series, where: str) -> list[Note]:
    """Reading takes a currency sign off, whichever it is."""
    if not (isinstance(parser, NumberParser) and parser.unit) or (unit := as_written(column).unit) in parser.unit:
        return []
    finding = f"{quote(parser.name)} is in {quote(parser.unit)} in training, but in {quote(unit)} in the {where}"
    return [Note(f"{finding}. Its numbers are used as they stand, so convert them to one unit.", warning=True)]
