import pytest


def test_the_verdict_comes_first_and_the_blind_spot_is_named(open_page):
    app = open_page("diagnostics")
    assert "Reweighting helps" in app.success[0].value
    assert any("cannot see" in text.value for text in app.markdown)
    assert any("inside the interval" in text.value for text in app.markdown)


@pytest.mark.parametrize(
    ("tab", "n_charts"), [("shift", 2), ("variance", 3), ("bias", 3), ("tradeoff", 3), ("truth", 3)]
)
def test_a_link_opens_each_tab_with_the_lemmas_behind_a_disclosure(open_page, tab, n_charts):
    app = open_page("diagnostics", example="2", tab=tab)
    assert "cannot settle" in app.warning[0].value
    assert len(app.get("plotly_chart")) == n_charts
    hidden = [text.value for expander in app.expander for text in expander.markdown]
    assert all(text.value in hidden for text in app.markdown if "Lemma" in text.value)


@pytest.mark.parametrize(("example", "steady"), [("1", True), ("2", False)])
def test_a_projection_that_flips_on_a_resample_is_not_steady(open_page, example, steady):
    app = open_page("diagnostics", example=example, seed=1, tab="variance")
    assert any("It is steady" in text.value for text in app.markdown) == steady


def test_the_truth_tab_says_why_a_real_table_has_none(open_page):
    app = open_page("diagnostics", example="wine", restarts=1, tab="truth")
    assert any("only for the made-up examples" in text.value for text in app.markdown)


def test_the_first_page_says_when_the_test_labels_contradict_the_verdict(open_page):
    assert "test labels disagree" in open_page(example="changed-rule").warning[0].value
