"""results.xlsx: the predictions, the weights and a summary. Each cell has a type, so no locale can misread it."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from io import BytesIO

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from edrcore.present.export.tables import weights_table
from edrcore.results import Results

SHEET_ROWS = 1_048_575  # what a sheet holds below its header
QUICK_CELLS = 200_000  # a workbook is several times slower to write than CSV, and this many take about two seconds
_EXACT_INTEGERS = 10**15  # a spreadsheet keeps 15 digits


def result_sheets(results: Results) -> dict[str, pd.DataFrame]:
    """The workbook opens on the advised model's predictions. Each other model's follow."""
    others = [name for name in results.models if name != results.report.advised]
    sheets = {f"{name.capitalize()} predictions": results.predictions_of(name) for name in others}
    return {"Predictions": results.predictions} | sheets | {"Weights": weights_table(results)}


def quick_sheets(sheets: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The sheets within `QUICK_CELLS`. In place of each other one stands a note, since part of a table misleads."""
    kept, room = {}, QUICK_CELLS
    for name, table in sheets.items():
        if table.size <= room:
            kept[name], room = table, room - table.size
            continue
        text = (
            f"To save time, these {len(table):,} rows are only in {name.lower().replace(' ', '_')}.csv. "
            "For a workbook with every row, use edr fit --full-workbook, or download the workbook alone in the app."
        )
        kept[name] = pd.DataFrame({"note": [text]})
    return kept


def workbook(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """One sheet for each table. A table that is too long for a sheet continues on "Name 2", "Name 3" and so on."""
    buffer = BytesIO()
    is_large = sum(table.size for table in tables.values()) > 5 * QUICK_CELLS
    with Workbook(buffer, {"constant_memory" if is_large else "in_memory": True, "use_zip64": is_large}) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})  # so that one result always gives the same bytes
        for name, table in tables.items():
            for part, start in enumerate(range(0, max(len(table), 1), SHEET_ROWS), 1):
                _add_sheet(book, f"{name} {part}" if start else name, table.iloc[start : start + SHEET_ROWS])
    return buffer.getvalue()


def _add_sheet(book: Workbook, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    # With the text format, a cell such as 007 stays text even after someone edits it.
    heading = book.add_format({"num_format": "@", "bold": True})
    text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
    for column, (label, cells) in enumerate(table.items()):
        sheet.set_column(column, column, _width([label, *cells.head(100)]))
        _write_text(sheet, 0, column, str(label), heading)
    columns = (cells.astype(object).where(cells.notna(), None).tolist() for _, cells in table.items())
    for row, values in enumerate(zip(*columns, strict=True), 1):
        for column, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif _is_exact_number(value):
                sheet.write_number(row, column, value)
            elif value is not None:
                _write_text(sheet, row, column, str(value), text)


def _is_exact_number(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and abs(value) < _EXACT_INTEGERS


def _write_text(sheet: Worksheet, row: int, column: int, text: str, style: Format) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup, unless it comes in pieces
        sheet.write_rich_string(row, column, text[0], text[1], text[2 : sheet.xls_strmax], style)
    else:
        sheet.write_string(row, column, text, style)


def _width(values: Sequence[object]) -> int:
    longest = max(len(str(value)) for value in values if not isinstance(value, float))
    return min(max(longest + 2, 14), 100)
