"""The library, `edr fit` and the pages give one answer, on a table with copies, groups and over 5,000 rows."""

import html
import io
import json
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from streamlit.runtime.media_file_manager import MediaFileManager

from edrcore import EDRRegressor, Roles, diagnose, prepare, read_table
from edrcore.assess.wording import span
from edrcore.cli import main
from edrcore.ui.text import plain
from tests.pages.conftest import open_page, settle  # noqa: F401


def write_tables(folder):
    """People with an effect of their own, 300 copied rows, and test rows from one end of a curved column."""
    rng = np.random.default_rng(0)
    person, (dose, age) = np.arange(4900) // 7, rng.uniform(-1, 1, (2, 4900))
    outcome = 2 * np.abs(dose) + age / 2 + rng.normal(0, 0.2, 700)[person] + rng.normal(0, 0.1, 4900)
    train = pd.DataFrame({"person": [f"p{each}" for each in person], "dose": dose, "age": age, "outcome": outcome})
    pd.concat([train, train.sample(300, random_state=0)]).round(5).to_csv(folder / "train.csv", index=False)
    test = pd.DataFrame({"dose": rng.uniform(0.1, 0.9, 150), "age": rng.uniform(-1, 1, 150)})
    test.round(5).to_csv(folder / "test.csv", index=False)
    return folder / "train.csv", folder / "test.csv"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    files = write_tables(tmp_path_factory.mktemp("tables"))
    data = prepare(*map(read_table, files), Roles("outcome", group_column="person"))
    model = EDRRegressor(n_restarts=1, random_state=3).fit(data.X, data.y, data.X_test, groups=data.groups)
    report = diagnose(model, data.X, data.y, data.X_test)
    assert len(data.X) > 5000
    assert any("300 exact copies" in note.text for note in model.notes_)
    assert report.use == "reweighted"
    predictions = {"reweighted": model.predict(data.X_test), "unweighted": model.unweighted_.predict(data.X_test)}
    return SimpleNamespace(files=files, report=report, predictions=predictions)


def assert_holds(content, predictions):
    assert pd.read_csv(io.BytesIO(content))["prediction"].to_numpy() == pytest.approx(predictions, rel=1e-9)


def test_the_command_and_its_report_give_the_librarys_answer(library, tmp_path, capsys):
    flags = "--target outcome --group person --restarts 1 --seed 3 --out"
    assert main(["fit", *map(str, library.files), *flags.split(), str(tmp_path)]) == 0
    report, summary = library.report, json.loads((tmp_path / "summary.json").read_text())
    assert_holds((tmp_path / "predictions.csv").read_bytes(), library.predictions["reweighted"])
    assert_holds((tmp_path / "unweighted_predictions.csv").read_bytes(), library.predictions["unweighted"])
    for name in "test_loss", "unweighted_loss", "difference":
        assert summary["figures"][name] == pytest.approx(asdict(getattr(report, name)), rel=1e-9)
    assert (summary["verdict"], summary["use"]) == (report.verdict, report.use)
    for text in capsys.readouterr().out, html.unescape((tmp_path / "report.html").read_text()):
        for sentence in report.headline, span(report.test_loss), report.advice:
            assert sentence in text


def test_the_pages_give_the_librarys_answer(library, open_page, settle, monkeypatch):  # noqa: F811
    offered, offer = {}, MediaFileManager.add_deferred

    def record(manager, make, *args, **options):
        offered[options["file_name"]] = make
        return offer(manager, make, *args, **options)

    monkeypatch.setattr(MediaFileManager, "add_deferred", record)
    app, report = open_page("data", restarts=1, seed=3), library.report
    app.button_group(key="origin").set_value("two files").run()
    for slot, path in zip(("train", "test"), library.files, strict=True):
        app.file_uploader(key=f"{slot} file").set_value((path.name, path.read_bytes(), "text/csv")).run()
    app.selectbox(key="group_column").set_value("person").run()
    app.switch_page("pages/fit.py").run()
    app.button_group(key="learner").set_value("linear")

    for page in "fit", "diagnostics", "compare":
        settle(app if page == "fit" else app.switch_page(f"pages/{page}.py"))
        assert report.headline in app.success[0].value
        assert plain(span(report.test_loss)) in app.success[0].value
        assert any(report.advice in each.value for each in (*app.success, *app.markdown))

    numbers = app.dataframe[0].value.set_index("Method")
    for method, columns, interval in (
        ("Our linear default", ["loss", "loss_low", "loss_high"], report.test_loss),
        ("Our linear default", ["difference", "low", "high"], report.difference),
        ("Linear, unweighted (UW)", ["loss", "loss_low", "loss_high"], report.unweighted_loss),
    ):
        assert list(numbers.loc[method, columns]) == pytest.approx(list(asdict(interval).values()), rel=1e-9)

    settle(app.selectbox(key="compare.method").select("unweighted").run())
    for model, on_fit, on_compare in (
        ("reweighted", "predictions.csv", "predictions_default.csv"),
        ("unweighted", "unweighted_predictions.csv", "predictions_unweighted.csv"),
    ):
        assert_holds(offered[on_fit](), library.predictions[model])
        assert offered[on_compare]() == offered[on_fit]()
