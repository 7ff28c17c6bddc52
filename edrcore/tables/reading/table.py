"""Reading a table from a file as people really save it.

`delimited` or `workbook` splits it into rows, `layout` finds the table among them, `margins` the rows at its
ends that are no data, and `cells` types its columns.
"""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from edrcore.errors import InputError
from edrcore.tables.limits import check_shape
from edrcore.tables.names import counted, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.cells import typed_table
from edrcore.tables.reading.delimited import text_rows
from edrcore.tables.reading.files import SAVE_AS, FileSource, read_bytes
from edrcore.tables.reading.layout import text_table
from edrcore.tables.reading.workbook import is_workbook, sheet_rows
from edrcore.tables.schema.frames import with_plain_axes
from edrcore.tables.schema.written import record_written

_DECIMALS = {"point": ".", "comma": ","}


def read_table(
    path_or_buffer: FileSource,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A CSV, .csv.gz, .xlsx, .xls or Parquet file as a DataFrame. Each option is worked out from the file unless given.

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
        A name such as "cp1250" or "cp932". By default it is UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    table : DataFrame

    Examples
    --------
    >>> from edrcore import read_table
    >>> read_table(b"kind;price\\nflat;1,5\\nhouse;2,25\\n")["price"].tolist()
    [1.5, 2.25]
    """
    return read_table_with_notes(path_or_buffer, separator, decimal, header, sheet, encoding)[0]


def read_table_with_notes(
    path_or_buffer: FileSource,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> tuple[pd.DataFrame, tuple[Note, ...]]:
    """As `read_table`, with what was skipped, converted or doubted."""
    if decimal is not None and (decimal := _DECIMALS.get(decimal.lower(), decimal)) not in _DECIMALS.values():
        raise InputError(f"{quote(decimal)} cannot be the decimal mark. Set the decimal option to point or comma.")
    raw = read_bytes(path_or_buffer)
    if raw.startswith(b"PAR1") and raw.endswith(b"PAR1"):
        return _from_parquet(raw), ()
    notes: list[Note] = []
    if is_sheet := is_workbook(raw):
        rows = sheet_rows(raw, sheet, decimal, notes)
    else:
        rows, separator = text_rows(raw, separator, encoding, notes)
    del raw  # the rows hold it for as long as they need it
    text = text_table(rows, header, notes, is_sheet=is_sheet)
    usual_decimal = "." if is_sheet or separator == "," else None  # a comma that separates cells marks no decimals
    table, written, typing = typed_table(text.columns, decimal, usual_decimal, is_sheet)
    if any(summaries := text.margins.n_summaries(table, text.row)):
        # Their labels may have kept a column from being numbers, and they may have a heading.
        text = text.without_ends(*summaries, "summing up the other rows", notes).without_odd_rows(notes)
        table, written, typing = typed_table(text.columns, decimal, usual_decimal, is_sheet)
    for at in (0, -1):
        if text.margins.is_doubtful(cells := text.row(at)):
            finding = f"Line {text.lines[at]:,}, {quote(' '.join(cells))}, is labelled unlike the other rows"
            notes.append(Note(f"{finding}, but is read as data. If it is not, delete it.", warning=True))
    if empty_rows := text.empty_rows():
        notes.append(Note(f"Skipped {counted(len(empty_rows), 'empty row')}. The results keep the place of each."))
    record_written(table, written, empty_rows)
    return table, (*notes, *typing)


def _from_parquet(raw: bytes) -> pd.DataFrame:
    try:
        file = pq.ParquetFile(pa.BufferReader(raw))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is damaged. {SAVE_AS}") from error
    return with_plain_axes(table.reset_index() if any(table.index.names) else table)
