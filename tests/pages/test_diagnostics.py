import pytest


def test_the_verdict_comes_first_and_the_blind_spot_is_named(open_page):
    app = open_page("diagnostics")
    assert "Reweighting helps" in app.success[0].value
    assert any("cannot see" in caption.value for caption in app.caption)
    assert any("inside the interval" in text.value for text in app.markdown)


@pytest.mark.parametrize(
    ("tab", "n_charts"), [("Shift", 2), ("Variance", 3), ("Bias", 2), ("Trade-off", 3), ("Truth", 3)]
)
def test_each_tab_draws_its_evidence(open_page, settle, tab, n_charts):
    app = open_page("diagnostics", example="2", size=100)
    assert "cannot settle" in app.warning[0].value
    app.session_state["evidence"] = tab
    assert len(settle(app).get("plotly_chart")) == n_charts


@pytest.mark.parametrize(("example", "steady"), [("1", True), ("2", False)])
def test_a_projection_that_flips_on_a_resample_is_not_steady(open_page, settle, example, steady):
    app = open_page("diagnostics", example=example, seed=1)
    app.session_state["evidence"] = "Variance"
    assert any("It is steady" in text.value for text in settle(app).markdown) == steady


def test_the_first_page_says_when_the_test_labels_contradict_the_verdict(open_page):
    assert "test labels disagree" in open_page(example="changed-rule").warning[0].value
