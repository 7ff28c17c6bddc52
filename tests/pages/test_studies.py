import shlex

import pytest
import streamlit as st

from edrcore.cli import main
from edrcore.teaching.studies.papers import cv_shift, wang_rudin


@pytest.fixture(autouse=True)
def small_runs(monkeypatch):
    for name, value in {"QUICK_REPEATS": 1, "QUICK_SIZES": (200,), "QUICK_DIMENSIONS": (2,)}.items():
        monkeypatch.setattr(wang_rudin, name, value)
    monkeypatch.setattr(cv_shift, "QUICK_REPEATS", 2)


def test_our_errors_stand_beside_the_published_ones(open_page):
    app = open_page("studies", seed=3)
    errors, loadings = (each.value for each in app.dataframe)
    row = errors.set_index(["Example", "Method"]).loc[1, "The paper's JP(1)"]
    assert row["N = 200, paper"] == "0.14 (0.03)"
    assert float(row["N = 200, ours"]) < 0.2
    assert f"error is {float(row['N = 200, ours']):.2f} in Example 1" in app.info[0].value
    assert loadings["Source"].eq("As published").sum() == 2


@pytest.mark.parametrize("study", ["examples", "dimensions", "subgroup", "cv-shift"])
def test_the_command_as_copied_writes_what_the_page_offers_under_the_studys_name(
    open_page, monkeypatch, tmp_path, study
):
    offered = {}
    monkeypatch.setattr(st, "download_button", lambda label, data, name, *_, **__: offered.update({name: data}))
    app = open_page("studies", study=study, table="wine", seed=3)
    program, *words = shlex.split(app.code[0].value)
    monkeypatch.chdir(tmp_path)
    assert (program, main([*words, "--jobs", "1"])) == ("edr", 0)
    named = {name: make() for name, make in offered.items() if name.startswith(study)}
    assert all(content.count(b"\n") > 4 for content in named.values())
    assert {file.read_bytes() for file in tmp_path.glob("results/*.csv")} <= set(named.values())
