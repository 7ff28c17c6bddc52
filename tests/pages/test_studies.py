import shlex

import pytest
import streamlit as st

from edrcore.cli import main
from edrcore.teaching.studies.papers import runs


@pytest.fixture(autouse=True)
def small_runs(monkeypatch):
    for name, value in {"REPEATS": 1, "QUICK_REPEATS": 2, "SIZES": (200,), "DIMENSIONS": (2,)}.items():
        monkeypatch.setattr(runs, name, value)


def test_our_errors_stand_beside_the_published_ones(open_page):
    errors, loadings = (each.value for each in open_page("studies", seed=3).dataframe)
    row = errors.set_index(["Example", "Method"]).loc[1, "The paper's JP(1)"]
    assert row["N = 200, paper"] == "0.14 (0.03)"
    assert float(row["N = 200, ours"]) < 0.2
    assert loadings["Source"].eq("As published").sum() == 2


@pytest.mark.parametrize("study", ["examples", "dimensions", "subgroup", "cv-shift"])
def test_the_command_as_copied_writes_the_files_that_the_page_offers(open_page, monkeypatch, tmp_path, study):
    offered = {}
    monkeypatch.setattr(st, "download_button", lambda label, data, name, *_, **__: offered.update({name: data}))
    app = open_page("studies", study=study, table="wine", seed=3)
    program, *words = shlex.split(app.code[0].value)
    monkeypatch.chdir(tmp_path)
    assert (program, main([*words, "--jobs", "1"])) == ("edr", 0)
    assert offered["results.csv"].count(b"\n") > 4
    assert {file.name: file.read_bytes() for file in tmp_path.glob("results/*.csv")} == offered
