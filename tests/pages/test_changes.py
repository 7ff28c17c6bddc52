from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from edrcore import load
from tests.pages.conftest import texts, upload


@pytest.mark.parametrize(("page", "link"), [("changes", {}), ("diagnostics", {"tab": "shift"})])
def test_it_opens_with_one_sentence_and_its_picture(open_page, settle, page, link):
    app = open_page(page, example="no-overlap", view="segments", **link)
    assert app.title[0].value == "What changed?"
    assert "The largest step is rows unlike any in training" in app.info[0].value
    assert "Another" in app.get("plotly_chart")[0].proto.spec
    settle(app.selectbox(key="segment column").select("X1").run())
    assert app.dataframe[0].value["Test rows"].sum() == 200


def test_a_threshold_reaches_the_link_and_the_rows_only_when_it_is_used(open_page, settle):
    app = open_page("predictions", example="wine", restarts=1, tab="threshold")
    app.toggle(key="same_rule").set_value(True)
    next(box for box in app.selectbox if box.label == "Class to flag").set_value(1)
    next(box for box in app.number_input if box.label == "Threshold").set_value(0.0).run()
    assert "threshold" not in app.query_params
    settle(app.button(key="use threshold").click().run())
    assert {"same_rule": "1", "threshold": "0", "flagged_class": "1"}.items() <= app.query_params.items()
    app.query_params["tab"] = "rows"
    classes = sorted(app.session_state["visit"].drawn[1].y.unique())
    assert set(app.run().dataframe[0].value["2"]) == {str(classes[1])}


def test_the_way_to_a_tab_of_the_same_page_works_although_that_tab_was_just_open():
    def page():
        from edrcore.ui.controls import set_linked
        from edrcore.ui.runtime.state import follow_address, visit
        from edrcore.ui.shell import link_to

        is_new = not visit().page
        follow_address("predictions")
        for tab in ("threshold", "rows") * is_new:
            set_linked(tab=tab)
        link_to("predictions", "Choose a threshold", tab="threshold")

    app = AppTest.from_function(page).run()
    assert app.query_params["tab"] == "rows"
    assert app.button[0].click().run().query_params["tab"] == "threshold"


def test_the_mean_and_the_total_of_fully_labelled_rows_are_the_real_ones(open_page):
    app = open_page("predictions", tab="totals")
    real, (_, mean, _, total) = app.session_state["visit"].drawn[1].y_test, app.dataframe[0].value.iloc[0]
    assert (float(mean), float(total)) == pytest.approx((real.mean(), real.sum()), rel=0.005)
    assert "exact" in texts(app.caption)


def test_a_saved_analysis_opens_with_its_model_and_labels_and_checks_a_later_file(open_page, settle, monkeypatch):
    stored = Path(__file__).parents[1] / "release"
    saved, app = load(stored / "saved_1.edr"), open_page("data")
    app.button_group(key="origin").set_value("saved").run()
    upload(app, "saved", b"PK", "cut.edr")
    assert "no saved analysis" in app.error[0].value
    assert not upload(app, "saved", (stored / "saved_1.edr").read_bytes()).error
    app.query_params["tab"] = "rows"
    settle(app.switch_page("pages/predictions.py"))
    assert app.dataframe[0].value["2"].to_numpy() == pytest.approx(saved.predictions["prediction"].to_numpy())
    assert "slot Fitting" not in app.session_state or app.session_state["slot Fitting"].job is None

    settle(app.switch_page("pages/later.py"))
    later = pd.read_csv(stored / "format_1/test.csv").assign(size=0).to_csv(index=False).encode()
    settle(upload(app, "later files", later, "may.csv"))
    assert 'broken.** "size"' in app.error[0].value
    settle(upload(app, "later files", b"", "june.csv"))
    assert ["june.csv" in each.value for each in app.error] == [False, True]
    settle(upload(app, "later files", (stored / "format_1/test.csv").read_bytes(), "may.csv"))
    assert not settle(app.button(key="remove later files june.csv").click().run()).error
    assert "fine." in texts(app.success)
