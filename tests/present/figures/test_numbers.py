import numpy as np
import pandas as pd

from edrcore.present.figures.chart import bars, chart, dots, grid, line, named_rows, whiskers
from edrcore.present.figures.numbers import numbers_of
from edrcore.present.figures.style import literal


def test_each_point_stands_under_its_axis_with_its_panel_and_interval():
    error = dots("<b>Ours</b>", [1, 2], [5.0, 6.0], "red", error_y=whiskers([5, 6], [4, 3], [7, 9]))
    cells = [[[error], []], [[], [line("Theirs", [3], [40.0], "blue")]]]
    table = numbers_of(grid("study", cells, ["N", "N"], ["Error", "Effective<br>rows"], titles=("Left", "Right")))
    expected = {"panel": ["Left", "Left", "Right"], "series": ["Ours", "Ours", "Theirs"], "N": [1, 2, 3]}
    expected |= {"Error": [5, 6, np.nan], "Error, low": [4, 3, np.nan], "Error, high": [7, 9, np.nan]}
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected | {"Effective rows": [np.nan, np.nan, 40]}))


def test_a_users_names_come_back_whole_and_as_typed():
    names = ["<b>a & b</b> <br> $%{x}", "long" * 20]
    table = numbers_of(chart("bars", [bars("Share", [1, 2], names, "red")], literal("series"), named_rows(names)))
    assert table.to_dict("list") == {"series": ["Share"] * 2, "series (x)": [1, 2], "name": names}


def test_a_surface_has_a_row_for_each_crossing():
    surface = {"type": "heatmap", "name": "z", "x": [1, 2, 3], "y": [10, 20], "z": np.add.outer([10, 20], [1, 2, 3])}
    table = numbers_of(chart("surface", [surface], "across", "up"))
    assert len(table) == 6
    assert (table["value"] == table["across"] + table["up"]).all()
