"""The terminal, summary.json, the workbook and the report give one answer, no stronger than its evidence."""

import html
import json
import re
import runpy
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from edrcore import analysis, make_example
from edrcore.cli import main
from edrcore.tables.names import number

DATA = make_example(1, 100, n_nuisance=0)
TRAIN = DATA.X.join(DATA.y)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(train, test, *flags):
    train.to_csv("train.csv", index=False)
    flags = ("--learner", "linear", *flags)
    test.to_csv("test.csv", index=False)
    assert main(["fit", "train.csv", "test.csv", "--target", "y", "--out", "out", "--restarts", "1", *flags]) == 0
    return json.loads(Path("out/summary.json").read_bytes())


def outlets(capsys):
    """The words of the terminal, the workbook's summary and the report."""
    sheet = pd.read_excel("out/results.xlsx", "Summary", engine="calamine")
    page = re.sub(r"<script.*?</script>", "", Path("out/report.html").read_text("utf-8"), flags=re.DOTALL)
    rows = (f"{item}: {number(value) if isinstance(value, float) else value}" for item, value in sheet.values)
    return "".join(capsys.readouterr()), "\n".join(rows), html.unescape(page)


def test_every_outlet_has_the_advice_the_objection_and_the_users_own_model(capsys, monkeypatch):
    line = np.polynomial.Polynomial.fit(TRAIN["X2"], TRAIN["y"], 1)
    train, test = (
        table.assign(mine=line(table["X2"]) + 1) for table in (TRAIN, DATA.X_test.assign(y=line(DATA.X_test["X2"]) + 1))
    )
    summary = fit(train, test, "--own-predictions", "mine")
    figures = summary["figures"]
    assert (summary["verdict"], summary["use"], summary["without_labels"]["use"]) == ("reweight", "own", "reweighted")
    assert figures["test_loss"] == figures["own_loss"]
    assert "rest on 100 labelled" in figures["assumption"]
    assert summary["objection"].startswith("Without labels we would have")
    assert pd.read_csv("out/predictions.csv")["prediction"].to_numpy() == pytest.approx(test["mine"])
    texts = outlets(capsys)
    for text in texts:
        assert all(sentence in text for sentence in (summary["objection"], *summary["reasons"], summary["next_step"]))
    assert f"File to use: {Path('out/predictions.csv')}" in texts[0]

    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    assert str(runpy.run_path("out/reproduce.py")["report"]) in texts[0]


def test_an_unreliable_verdict_gives_no_gain_and_flags_the_rows(capsys):
    summary = fit(TRAIN, DATA.X_test.assign(X2=DATA.X_test["X2"] + 4))
    figures = summary["figures"]
    assert (summary["verdict"], summary["use"]) == ("unreliable", "unweighted")
    assert not figures["can_rank"]
    assert figures["gain_from_weights"] is None
    assert figures["difference"]["low"] < 0 < figures["difference"]["high"]
    for text in outlets(capsys):
        assert "as a fallback" in text
        assert "may be anywhere from" in text
        assert "Expect a" not in text
    rows = pd.read_csv("out/predictions.csv")
    assert list(rows) == ["prediction", "low", "high", "in support", "column at fault"]
    assert not rows["in support"].any()
    assert set(rows["column at fault"]) == {"X2"}


def test_auc_is_scikit_learns_and_the_loss_is_one_less_that():
    test = DATA.X_test.assign(y=DATA.y_test > 0.5)
    summary = fit(TRAIN.assign(y=TRAIN["y"] > 0.5), test, "--metric", "auc")
    scores = {score["metric"]: score["final"] for score in summary["scored_on_test_labels"]}
    real = roc_auc_score(test["y"], pd.read_csv("out/predictions.csv")["probability True"])
    assert (scores["roc_auc"], scores["auc"]) == pytest.approx((real, real))
    figures = summary["figures"]
    assert figures["roc_auc"]["high"] == pytest.approx(1 - figures["test_loss"]["low"])


def test_the_fits_doubts_reach_the_user_and_pythons_warnings_do_not(capsys, monkeypatch, recwarn):
    def noisy(*arguments):
        warnings.warn("overflow encountered", RuntimeWarning, stacklevel=1)
        return analysis.fit(*arguments)

    monkeypatch.setattr("edrcore.cli.fit.fit", noisy)
    test = DATA.X_test.copy()
    test.loc[6, "X2"] = 4321
    summary = fit(pd.concat([TRAIN, TRAIN]), test)
    printed = capsys.readouterr().err
    for doubt in ('Test row 7 has a wild value of "X2"', "100 exact copies"):
        assert doubt in printed
        assert any(doubt in note["text"] and note["warning"] for note in summary["notes"])
    assert not recwarn.list


def test_an_id_keeps_its_name_beside_a_row_column_of_that_name():
    fit(TRAIN.assign(low=TRAIN.index), DATA.X_test.assign(low=DATA.X_test.index), "--id", "low")
    assert list(pd.read_csv("out/predictions.csv"))[:4] == ["low", "prediction", "low (prediction)", "high"]
