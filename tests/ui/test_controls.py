from streamlit.testing.v1 import AppTest


def lesson():
    import streamlit as st

    from edrcore import ui
    from edrcore.ui.runtime.state import follow_address

    follow_address("lesson")
    shift = ui.linked_slider("shift", "Shift", -2.0, 2.0, 1.0)
    st.text(f"{shift} {ui.linked_choice('case', 'Case', ['a', 'b'], 'a')}")


def tabbed():
    import streamlit as st

    from edrcore import ui
    from edrcore.ui.controls import set_linked
    from edrcore.ui.runtime.state import follow_address

    follow_address("tabbed")
    tabs = {"a": ("First", lambda on: st.text(f"a {on}")), "b": ("Second", lambda on: st.text(f"b {on}"))}
    ui.show_tabs(tabs, ui.linked_toggle("truth", "Truth"))
    st.button("Reset", on_click=lambda: set_linked(tab=None, truth=1))


def opened(script=lesson, **link):
    app = AppTest.from_function(script, default_timeout=60)
    app.query_params.update(link)
    return app.run()


def test_a_pages_own_controls_follow_the_link_and_write_it():
    app = opened(shift="-0.5", case="b")
    assert (app.text[0].value, app.slider[0].value) == ("-0.5 b", -0.5)
    app.slider[0].set_value(0.25)
    app.radio[0].set_value("a").run()
    assert app.text[0].value == "0.25 a"
    assert app.query_params == {"example": "1", "shift": "0.25"}


def test_bad_values_fall_back_with_notices():
    app = opened(shift="9", case="c")
    assert app.text[0].value == "1.0 a"
    assert len(app.warning) == 2
    assert app.query_params == {"example": "1"}


def test_tabs_and_switches_live_in_the_link_and_a_button_can_move_them():
    app = opened(tabbed, tab="b")
    assert app.tabs[1].text[0].value == "b False"
    app.button[0].click().run()
    assert app.tabs[0].text[0].value == "a True"
    assert app.query_params == {"example": "1", "truth": "1"}
