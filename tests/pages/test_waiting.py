import pytest
from streamlit.testing.v1 import AppTest


def page():
    from functools import partial

    import streamlit as st

    from edrcore import ui
    from edrcore.ui.runtime.state import follow_address
    from tests.ui import work

    follow_address("page")
    gate = st.session_state["gate"]
    first = ui.background("Fitting", gate, partial(work.hold, gate))
    second = ui.background("Checking", first.latest, work.stamp, data=first.data) if first.latest else first
    st.session_state["outcomes"] = first, second


@pytest.fixture
def app(tmp_path, settle):
    app = AppTest.from_function(page, default_timeout=60)
    app.session_state["gate"] = tmp_path / "open"
    (tmp_path / "open").touch()
    return settle(app)


def test_cancelling_keeps_the_last_result_with_its_data_and_what_was_built_on_it(app, tmp_path):
    _, check = app.session_state["outcomes"]
    app.session_state["gate"] = tmp_path / "shut"
    app.query_params["example"] = "2"
    app.run().button(key="cancel Fitting").click().run()
    fit, check_after = app.session_state["outcomes"]
    assert (fit.latest, fit.stale, fit.data.source.name) == ("open", True, "1")
    assert check_after.value == check.value
