from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from edrcore.teaching.lessons import when_it_misleads
from edrcore.teaching.lessons.why_weight import shift_to
from edrcore.ui.runtime.links import read_link
from edrcore.ui.shell import PAGES


@pytest.fixture(autouse=True)
def few_seeds_to_count(monkeypatch):
    monkeypatch.setattr(when_it_misleads, "N_SEEDS", 2)


def text_of(app):
    return " ".join(block.value for block in app.markdown)


@pytest.mark.parametrize("page", PAGES["The lessons"])
def test_a_lesson_arrives_with_a_question_a_picture_a_reading_and_a_formula(open_page, page):
    app = open_page(page)
    assert app.title[0].value.endswith("?")
    assert app.get("plotly_chart")
    assert (len(app.info), len(app.latex), len(app.error), len(app.warning)) == (1, 1, 0, 0)


def test_the_link_holds_the_control_and_the_seed(open_page):
    app = open_page("why_weight", seed=7)
    app.slider[0].set_value(-2.0).run()
    assert app.info[0].value.endswith(shift_to(-2.0, 7).reading.evidence)
    assert open_page("why_weight", **app.query_params).info[0].value == app.info[0].value


def test_labels_are_added_one_by_one_and_the_link_keeps_the_count(open_page):
    app = open_page("label_worth", labels=0)
    assert app.info[0].value.startswith("**With no labels")
    assert app.slider[0].set_value(1).run().info[0].value.startswith("**With 1 label the")
    assert open_page("label_worth", **app.query_params).info[0].value == app.info[0].value


def test_the_mix_and_the_rule_move_separately_and_the_real_table_is_credited(open_page, settle):
    app = open_page("mix_or_rule", moved="mix")
    assert app.info[0].value.startswith("**Weights mend it.")
    settle(app.button_group[0].set_value("rule").run())
    assert app.info[0].value.startswith("**Weights do not help. Only the labels reveal")
    assert "Efron" in open_page("mix_or_rule", moved="real").caption[0].value


def test_a_bad_value_falls_back_with_a_notice(open_page):
    app = open_page("high_dimensions", irrelevant=4)
    assert "irrelevant" in app.warning[0].value
    assert app.info[0].value.startswith("**With 5 irrelevant features")


def test_the_direction_is_turned_by_hand_or_by_the_solver(open_page):
    assert "at the bottom" in open_page("find_projection", angle=90).info[0].value
    assert "uneven weights 0.00" in open_page("find_projection", price=0).info[0].value


def test_the_solvers_step_is_in_the_link_and_only_the_last_one_gives_the_answer(open_page):
    app = open_page("find_projection", search="solver")
    last = app.slider(key="solver step").max
    for step in range(1, int(last) + 1):
        assert "Where will A and B end?" in app.info[0].value
        app.button(key="step").click().run()
        assert app.query_params["step"] in (str(step), [str(step)])
    assert "B is stuck in a false valley" in app.info[0].value
    assert open_page("find_projection", **app.query_params).info[0].value == app.info[0].value
    beyond = open_page("find_projection", search="solver", step=999)
    assert (beyond.info[0].value, len(beyond.warning)) == (app.info[0].value, 0)


def test_a_case_says_how_often_it_happens_and_whether_the_verdict_notices(open_page):
    text = text_of(open_page("when_it_misleads", case="changed-rule"))
    assert "on 2 of the first 2 seeds" in text
    assert "fooled" in text


def test_a_case_opens_on_its_failure_and_a_switch_gives_the_seeds_own_draw(open_page, settle):
    app = open_page("when_it_misleads", case="tie")
    assert "chose the worse one" in app.info[0].value
    assert "Seed 0 does not show it" in text_of(app)
    settle(app.toggle[0].set_value(False).run())
    assert app.info[0].value.endswith(when_it_misleads.run_case("tie", 0).reading.evidence)
    assert "does not show it" not in text_of(app)


def test_a_case_opens_in_the_main_pages_with_its_data_and_settings(open_page):
    app = open_page("when_it_misleads", case="small-lambda", seed=4, failing=0)
    link = next(each.proto for each in app.get("page_link") if each.proto.label.startswith("Open"))
    case = when_it_misleads.CASES["small-lambda"]
    assert read_link(dict(parse_qsl(link.query_string)), []) == (case.source, replace(case.settings, random_state=4))


def test_the_method_page_covers_the_equations_and_lemmas(open_page):
    text = text_of(open_page("method"))
    assert all(f"({number})" in text for number in ("6, 12", "7", "8 to 11", "3.1", "3.2", "3.3"))


@pytest.mark.parametrize(
    ("word", "query"),
    [("a tie", "case=tie"), ("What changed", "tab=shift"), ("Variance", "tab=variance"), ("Bias", "tab=bias")],
)
def test_the_method_pages_links_open_what_their_labels_say(open_page, word, query):
    links = [each.proto for each in open_page("method").get("page_link") if word in each.proto.label]
    assert links
    assert all(query in link.query_string.split("&") for link in links)


def test_one_switch_reveals_thirty_labels_and_the_link_keeps_them(open_page, settle):
    app = open_page("when_it_misleads", case="changed-rule")
    assert len(app.get("plotly_chart")) == 1
    app.toggle(key="when_it_misleads.labels").set_value(True)
    settle(app)
    assert len(app.get("plotly_chart")) == 2
    assert "catch the changed rule" in app.info[1].value
    assert open_page("when_it_misleads", **app.query_params).info[1].value == app.info[1].value
