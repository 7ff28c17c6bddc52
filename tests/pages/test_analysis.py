import pytest
from streamlit.testing.v1 import AppTest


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
