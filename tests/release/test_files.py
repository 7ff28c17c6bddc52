"""The command line of release 0.1.0. format_1/ holds two small files and the results that it wrote for them."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from edrcore.cli import main

STORED = Path(__file__).parent / "format_1"
TABLES = ("predictions", "unweighted_predictions", "weights", "loadings", "coefficients")
FIT_FLAGS = """--task regression --features size age kind --id id --type kind=category --k 2 --lam 0.3 --restarts 2
    --refit all --loss huber --starts random --seed 3 --separator comma --decimal point --header 1"""
OTHER_FLAGS = {
    "fit": "--sheet",
    "study examples": "--out --repeats --seed --jobs --scheduler --sizes",
    "study dimensions": "--target --task --features --k --size --position --strength",
    "study subgroup": "--target --subgroup --id --sizes",
    "study cv-shift": "--out --repeats",
    "app": "--server.port",
}


def fit(out, *flags):
    return main(["fit", str(STORED / "train.csv"), str(STORED / "test.csv"), "--out", str(out), *flags])


def assert_holds_keys_of(new, old):
    assert isinstance(new, type(old)) or {type(new), type(old)} == {int, float}
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds_keys_of(new[key], value)
    elif isinstance(old, list) and old:
        assert_holds_keys_of(new[0], old[0])


def test_the_results_folder_keeps_its_files_columns_and_keys(tmp_path, capsys):
    assert fit(tmp_path, "--target", "price", "--learner", "linear") == 0
    assert "Verdict: reweight\n" in capsys.readouterr().out
    for name in TABLES:
        old, new = (pd.read_csv(folder / f"{name}.csv") for folder in (STORED, tmp_path))
        assert list(new.columns[: old.shape[1]]) == list(old.columns)
        assert new.iloc[:, 0].equals(old.iloc[:, 0])
    old, new = (json.loads((folder / "summary.json").read_text()) for folder in (STORED, tmp_path))
    assert_holds_keys_of(new, old)
    assert new["format"] == 2
    assert (tmp_path / "report.html").exists()
    assert (tmp_path / "reproduce.py").exists()


def test_classes_keep_their_columns_and_measures(tmp_path):
    assert fit(tmp_path, "--target", "kind", "--learner", "linear", "--restarts", "1") == 0
    columns = list(pd.read_csv(tmp_path / "predictions.csv").columns)
    assert columns[:4] == ["id", "prediction", "probability flat", "probability house"]
    assert list(pd.read_csv(tmp_path / "coefficients.csv").columns) == ["feature", "class", "coefficient", "unweighted"]
    scores = json.loads((tmp_path / "summary.json").read_text())["scored_on_test_labels"]
    assert [score["metric"] for score in scores[:3]] == ["zero_one", "log_loss", "auc"]


def test_every_flag_of_fit_sets_what_it_did(tmp_path):
    assert fit(tmp_path, "--target", "price", *FIT_FLAGS.split()) == 0
    settings = json.loads((tmp_path / "summary.json").read_text())["settings"]
    expected = {"n_components": 2, "lam": 0.3, "n_restarts": 2, "refit": "all", "loss": "huber", "starts": "random"}
    assert settings.items() >= (expected | {"random_state": 3}).items()


@pytest.mark.parametrize("command", OTHER_FLAGS)
def test_the_other_flags_are_still_offered(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    assert set(OTHER_FLAGS[command].split()) <= set(capsys.readouterr().out.split())


def test_a_stored_script_still_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "results"))
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    runpy.run_path("reproduce.py.txt")
    assert "Reweighting helps" in capsys.readouterr().out
    now, then = (pd.read_csv(name)["prediction"] for name in ("reproduced.csv", "predictions.csv"))
    assert (now - then).abs().mean() < 0.3  # the noise in the prices: the method may improve, within that


def test_a_script_and_a_sheet_that_release_0_2_0_wrote_still_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(STORED.with_name("format_1_labelled"), tmp_path / "results"))
    monkeypatch.setattr(sys, "argv", ["reproduce.py", str(STORED / "train.csv"), str(STORED / "test.csv")])
    runpy.run_path("reproduce.py.txt")
    assert "labelled test rows" in capsys.readouterr().out
    now, then = (pd.read_csv(name)["prediction"] for name in ("reproduced.csv", "adapted_predictions.csv"))
    assert (now - then).abs().mean() < 0.3
    assert fit("new", "--target", "price", "--refit", "all", "--restarts", "1", "--labels", "to_label.csv") == 0
    assert pd.read_csv("new/labels.csv").equals(pd.read_csv("labels.csv"))
