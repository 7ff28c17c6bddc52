from pathlib import Path

import pandas as pd
import pytest

from edrcore import load


@pytest.mark.parametrize(("page", "link"), [("changes", {}), ("diagnostics", {"tab": "shift"})])
def test_it_opens_with_one_sentence_and_its_picture(open_page, settle, page, link):
    app = open_page(page, example="no-overlap", **link)
    assert app.title[0].value == "What changed?"
    assert "the largest step is rows unlike any in training" in app.info[0].value
    assert "Another" in app.get("plotly_chart")[0].proto.spec
    settle(app.selectbox(key="segment column").select("X1").run())
    assert app.dataframe[0].value["Test rows"].sum() == 200


def test_the_rules_switch_and_the_threshold_reach_the_link_and_the_rows(open_page, settle):
    app = open_page("predictions", example="wine", restarts=1)
    before = app.dataframe[0].value["2"].value_counts()
    app.toggle(key="same_rule").set_value(True)
    next(box for box in app.number_input if box.label == "Threshold").set_value(0.0)
    settle(app.run().button(key="use threshold").click().run())
    assert {"same_rule": "1", "threshold": "0"}.items() <= app.query_params.items()
    assert len(before) > 1 == app.dataframe[0].value["2"].nunique()


def test_a_saved_analysis_opens_with_its_model_and_labels_and_checks_a_later_file(open_page, settle, monkeypatch):
    stored = Path(__file__).parents[1] / "release"
    saved, app = load(stored / "saved_1.edr"), open_page("data")
    app.button_group(key="origin").set_value("saved").run()
    app.file_uploader(key="saved file").set_value(("cut.edr", b"PK", "application/zip")).run()
    assert "no saved analysis" in app.error[0].value
    app.file_uploader(key="saved file").set_value(
        ("work.edr", (stored / "saved_1.edr").read_bytes(), "application/zip")
    ).run()
    settle(app.switch_page("pages/predictions.py"))
    assert app.dataframe[0].value["2"].to_numpy() == pytest.approx(saved.predictions["prediction"].to_numpy())
    assert "slot Fitting" not in app.session_state or app.session_state["slot Fitting"].job is None

    settle(app.switch_page("pages/later.py"))
    later = pd.read_csv(stored / "format_1/test.csv").assign(size=0).to_csv(index=False).encode()
    settle(app.file_uploader[0].set_value([("may.csv", later, "text/csv")]).run())
    assert 'broken.** "size"' in app.error[0].value
