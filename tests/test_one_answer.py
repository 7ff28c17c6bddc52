"""The library, `edr fit`, every page and every download give one answer."""

import html
import io
import json
import runpy
import sys
from dataclasses import asdict
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from streamlit.runtime.media_file_manager import MediaFileManager

from edrcore import EDRRegressor, analyse, diagnose, read_table
from edrcore.assess.rounding import about
from edrcore.cli import main
from edrcore.ui.text import plain
from tests.pages.conftest import open_page, settle, upload, visit  # noqa: F401


def write_tables(folder, n_people):
    """People with an effect of their own, copied rows, and test rows from one end of a curved column."""
    rng, n_rows = np.random.default_rng(0), 7 * n_people
    person, (dose, age) = np.arange(n_rows) // 7, rng.uniform(-1, 1, (2, n_rows))
    outcome = 2 * np.abs(dose) + age / 2 + rng.normal(0, 0.2, n_people)[person] + rng.normal(0, 0.1, n_rows)
    train = pd.DataFrame({"person": [f"p{each}" for each in person], "dose": dose, "age": age, "outcome": outcome})
    pd.concat([train, train.sample(frac=0.06, random_state=0)]).round(5).to_csv(folder / "train.csv", index=False)
    test = pd.DataFrame({"dose": rng.uniform(0.1, 0.9, 150), "age": rng.uniform(-1, 1, 150)}).round(5)
    test.to_csv(folder / "test.csv", index=False)
    return folder / "train.csv", folder / "test.csv", (1 + 2 * test["dose"] + rng.normal(0, 0.2, 150)).round(3)


def predictions_in(content):
    return pytest.approx(pd.read_csv(io.BytesIO(content))["prediction"].to_numpy(), rel=1e-9)


def assert_files_agree(read, analysis):
    report, summary = analysis.report, json.loads(read("summary.json"))
    advised = analysis.predictions["prediction"].to_numpy()
    assert advised == predictions_in(read("predictions.csv"))
    assert advised == pytest.approx(
        pd.read_excel(io.BytesIO(read("results.xlsx")), engine="calamine")["prediction"].to_numpy()
    )
    for name, model in analysis.models.items():
        assert model.predict(analysis.problem.X_test) == predictions_in(read(f"{name}_predictions.csv"))
    assert summary["figures"]["test_loss"] == pytest.approx(asdict(report.expected_loss), rel=1e-9)
    assert (summary["verdict"], summary["use"], summary["headline"]) == (
        report.verdict,
        report.advised,
        report.headline,
    )
    assert report.headline in html.unescape(read("report.html").decode())


@pytest.mark.parametrize(
    ("learner", "labelled", "n_people"),
    [
        ("linear", False, 40),
        ("flexible", True, 40),
        pytest.param("linear", True, 40, marks=pytest.mark.thorough),
        pytest.param("flexible", False, 40, marks=pytest.mark.thorough),
        pytest.param("linear", False, 700, marks=pytest.mark.thorough),  # more rows than the search takes
    ],
)
def test_one_answer(learner, labelled, n_people, tmp_path, capsys, monkeypatch, open_page, settle):  # noqa: F811
    train, test, truth = write_tables(tmp_path, n_people)
    analysis = analyse(train, test, target="outcome", group="person", learner=learner, restarts=1, seed=3)
    problem, sheet = analysis.problem, tmp_path / "sheet.csv"
    estimator = EDRRegressor(learner=learner, n_restarts=1, random_state=3)
    estimator.fit(problem.X, problem.y, problem.X_test, groups=problem.groups)
    assert diagnose(estimator, X_test=problem.X_test).losses == analysis.report.losses
    if labelled:
        labels = truth[estimator.rows_to_label(problem.X_test)]
        analysis = analysis.with_labels(labels)
        pd.DataFrame({"row": labels.index + 1, "outcome": labels}).to_csv(sheet, index=False)
    report, advised = analysis.report, analysis.predictions["prediction"].to_numpy()
    assert (report.advised == "adapted") == labelled
    assert analysis.model.predict(read_table(test)) == pytest.approx(advised)

    flags = f"--target outcome --group person --restarts 1 --seed 3 --learner {learner}".split()
    assert (
        main(
            ["fit", str(train), str(test), *flags, "--out", str(tmp_path / "out"), *["--labels", str(sheet)] * labelled]
        )
        == 0
    )
    assert str(report) in capsys.readouterr().out
    assert_files_agree(lambda name: (tmp_path / "out" / name).read_bytes(), analysis)
    if labelled:
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path)
            patch.setattr(sys, "argv", ["reproduce.py"])
            runpy.run_path("out/reproduce.py")
        assert advised == predictions_in((tmp_path / "reproduced.csv").read_bytes())

    offered, offer = {}, MediaFileManager.add_deferred

    def record(manager, make, *args, **options):
        offered[options["file_name"]] = make
        return offer(manager, make, *args, **options)

    monkeypatch.setattr(MediaFileManager, "add_deferred", record)
    app = open_page("data", restarts=1, seed=3)
    app.button_group(key="origin").set_value("two files").run()
    for slot, path in (("train", train), ("test", test)):
        upload(app, slot, path.read_bytes(), path.name)
    app.selectbox(key="group_column").set_value("person").run()
    app.switch_page("pages/fit.py").run()
    app.button_group(key="learner").set_value(learner)
    settle(app)
    if labelled:
        settle(app.switch_page("pages/predictions.py"))
        settle(upload(app, "sheet", sheet.read_bytes()))

    settle(app.switch_page("pages/changes.py"))
    assert app.info[0].value == plain(report.change)
    for page in "fit", "predictions", "diagnostics", "compare":
        settle(app.switch_page(f"pages/{page}.py"))
        assert any(plain(report.headline) in each.value for each in (*app.success, *app.info, *app.warning))
        if page == "fit":
            assert app.metric[0].value == f"{about(report.expected_loss)} {report.advised}"
    assert advised == predictions_in(offered.pop("predictions.csv")())
    assert_files_agree(ZipFile(io.BytesIO(offered["edr-results.zip"]())).read, analysis)
    (on_compare,) = (make for name, make in offered.items() if name.startswith("predictions_"))
    assert advised == predictions_in(on_compare())
    shown = app.dataframe[0].value[["loss", "loss_low", "loss_high"]].to_numpy()
    for loss in report.losses.values():
        assert np.isclose(shown, list(asdict(loss).values()), rtol=1e-9).all(axis=1).any()
