import runpy
import sys
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from edrcore.analysis import Settings, analyse, diagnose_analysis
from edrcore.data.datasets.sources import ExampleSource, ForSubgroup, Induced, OneTable, bundled_source
from edrcore.export.bundle import result_files, zipped

DIABETES = bundled_source("diabetes", Induced(0.2, 0.5))


@pytest.mark.parametrize(
    "source",
    [ExampleSource("2", 50), DIABETES, OneTable(DIABETES.table, DIABETES.roles, ForSubgroup("age", between=(55, 80)))],
    ids=["example", "induced", "subgroup"],
)
def test_a_download_of_built_in_data_reproduces_itself(source, tmp_path, monkeypatch):
    analysis = analyse(source.draw(3), Settings(n_restarts=1, refit="projected", random_state=3))
    ZipFile(BytesIO(zipped(result_files(analysis, diagnose_analysis(analysis), source)))).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    runpy.run_path("reproduce.py")
    assert_allclose(pd.read_csv("reproduced.csv")["prediction"], analysis.predictions["prediction"])
