from functools import partial

import pytest
from streamlit.testing.v1 import AppTest

from edrcore.ui.panels import analysis
from tests.ui import work


def page():
    import streamlit as st

    from edrcore import ui
    from edrcore.ui.labelling.store import Labels, keep_labels
    from edrcore.ui.runtime.state import current_data, follow_address

    follow_address("page")
    ui.measure_choice()
    if (labels := st.session_state.pop("give", None)) is not None:
        keep_labels(Labels(labels), ui.current_problem(), current_data())
    st.session_state["analysis"] = ui.current_analysis()


@pytest.fixture
def app(settle):
    app = AppTest.from_function(page, default_timeout=60)
    app.query_params.update(example="changed-rule", size="60", metric="squared")
    return settle(app)


def test_the_analysis_follows_the_measure_and_the_measure_is_in_the_link(app):
    assert app.session_state["analysis"].report.metric == "squared"
    app.selectbox(key="metric").select("absolute").run()
    assert app.session_state["analysis"].report.metric == "absolute"
    assert "metric" not in app.query_params


def test_labels_outlast_a_refit_and_stay_with_their_rows_and_their_visitor(app, settle):
    def used():
        labels = settle(app).session_state["analysis"].labels
        return None if labels is None else labels.to_dict()

    typed = {row: row / 7 for row in range(5)}
    app.session_state["give"] = dict(list(typed.items())[:4])
    assert used() is None
    app.session_state["give"] = typed
    assert used() == typed
    assert app.session_state["slot Correcting with your labels"].job.key is None  # never in the shared cache
    app.query_params["seed"] = "1"
    assert used() is None
    app.query_params.update(seed="0", restarts="2")
    assert used() == typed


def test_cancelling_the_check_keeps_the_last_result_until_it_is_started_again(open_page, settle, monkeypatch, tmp_path):
    def shown():
        verdicts = [
            each.value for each in (*app.success, *app.info, *app.warning) if "mean absolute error" in each.value
        ]
        return verdicts, app.get("download_button")[0].proto.label.split()[1]

    app = open_page("fit", example="1", size="60", restarts="1")
    verdict, _ = shown()
    assert verdict
    with monkeypatch.context() as patch:
        patch.setattr(analysis, "assessed", partial(work.hold_instead, tmp_path / "shut"))
        app.query_params.update(example="2", size="61")
        settle(app, label="Fitting").button(key="cancel Checking the fit").click().run()
        for _ in range(2):
            assert shown() == (verdict, "stale")
            assert "Stale: this is the last result, for Example 1" in app.warning[0].value
            assert app.info[0].value == "Checking the fit was cancelled."
            app.run()
    settle(app.button(key="restart Checking the fit").click().run())
    assert shown()[0] != verdict
    assert shown()[1] != "stale"
