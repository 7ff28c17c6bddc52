"""Reading a table from a file as people really save it.

`delimited` or `workbook` splits it into rows, `layout` finds the table among them, and `cells` types its columns.
"""

import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.names import quote
from edrcore.tables.note import Note
from edrcore.tables.reading.cells import DECIMALS, typed_table
from edrcore.tables.reading.delimited import text_rows
from edrcore.tables.reading.files import Source, read_bytes
from edrcore.tables.reading.layout import text_columns
from edrcore.tables.reading.workbook import is_workbook, sheet_rows
from edrcore.tables.schema.written import record_written


def read_table(
    path_or_buffer: Source,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A CSV, .xlsx or .xls file as a DataFrame. Each option is worked out from the file unless given.

    Parameters
    ----------
    path_or_buffer : path, bytes or open file
    separator : str, optional
        One character, or "comma", "semicolon", "tab", "bar" or "space".
    decimal : str, optional
        "point" or "comma", or the mark itself.
    header : bool or int, optional
        True, False (or 0), or the line that holds the names, counting from 1.
    sheet : str or int, optional
        A workbook's sheet: its name, or its number counting from 1.
    encoding : str, optional
        A name such as "cp1250" or "shift_jis", for text that is not in UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    table : DataFrame

    Examples
    --------
    >>> from edrcore import read_table
    >>> read_table(b"kind;price\\nflat;1,5\\nhouse;2,25\\n")["price"].tolist()
    [1.5, 2.25]
    """
    return read_table_with_notes(
        path_or_buffer, separator=separator, decimal=decimal, header=header, sheet=sheet, encoding=encoding
    )[0]


def read_table_with_notes(
    path_or_buffer: Source,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> tuple[pd.DataFrame, tuple[Note, ...]]:
    """As `read_table`, with what was skipped, converted or doubted."""
    if decimal is not None:
        decimal = DECIMALS.get(decimal.lower(), decimal)
        if decimal not in DECIMALS.values():
            raise InputError(f"{quote(decimal)} cannot be the decimal mark. Set the decimal option to point or comma.")
    raw = read_bytes(path_or_buffer)
    notes: list[Note] = []
    if is_sheet := is_workbook(raw):
        rows = sheet_rows(raw, sheet, decimal, notes)
    else:
        rows, separator = text_rows(raw, separator, encoding, notes)
    del raw  # the rows hold it for as long as they need it
    columns, empty_rows = text_columns(rows, header, notes, is_sheet=is_sheet)
    # Where the comma is the decimal mark, it does not separate cells.
    usual_decimal = "." if is_sheet or separator == "," else None
    table, written = typed_table(columns, decimal, usual_decimal, notes, is_sheet=is_sheet)
    record_written(table, written, empty_rows)
    return table, tuple(notes)
