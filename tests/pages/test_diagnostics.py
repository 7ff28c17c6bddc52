import pytest


def test_the_verdict_comes_first_and_what_we_would_have_said_stays_in_sight(open_page):
    app = open_page("diagnostics")
    assert "Reweighting helps" in app.success[0].value
    assert "Expected without labels" in app.get("plotly_chart")[0].proto.spec


@pytest.mark.parametrize(("tab", "n_charts"), [("variance", 3), ("bias", 3), ("tradeoff", 3), ("truth", 3)])
def test_a_link_opens_each_tab_with_the_lemmas_behind_a_disclosure(open_page, tab, n_charts):
    app = open_page("diagnostics", example="2", restarts=1, tab=tab)
    assert "could not have told" in app.warning[0].value
    assert len(app.get("plotly_chart")) == n_charts
    hidden = [text.value for expander in app.expander for text in expander.markdown]
    assert all(text.value in hidden for text in app.markdown if "Lemma" in text.value)


@pytest.mark.parametrize(("example", "steady"), [("1", True), ("2", False)])
def test_a_projection_that_ties_with_another_is_not_steady(open_page, example, steady):
    app = open_page("diagnostics", example=example, tab="variance")
    assert any("It is steady" in text.value for text in app.markdown) == steady


def test_the_truth_tab_says_why_a_real_table_has_none(open_page):
    app = open_page("diagnostics", example="wine", restarts=1, tab="truth")
    assert any("only for the made-up examples" in text.value for text in app.markdown)


def test_the_first_page_says_when_the_test_labels_contradict_the_verdict(open_page):
    assert "would have advised the reweighted" in open_page(example="changed-rule").warning[0].value
