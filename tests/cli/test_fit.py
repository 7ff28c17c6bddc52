import html
import json
import os
import runpy
import shutil
import subprocess
import sys
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from edrcore import make_example
from edrcore.cli import main

QUICK = ["--restarts", "1", "--refit", "all"]
MARKUP = "<img src=x onerror=alert(1)>"


def tables():
    problem = make_example(1, 60, n_nuisance=0)

    def frame(X, y, prefix):
        sites = np.where(X["X1"] > 0.5, "Zürich", "=cmd()")
        ids = [f"{prefix}{i:03}" for i in range(len(X))]
        return pd.DataFrame(
            {
                "id": ids,
                MARKUP: X["X1"].round(3),
                "income": (5000 * X["X2"]).round(2),
                "site": sites,
                "y": y.round(3) - 1,
            }
        )

    train = frame(problem.X, problem.y, "a")
    train.loc[3, "y"] = np.nan
    return train, frame(problem.X_test, problem.y_test, "=b")


def fit(folder, *flags, save=lambda table, path: table.to_csv(path, index=False)):
    paths = [folder / f"{name}.csv" for name in ("train", "test")]
    for table, path in zip(tables(), paths, strict=True):
        save(table, path)
    return main(["fit", *map(str, paths), "--target", "y", "--out", str(folder / "out"), *QUICK, *flags])


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    assert fit(folder) == 0
    return folder / "out"


def test_each_input_row_has_its_output_row(out):
    train, test = tables()
    weights, predictions = pd.read_csv(out / "weights.csv"), pd.read_csv(out / "predictions.csv")
    assert list(weights["id"]) == list(train["id"])
    assert list(weights.index[weights["weight"].isna()]) == [3]
    assert weights["weight"].mean() == pytest.approx(1)
    assert list(predictions["id"]) == [f"'{text}" for text in test["id"]]
    assert predictions["prediction"].min() < 0


def test_the_coefficients_give_the_predictions(out):
    test, b = tables()[1], pd.read_csv(out / "coefficients.csv", index_col="feature")["coefficient"]
    by_hand = b["(intercept)"] + test[MARKUP] * b[MARKUP] + test["income"] * b["income"]
    by_hand += b["site = " + test["site"]].to_numpy()
    assert_allclose(pd.read_csv(out / "predictions.csv")["prediction"], by_hand)


def test_the_summary_and_the_report_stand_alone(out):
    summary, report = json.loads((out / "summary.json").read_text()), (out / "report.html").read_text()
    assert summary["settings"]["refit"] == "all"
    assert summary["figures"]["test_loss"]["low"] < summary["figures"]["test_loss"]["high"]
    assert summary["next_step"] in html.unescape(report)
    assert "do not balance every column" in report
    assert MARKUP not in report
    assert "<script src" not in report


def test_the_script_reproduces_the_predictions(out, tmp_path):
    assert out.parent.name not in (out / "reproduce.py").read_text("utf-8")
    moved = shutil.copytree(out.parent, tmp_path / "moved")
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    subprocess.run([sys.executable, moved / "out/reproduce.py"], cwd=tmp_path, env=narrow, check=True)
    assert pd.read_csv(tmp_path / "reproduced.csv")["prediction"].equals(
        pd.read_csv(out / "predictions.csv")["prediction"]
    )


