"""The loop of `edr fit`: a sheet goes out, comes back with labels, and no later run loses them."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from edrcore.cli import main

N_ROWS = 70
AS_TEXT = {"engine": "xlsxwriter", "engine_kwargs": {"options": {"strings_to_formulas": False}}}
RNG = np.random.default_rng(0)
X, X_TEST = (
    pd.DataFrame(RNG.normal(centre, 1, (N_ROWS, 2)).round(2), columns=["size", "age"]) for centre in (0.0, 0.5)
)
Y = (10 + 2 * X["size"] + RNG.normal(0, 0.3, N_ROWS)).round(2)
TRUTH = (14 + 2 * X_TEST["size"] + RNG.normal(0, 0.3, N_ROWS)).round(2)  # the rule has changed


def write_tables(y=Y):
    X.assign(y=y).rename("a{}".format).to_csv("train.csv", index_label="id")
    X_TEST.set_axis([f"{row:03}" for row in range(N_ROWS)]).to_csv("test.csv", index_label="id")


def fit(*flags, model="--restarts 1 --refit all"):
    return main(["fit", "train.csv", "test.csv", "--target", "y", "--out", "out", *model.split(), *flags])


def as_text(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False, skip_blank_lines=False)


def filled(path="out/to_label.csv", truth=TRUTH):
    sheet = as_text(path)
    return sheet.assign(y=np.asarray(truth, object)[sheet["id"].astype(int)])


def summary():
    return json.loads(Path("out/summary.json").read_bytes())


def contents():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        write_tables()
        assert fit() == 0
    return folder


@pytest.fixture(autouse=True)
def after_the_first_run(first_run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first_run, tmp_path / "work"))


def assert_reproduces(monkeypatch, capsys):
    printed = capsys.readouterr().out
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    report = runpy.run_path("out/reproduce.py")["report"]
    assert f"Verdict: {report.verdict}\n{capsys.readouterr().out}" in printed
    again = as_text("reproduced.csv")
    for column, name in [("prediction", "adapted_"), ("unweighted prediction", "unweighted_")]:
        assert list(again[column]) == list(as_text(f"out/{name}predictions.csv")["prediction"])
    return again


def test_labels_from_a_spreadsheet_correct_the_model_in_every_outlet(capsys, monkeypatch):
    assert list(as_text("out/to_label.csv")["y"]) == [""] * 30
    sheet = filled().astype({"id": int, "size": float, "age": float, "y": float}).sort_values("size")
    sheet.to_csv("mine.csv", index=False, sep=";", decimal=",")
    assert fit("--labels", "mine.csv", "--metric", "squared", model="--restarts 1") == 0
    assert_reproduces(monkeypatch, capsys)

    found = summary()
    assert found["labels"]["rule_changed"]
    assert found["use"] == "adapted"
    assert (pd.read_csv("out/predictions.csv")["prediction"] - TRUTH).abs().mean() < 0.6
    assert (pd.read_csv("out/unweighted_predictions.csv")["prediction"] - TRUTH).abs().mean() > 3
    book = pd.read_excel("out/results.xlsx", sheet_name=None, engine="calamine")
    assert next(iter(book)) == "Predictions"
    report = Path("out/report.html").read_text("utf-8")
    assert "Before and after the correction" in report
    assert found["reasons"][0].startswith("Going by 30 labelled test rows")
    assert found["reasons"][0] in report
    assert found["reasons"][0] in list(book["Summary"]["value"])

    following = pd.read_csv("out/to_label.csv")
    assert following["row"].nunique() == 60
    assert dict(following.dropna()[["row", "y"]].values) == dict(sheet[["row", "y"]].astype(float).values)


def test_no_later_run_touches_typed_labels_even_faulty_ones(capsys):
    sheet = filled()
    sheet.loc[4, "y"] = "not sure"
    sheet.to_csv("out/to_label.csv", index=False)
    typed = contents()["to_label.csv"]

    assert fit("--labels", "out/to_label.csv") == 0
    fault = f'Row {sheet["row"][4]} (id "{sheet["id"][4]}") has the label "not sure"'
    printed = capsys.readouterr()
    assert fault in printed.err
    assert any(fault in note["text"] for note in summary()["notes"])
    assert f"--labels {Path('out/to_label_2.csv')}" in printed.out
    assert pd.read_csv("out/to_label_2.csv")["y"].count() == 29
    before = contents()

    assert fit() == 0
    printed = capsys.readouterr().err
    assert "This run used no labels" in printed
    assert 'Removed "adapted_predictions.csv"' in printed
    after = contents()
    assert "adapted_predictions.csv" not in after
    assert after["to_label.csv"] == typed
    assert all(after[name] == before[name] for name in ("to_label_2.csv", "labels.csv"))


def test_too_few_labels_are_refused_with_their_faults_and_nothing_changes(capsys):
    as_text("out/to_label.csv").assign(y=["1", "2", "three", *[""] * 27]).to_csv("out/to_label.csv", index=False)
    before = contents()
    assert fit("--labels", "out/to_label.csv") == 2
    printed = capsys.readouterr().err
    assert 'the label "three"' in printed
    assert "has 2 usable labels" in printed
    assert contents() == before


def test_the_users_own_labels_csv_is_kept_and_the_script_reads_ours(monkeypatch, capsys):
    filled().to_csv("out/labels.csv", index=False)
    mine = contents()["labels.csv"]
    assert fit("--labels", "out/labels.csv") == 0
    assert contents()["labels.csv"] == mine
    assert "labels_2.csv" in Path("out/reproduce.py").read_text("utf-8")
    assert_reproduces(monkeypatch, capsys)


def test_a_blank_sheet_for_other_columns_is_replaced():
    assert fit("--features", "size") == 0
    assert list(as_text("out/to_label.csv")) == ["row", "id", "age", "size", "y"]
    assert "to_label_2.csv" not in contents()


def test_a_partly_labelled_test_file_can_be_its_own_sheet():
    X_TEST.assign(y=TRUTH.where(TRUTH.index % 7 == 0)).to_csv("test.csv", index=False)
    assert fit("--labels", "test.csv") == 0
    assert list(pd.read_csv("out/labels.csv")["y"]) == list(TRUTH[::7])


@pytest.mark.parametrize("classes", [("=low", "01"), ("FALSE", "TRUE")])
def test_the_script_follows_classes_as_written_and_empty_rows(classes, monkeypatch, capsys):
    write_tables(np.where(Y > 10, *classes))
    lines = Path("test.csv").read_text().splitlines()
    Path("test.csv").write_text("\n".join([*lines[:4], ",,", *lines[4:]]))
    filled(truth=np.where(TRUTH > 15, *classes)).drop(columns="row").to_excel("mine.xlsx", index=False, **AS_TEXT)
    assert fit("--labels", "mine.xlsx", "--metric", "brier") == 0
    assert summary()["labels"]["n_labels"] == 30
    again = assert_reproduces(monkeypatch, capsys)
    assert list(again.index[again["prediction"] == ""]) == [3]


def test_auc_on_labels_of_one_class_is_refused(capsys):
    write_tables(np.where(Y > 10, "high", "low"))
    filled().assign(y="high").to_csv("mine.csv", index=False)
    assert fit("--labels", "mine.csv", "--metric", "auc") == 2
    assert "AUC needs labels of two classes" in capsys.readouterr().err
