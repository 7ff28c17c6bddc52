from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from edrcore.present.export.workbook import workbook

TEXTS = ["=1+1", "{=A1}", "007", "+460", "1,5", "TRUE", "http://a.b", "<r>&</r>", "a\x01b\x0b", "_x0041_", " Łódź\n"]


def sheets(**tables):
    book = CalamineWorkbook.from_filelike(BytesIO(workbook(tables)))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


@pytest.mark.parametrize("quick_cells", [1, 1000], ids=["streamed", "in memory"])
def test_text_stays_text_in_cells_and_headers(quick_cells, monkeypatch):
    monkeypatch.setattr("edrcore.present.export.workbook.QUICK_CELLS", quick_cells)
    assert sheets(Table=pd.DataFrame([TEXTS], columns=TEXTS)) == {"Table": [TEXTS, TEXTS]}


def test_numbers_stay_numbers_unless_a_spreadsheet_would_change_them():
    table = pd.DataFrame(
        {"id": pd.array([12, None, 2**60 + 1]), "value": [-1.5, np.nan, np.inf], "class": [True, False, True]}
    )
    assert sheets(Table=table)["Table"][1:] == [[12, -1.5, True], ["", "", False], [str(2**60 + 1), "inf", True]]


def test_a_long_table_continues_on_further_sheets(monkeypatch):
    monkeypatch.setattr("edrcore.present.export.workbook.SHEET_ROWS", 2)
    assert sheets(Weights=pd.DataFrame({"w": range(4)}), Summary=pd.DataFrame({"item": []})) == {
        "Weights": [["w"], [0], [1]],
        "Weights 2": [["w"], [2], [3]],
        "Summary": [["item"]],
    }
