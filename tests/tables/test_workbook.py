import io
import zipfile
from datetime import timedelta

import openpyxl
import pandas as pd
import pytest

from edrcore import InputError, prepare
from edrcore.tables.reading import workbook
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

    opened, Unloadable.from_filelike = workbook.CalamineWorkbook.from_filelike, Unloadable
    monkeypatch.setattr(workbook, "CalamineWorkbook", Unloadable)
    with pytest.raises(InputError, match=message):
        read_table(with_sheet_xml(lambda xml: xml.replace(b"</sheetData>", row + b"</sheetData>")))


def test_empty_rows_keep_their_place_in_a_sheet_that_starts_anywhere():
    table = read_table(saved([[], [], *([None, None, *row] for row in [*ROWS[:4], [], *ROWS[4:]])]), header=3)
    assert prepare(table, table, "b").empty_test_rows == (3,)
