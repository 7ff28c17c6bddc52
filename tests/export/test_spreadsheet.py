import csv
import io

import pandas as pd
import pytest

from edrcore.export.spreadsheet import safe_csv


def cells(frame):
    return list(csv.reader(io.StringIO(safe_csv(frame).decode(), newline="")))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1"])
def test_formulas_are_neutralised_in_cells_and_headers(text, dtype):
    assert cells(pd.DataFrame({text: [text]}, dtype=dtype)) == [[f"'{text}"], [f"'{text}"]]


def test_everything_else_is_untouched():
    frame = pd.DataFrame([[-1.5, "-3", "a\r=b", None], [-2e-9, "-1e5", "Zoë", "x=y"]], columns=["a", "a", "-1", "d"])
    assert cells(frame) == [["a", "a", "-1", "d"], ["-1.5", "-3", "a\r=b", ""], ["-2e-09", "-1e5", "Zoë", "x=y"]]
