import io
import re
import tracemalloc
import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pandas as pd
import pytest
import xlwt

from edrcore import InputError, prepare
from edrcore.tables.reading import xlsx
from edrcore.tables.reading.table import read_table, read_table_with_notes

ROWS = [["site", "a", "b"], *([f"s{i // 3}", i, i * i] for i in range(12))]


def saved(rows, merges=(), **cells):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for merge in merges:
        book.active.merge_cells(merge)
    for place, value in cells.items():
        book.active[place] = value
    book.save(buffer)
    return buffer.getvalue()


def with_sheet_xml(change):
    source, buffer = zipfile.ZipFile(io.BytesIO(saved(ROWS))), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, change(source.read(name)) if "sheet1" in name else source.read(name))
    return buffer.getvalue()


def test_a_merged_cell_fills_its_rows_but_a_title_stays_a_title():
    raw = saved([["Sites"], *ROWS], ["A1:C1", *(f"A{top}:A{top + 2}" for top in range(3, 15, 3))])
    table = read_table(raw)
    assert [list(table), *table.to_numpy().tolist()] == ROWS


def test_names_may_be_merged_beside_a_heading():
    assert list(read_table(saved([["site", "Scores"], [None, "a", "b"], *ROWS[1:]], ["A1:A2", "B1:C1"]))) == ROWS[0]


def test_durations_are_hours():
    table = read_table(saved([["took", "y"], *([timedelta(hours=9 * (i % 4), minutes=45), i % 5] for i in range(20))]))
    assert prepare(table, table, "y").X["took"][:4].tolist() == [0.75, 9.75, 18.75, 27.75]


def test_formulas_with_no_saved_value_are_named():
    with pytest.raises(InputError, match="2 formulas with no saved value, starting at C3"):
        read_table(saved(ROWS, C3="=B3*2", C4="=B4*2"))
    assert "C14" in read_table_with_notes(saved(ROWS, C14="=SUM(C2:C13)"))[1][0].text
    buffer = io.BytesIO()
    pd.DataFrame({"a": [1, 2], "b": ["=A2*2", "=A3*2"]}).to_excel(buffer, index=False, engine="xlsxwriter")
    assert "saved value 0" in read_table_with_notes(buffer.getvalue())[1][0].text
    worked_out = with_sheet_xml(lambda xml: xml.replace(b"<v>121</v>", b"<f>B13^2</f><v>121</v>"))
    table, notes = read_table_with_notes(worked_out)
    assert (table["b"].iloc[-1], notes) == (121, ())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b"<row>" + b"<c><v>1</v></c>" * 9_000 + b"</row>", "9,000 columns"),
        (b'<row r="30000"><c r="BZZ30000"><v>1</v></c></row>', "nearly all empty"),
    ],
    ids=["a long row", "a far corner"],
)
def test_a_sheet_that_would_fill_the_memory_is_never_loaded(row, message, monkeypatch):
    class Unloadable:
        def __init__(self, buffer):
            self.sheets_metadata = opened(buffer).sheets_metadata

    opened, Unloadable.from_filelike = xlsx.CalamineWorkbook.from_filelike, Unloadable
    monkeypatch.setattr(xlsx, "CalamineWorkbook", Unloadable)
    with pytest.raises(InputError, match=message):
        read_table(with_sheet_xml(lambda xml: xml.replace(b"</sheetData>", row + b"</sheetData>")))


def test_a_hidden_sheet_is_passed_over():
    book, buffer = openpyxl.load_workbook(io.BytesIO(saved(ROWS))), io.BytesIO()
    book.copy_worksheet(book.active)["A1"] = "shown"
    book.active.sheet_state, book.active = "hidden", 1
    book.save(buffer)
    assert read_table(buffer.getvalue()).columns[0] == "shown"


def test_an_error_is_found_in_a_sheet_whose_tags_have_a_prefix():
    def prefixed(xml):
        xml = xml.replace(b't="n"><v>121</v>', b't="e"><v>#REF!</v>').replace(b"xmlns=", b"xmlns:x=")
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml)

    assert "#REF!" in read_table_with_notes(with_sheet_xml(prefixed))[1][0].text


def test_empty_rows_keep_their_place_in_a_sheet_that_starts_anywhere():
    table = read_table(saved([[], [], *([None, None, *row] for row in [*ROWS[:4], [], *ROWS[4:]])]), header=3)
    assert prepare(table, table, "b").empty_test_rows == (3,)


def formatted(kind, rows):
    """A workbook whose cells are values, or pairs of a value and its number format."""
    buffer, book = io.BytesIO(), openpyxl.Workbook() if kind == "xlsx" else xlwt.Workbook()
    sheet = book.active if kind == "xlsx" else book.add_sheet("data")
    for (i, j), cell in rows.items():
        value, pattern = cell if isinstance(cell, tuple) else (cell, "General")
        if kind == "xlsx":
            sheet.cell(i + 1, j + 1, value).number_format = pattern
        elif value == "#DIV/0!":
            sheet.row(i).set_cell_error(j, value)
        else:
            sheet.write(i, j, value, xlwt.easyxf(num_format_str=pattern))
    book.save(buffer)
    return buffer.getvalue()


def placed(rows):
    return {(i, j): cell for i, row in enumerate(rows) for j, cell in enumerate(row)}


@pytest.mark.parametrize("kind", ["xlsx", "xls"])
@pytest.mark.parametrize(
    ("value", "pattern", "read"),
    [
        (501, "00000", "00501"),
        (5_011_234, r"00000\-0000", "00501-1234"),
        (7, "0.00", 7),
        (7.5, "000", 7.5),
        (datetime(2024, 1, 31), "dd/mm/yyyy", "2024-01-31"),
        (datetime(2024, 1, 31, 8, 30), "dd/mm/yyyy hh:mm", "2024-01-31 08:30:00"),
        (time(8, 30), "hh:mm", "08:30:00"),
        (1.5, "[h]:mm:ss", "36:00:00"),
    ],
)
def test_a_cell_is_read_as_its_format_shows_it(kind, value, pattern, read):
    table = read_table(formatted(kind, placed([["id", "x"], *([(value, pattern), i] for i in range(6))])))
    assert table["id"].tolist() == [read] * 6


@pytest.mark.parametrize("kind", ["xlsx", "xls"])
@pytest.mark.parametrize("column", [0, 2])
def test_an_error_cell_is_missing_and_named(kind, column):
    table, (note,) = read_table_with_notes(formatted(kind, placed(ROWS) | {(5, column): "#DIV/0!"}))
    assert table.isna().to_numpy().nonzero() == ([4], [column])
    assert "#DIV/0!" in note.text


@pytest.mark.thorough
@pytest.mark.parametrize("n_copies", [1, 30])
def test_an_old_workbook_with_a_stray_far_cell_is_read_in_little_memory(n_copies):
    rows = [ROWS[0], *ROWS[1:] * n_copies]
    raw = formatted("xls", placed(rows) | {(65_535, 255): "stray"})
    tracemalloc.start()
    table, notes = read_table_with_notes(raw)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [list(table), *table.to_numpy().tolist()] == rows
    assert any(note.warning and "stray" in note.text for note in notes)
    assert peak < 50e6
