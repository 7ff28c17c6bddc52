import re
import runpy
import sys
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from edrcore import Roles, analyse, make_example
from edrcore.present.export.bundle import result_files, results_workbook, zipped
from edrcore.tables.datasets.sources import (
    ExampleSource,
    ForSubgroup,
    Induced,
    NamedTable,
    OneTable,
    TwoTables,
    bundled_source,
)

DIABETES = bundled_source("diabetes", Induced(0.2, 0.5))


@pytest.mark.parametrize(
    "source",
    [ExampleSource("2", 50), DIABETES, OneTable(DIABETES.table, DIABETES.roles, ForSubgroup("age", between=(55, 80)))],
    ids=["example", "induced", "subgroup"],
)
def test_a_download_of_built_in_data_reproduces_itself(source, tmp_path, monkeypatch):
    analysis = replace(analyse(source.draw(3), n_restarts=1, refit="projected", random_state=3), source=source)
    ZipFile(BytesIO(zipped(result_files(analysis)))).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    runpy.run_path("reproduce.py")
    assert_allclose(pd.read_csv("reproduced.csv")["prediction"], analysis.predictions["prediction"])


@pytest.fixture(scope="module")
def uploaded():
    data = make_example(1, 40, n_nuisance=0)
    train, test = data.X.join(data.y), data.X_test

    def source(train_name, test_name):
        return TwoTables(NamedTable(train_name, "1", train), NamedTable(test_name, "2", test), Roles(data.target))

    analysis = analyse(source("a", "b").draw(0), n_restarts=1, refit="projected")
    return analysis, source


@pytest.mark.parametrize("names", [("data.csv", "Data.csv"), ("weights.csv", "predictions.csv")])
def test_the_script_names_the_uploads_that_it_needs_and_then_finds_them(uploaded, names, tmp_path, monkeypatch):
    analysis, named = uploaded
    source = named(*names)
    files = result_files(replace(analysis, source=source))
    ZipFile(BytesIO(zipped(files))).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    with pytest.raises(SystemExit) as stop:
        runpy.run_path("reproduce.py")
    (line,) = stop.value.code.splitlines()
    *needed, train, test = re.findall('"(.*?)"', line)
    assert tuple(needed) == names
    assert len({train.lower(), test.lower(), *files}) == len(files) + 2
    source.train.rows.to_csv(train, index=False)
    source.test.rows.to_csv(test, index=False)
    runpy.run_path("reproduce.py")
    assert_allclose(pd.read_csv("reproduced.csv")["prediction"], analysis.predictions["prediction"])


def test_a_table_too_slow_for_the_workbook_is_left_out_whole_unless_asked_for(uploaded, monkeypatch):
    analysis, named = uploaded
    source = named("a.csv", "b.csv")
    monkeypatch.setattr("edrcore.present.export.workbook.QUICK_CELLS", 50)
    quick = pd.read_excel(
        BytesIO(result_files(replace(analysis, source=source))["results.xlsx"]), sheet_name=None, engine="calamine"
    )
    assert "40 rows are only in predictions.csv" in quick["Predictions"]["note"].item()
    assert len(quick["Weights"]) == 40
    full = results_workbook(replace(analysis, source=source))
    sheet = pd.read_excel(BytesIO(full), "Predictions", engine="calamine")
    assert_allclose(sheet["prediction"], analysis.predictions["prediction"])
    assert result_files(replace(analysis, source=source), full_workbook=True)["results.xlsx"] == full
