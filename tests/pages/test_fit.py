from dataclasses import replace

import pytest

from edrcore import analyse
from edrcore.assess.rounding import about
from edrcore.tables.datasets.examples import make_example
from edrcore.tables.datasets.sources import ExampleSource
from tests.pages.conftest import downloads, texts


def headline(app):
    return float(app.metric[0].value.split()[0])


def is_stale(app):
    return "Stale" in texts(app.warning)


def test_the_app_opens_on_example_1_already_fitted(open_page):
    app = open_page()
    report = analyse(make_example(), learner="linear").report
    assert headline(app) == float(about(report.expected_loss))
    assert about(report.losses["unweighted"]) in app.metric[0].delta
    assert len(app.get("plotly_chart")) == 2  # the browser would draw any others before it showed these
    assert "200 labelled test rows" in app.success[0].value
    assert "of that gain from the weights" in texts(app.markdown)
    assert downloads(app)[0] == "Download the reweighted predictions"


@pytest.mark.parametrize(("tab", "n_charts", "n_tables"), [("model", 3, 1), ("search", 4, 1), ("scores", 2, 1)])
def test_a_link_opens_each_tab(open_page, tab, n_charts, n_tables):
    app = open_page(tab=tab)
    assert (len(app.get("plotly_chart")), len(app.dataframe)) == (n_charts, n_tables)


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
    expected = analyse(make_example(1, 60, random_state=3), n_components=2, refit="projected", random_state=3)
    assert about(expected.report.losses["reweighted"]) in app.metric[0].value + app.metric[0].delta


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
    assert downloads(app)[0] == "Download stale reweighted predictions"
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


def test_three_directions_are_drawn_two_at_a_time(open_page, settle):
    app = open_page(size=60, k=3, restarts=1)
    settle(app.selectbox(key="fit.axes").set_value("2-3").run())
    assert app.query_params["axes"] == "2-3"
    assert "Direction 3" in app.get("plotly_chart")[0].proto.spec
    settle(app.number_input(key="k").set_value(2).run())
    assert "axes" not in app.query_params


def test_the_flexible_learner_hides_and_drops_the_linear_ones_settings(open_page, settle):
    app = open_page(size=60, refit="projected", loss="huber", tab="model")
    settle(app.button_group(key="learner").set_value("flexible").run())
    assert app.query_params == {"example": "1", "size": "60", "learner": "flexible", "tab": "model"}
    assert not app.error
    assert [radio.key for radio in app.radio] == ["starts", "loss"]
    assert "when a column is shuffled" in texts(app.caption)


def test_a_change_that_leaves_the_weights_as_they_were_says_why(open_page, settle):
    app = open_page()
    assert "hardly moved" not in texts(app.caption)
    settle(app.select_slider(key="lam").set_value(0.3).run())
    assert "hardly moved the weights. It acts only through the projection, which is still X2" in texts(app.caption)
    settle(app.number_input(key="k").set_value(2).run())
    assert "hardly moved" not in texts(app.caption)


def test_the_measure_changes_the_verdicts_sentence_and_the_headline(open_page, settle):
    app = settle(open_page().selectbox(key="metric").set_value("squared").run())
    assert "mean squared error" in app.success[0].value
    assert headline(app) == float(
        about(analyse(make_example(), learner="linear", metric="squared").report.expected_loss)
    )


def test_without_labels_an_unreliable_fit_shows_a_range_and_offers_the_fallback(open_page, monkeypatch):
    draw = ExampleSource.draw
    monkeypatch.setattr(ExampleSource, "draw", lambda *given: replace(draw(*given), y_test=None))
    app = open_page(example="no-overlap", size=61)
    assert "cannot settle" in app.warning[0].value
    assert " to " in app.metric[0].value
    assert "Or worse" in app.metric[0].delta
    assert not app.metric[2].value.startswith("0 ")
    assert downloads(app)[0] == "Download the unweighted predictions"
    assert "Unweighted model" in app.get("plotly_chart")[0].proto.spec


def test_a_poll_that_was_sent_before_the_new_address_arrived_does_not_undo_a_change(open_page, settle):
    app = open_page(example="1", size=60, restarts=1)
    before = dict(app.query_params)
    settle(app.number_input(key="seed").set_value(1).run())
    app.query_params = before
    assert app.run().number_input(key="seed").value == 1
