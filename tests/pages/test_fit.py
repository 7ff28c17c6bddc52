from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from edrcore.analysis import Settings, analyse
from edrcore.data.datasets.examples import make_example

APP = Path(__file__).parents[2] / "app.py"


def texts(elements):
    return " ".join(element.value for element in elements)


def headline(app):
    return float(app.metric[0].value)


def is_stale(app):
    return "Stale" in texts(app.warning)


def test_the_app_opens_on_example_1_already_fitted(settle):
    app = settle(AppTest.from_file(APP, default_timeout=60))
    score = analyse(make_example(), Settings()).scores[0]
    assert headline(app) == pytest.approx(score.final, rel=0.005)
    assert f"{score.unweighted:.3g}" in app.metric[0].delta
    assert len(app.get("plotly_chart")) == 4
    assert "scoring only" in texts(app.caption)


def test_controls_refit_and_are_kept_in_the_link_and_across_pages(open_page, settle):
    app = open_page(size=60)
    app.radio(key="refit").set_value("projected")
    app.number_input(key="k").set_value(2)
    app.number_input(key="seed").set_value(3)
    settle(app)
    link = {"example": "1", "size": "60", "seed": "3", "k": "2", "refit": "projected"}
    assert app.query_params == link
    app.query_params = {}  # as the navigation does
    settle(app.switch_page("pages/data.py"))
    settle(app.switch_page("pages/fit.py"))
    expected = analyse(make_example(1, 60, random_state=3), Settings(2, refit="projected", random_state=3))
    assert headline(app) == pytest.approx(expected.scores[0].final, rel=0.005)
    assert "the paper's JP(2)" in texts(app.markdown)


@pytest.mark.parametrize(("link", "notice"), [({"k": "many"}, "many"), ({"example": "own"}, "do not travel in links")])
def test_a_bad_link_falls_back_with_a_notice_that_outlasts_the_fit(open_page, link, notice):
    app = open_page(**link)
    assert notice in texts(app.run().warning)
    assert app.query_params == {"example": "1"}
    assert notice not in texts(app.number_input(key="restarts").set_value(1).run().warning)


def test_an_impossible_setting_keeps_the_last_result_as_stale(open_page, settle):
    app = open_page()
    before = headline(app)
    settle(app.number_input(key="k").set_value(13).run())
    assert "Choose K from 1 to 12" in texts(app.error)
    assert is_stale(app)
    assert headline(app) == before
    settle(app.number_input(key="k").set_value(1).run())
    assert not is_stale(app)


def test_cancel_stops_the_fit_and_offers_to_start_again(open_page):
    app = open_page()
    app.number_input(key="restarts").set_value(50)
    app.radio(key="starts").set_value("random")
    app.checkbox(key="choose lam").check().run()
    app.button(key="cancel Fitting").click().run()
    assert "cancelled" in texts(app.info)
    assert is_stale(app)
    app.button(key="restart Fitting").click().run()
    app.button(key="cancel Fitting").click().run()
    assert not app.exception


def test_classes_and_three_directions(open_page, settle):
    app = open_page(example="wine", k=3, restarts=1)
    assert "misclassified" in app.metric[0].label
    settle(app.selectbox[0].set_value(2).run())
    assert "Direction 3" in app.get("plotly_chart")[0].proto.spec
