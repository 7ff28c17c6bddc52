import csv
import io

import numpy as np
import pandas as pd
import pytest

from edrcore.present.export.spreadsheet import safe_csv


def cells(frame):
    return list(csv.reader(io.StringIO(safe_csv(frame).decode(), newline="")))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1"])
def test_formulas_are_neutralised_in_cells_and_headers(text, dtype):
    assert cells(pd.DataFrame({text: [text]}, dtype=dtype)) == [[f"'{text}"], [f"'{text}"]]


def test_everything_else_is_untouched():
    frame = pd.DataFrame([[-1.5, "-3", "a\r=b", None], [-2e-9, "-1e5", "Zoë", "x=y"]], columns=["a", "a", "-1", "d"])
    assert cells(frame) == [["a", "a", "-1", "d"], ["-1.5", "-3", "a\r=b", ""], ["-2e-09", "-1e5", "Zoë", "x=y"]]


@pytest.mark.parametrize("separator", [";", "\t"])
def test_a_cell_stays_whole_where_another_mark_separates(separator):
    text = f"a{separator}=1+1"
    frame = pd.DataFrame({"id": [text, "b", None], "prediction": [0.1, -2e-9, None]})
    lines = safe_csv(frame).decode().splitlines()
    assert lines[0] == "id,prediction"
    assert [len(row) for row in csv.reader(lines, delimiter=separator)] == [1, 1, 1, 1]
    assert cells(frame)[1:] == [[text, "0.1"], ["b", "-2e-09"], ["", ""]]
    assert safe_csv(pd.DataFrame({text: [1]})).decode() == f'"{text}"\r\n1\r\n'


def test_an_ordinary_table_has_no_quotes():
    frame = pd.DataFrame({"id": ["+460", "01"], "yes": [True, False], "weight": [0.5, None]})
    assert safe_csv(frame) == b"id,yes,weight\r\n+460,True,0.5\r\n01,False,\r\n"


def test_values_are_written_as_pandas_writes_them():
    rng = np.random.default_rng(0)
    numbers = np.r_[rng.normal(size=500) * 10.0 ** rng.integers(-9, 20, 500), 0, -3, np.inf, np.nan]
    frame = pd.DataFrame({"real": numbers, "day": pd.date_range("2024", periods=504), "text": ['a "b"', "c,d"] * 252})
    for table in (frame, frame[["real"]], frame[:0]):
        assert safe_csv(table) == table.to_csv(index=False, lineterminator="\r\n").encode()