def test_a_table_saved_another_way_gives_the_same_predictions_and_says_what_was_skipped(out, tmp_path, capsys):
    def save(table, path):
        if path.stem == "test":
            table = table.iloc[:, ::-1].rename(columns={"income": " Income "})
        text = table.to_csv(sep=";", decimal=",", na_rep="?", lineterminator="\r\n")
        path.write_bytes(f"Export of May\r\n{text}".encode("utf-16"))

    assert fit(tmp_path, save=save) == 0
    assert (tmp_path / "out/predictions.csv").read_bytes() == (out / "predictions.csv").read_bytes()
    assert "on 60 labelled test rows" in capsys.readouterr().out
    for name in ("summary.json", "report.html"):
        assert b"train.csv: Skipped 1 line above" in (tmp_path / "out" / name).read_bytes()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--target", "nope"], "nope"),
        (["--k", "99"], "99"),
        (["--lam", "much"], "much"),
        (["--see", "1"], "unrecognised"),
        (["--type", "site"], "TYPE"),
        (["--gap-code", "nan"], "not a number"),
        (["--encoding", "klingon"], "klingon"),
        (["--learner", "flexible"], "--refit applies to the linear learner only"),
        (["--metric", "auc"], "absolute, squared"),
        (["--labels", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_keeps_earlier_output(tmp_path, capsys, flags, cause):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/predictions.csv").write_text("earlier")
    assert fit(tmp_path, *flags) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["earlier"]


def test_the_workbook_holds_what_the_csv_files_hold(out):
    sheets = pd.read_excel(out / "results.xlsx", sheet_name=None, engine="calamine")
    summary = json.loads((out / "summary.json").read_bytes())
    assert list(sheets) == ["Predictions", ANY, "Weights", "Summary"]
    assert list(sheets["Predictions"]["id"]) == list(tables()[1]["id"])
    for sheet, column, name in [
        ("Predictions", "prediction", "predictions"),
        ("Unweighted predictions", "prediction", "unweighted_predictions"),
        ("Weights", "weight", "weights"),
    ]:
        assert_allclose(sheets[sheet][column], pd.read_csv(out / f"{name}.csv").iloc[:, 1], rtol=1e-12)
    assert summary["next_step"] in list(sheets["Summary"]["value"])
    assert pytest.approx(summary["figures"]["test_loss"]["estimate"]) in list(sheets["Summary"]["value"])


def polish_survey(table, path):
    rows = np.arange(len(table))
    table = table.assign(site=table["site"].replace("Zürich", "Łódź"), person=rows // 2, mine=np.sin(rows))
    table.loc[[5, 9, 11], "income"] = [-999999, -999999, -1e30]
    table.to_csv(path, index=False, encoding="cp1250")


def reproduce(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    names = runpy.run_path("reproduce.py")
    first, again = (pd.read_csv(name, dtype=str)["prediction"] for name in ("predictions.csv", "reproduced.csv"))
    assert list(again) == list(first)
    return names["data"]


def test_the_columns_and_reading_flags_reach_the_fit_and_the_script(tmp_path, monkeypatch):
    flags = "--group person --own-predictions mine --gap-code -999999 --gap-code -1e30 --encoding cp1250"
    assert fit(tmp_path, *flags.split(), save=polish_survey) == 0
    assert json.loads((tmp_path / "out/summary.json").read_bytes())["data"]["features"] == [MARKUP, "income", "site"]
    data = reproduce(tmp_path / "out", monkeypatch)
    assert "Łódź" in set(data.X["site"])
    assert data.groups.nunique() == 30
    assert list(data.X.index[data.X["income"].isna()]) == [5, 9, 11]
    assert_allclose(data.own_predictions[1], np.sin(np.arange(60)))


def test_classes_come_back_as_written_and_a_suspected_gap_code_names_its_flag(tmp_path, capsys, monkeypatch):
    def save(table, path):
        table.loc[[5, 9], MARKUP] = 9999
        table.assign(y=np.where(table["y"] > -0.5, "TRUE", "FALSE")).to_csv(path, index=False)

    assert fit(tmp_path, save=save) == 0
    assert "--gap-code 9999." in capsys.readouterr().err
    predictions = pd.read_csv(tmp_path / "out/predictions.csv", dtype=str)
    assert set(predictions["prediction"]) <= {"TRUE", "FALSE"}
    assert_allclose(predictions[["probability True", "probability False"]].astype(float).sum(axis=1), 1)
    reproduce(tmp_path / "out", monkeypatch)
