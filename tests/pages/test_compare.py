def downloads(app):
    return [button.label for button in app.get("download_button")]


def test_example_1_scores_fresh_draws_and_keeps_the_picked_method(open_page, settle):
    app = open_page("compare", size=60, restarts=1, score="draws", repeats=5)
    assert "Use the reweighted predictions" in app.success[0].value
    assert any("5 fresh draws" in each.value for each in app.caption)
    numbers, coefficients = (each.value for each in app.dataframe)
    assert {"Our linear default", "Flexible, reweighted", "Plain boosting"} <= set(numbers["Method"])
    assert coefficients.iloc[:-1, 0].idxmax() == "X2"

    settle(app.selectbox(key="compare.method").select("boosting").run())
    settle(app.selectbox(key="metric").select("squared").run())
    assert app.dataframe[0].value["loss"].max() < numbers["loss"].max()
    assert "Download predictions: Plain boosting" in downloads(app)
    assert len(app.dataframe) == 1  # boosting has no coefficients
    assert app.query_params["method"] in ("boosting", ["boosting"])


def test_without_overlap_nothing_is_ranked(open_page):
    app = open_page("compare", example="no-overlap", size=60, restarts=1, score="estimate", method="jp")
    assert any("cannot rank" in each.value for each in app.info)
    assert not any("loss" in each.value for each in app.dataframe)
    assert len(app.get("plotly_chart")) == 1  # the weights
    assert "Download predictions: The paper's JP(1)" in downloads(app)


def test_a_sweep_without_labels_says_that_it_is_an_estimate(open_page):
    app = open_page("compare", example="no-shift", size=24, restarts=1, view="n", score="estimate")
    assert len(app.get("plotly_chart")) == 1
    assert any("Estimated without test labels" in each.value and "same rule" in each.value for each in app.caption)
    assert "Flexible, reweighted" in app.get("plotly_chart")[0].proto.spec
    assert "Our linear default" in app.info[0].value
    assert "Download the sweep (CSV)" in downloads(app)


def test_labels_that_were_handed_over_rank_the_methods_beside_the_adapted_model(open_page, settle):
    app = open_page("predictions", example="no-overlap", size=60, restarts=1)
    settle(app.button(key="use own labels").click().run())
    settle(app.switch_page("pages/compare.py"))
    assert {"Adapted to your labels", "Plain boosting"} <= set(app.dataframe[0].value.dropna(subset="loss")["Method"])
    assert any("Scored with 60 test labels" in each.value for each in app.caption)
    assert "Download predictions: Adapted to your labels" in downloads(app)
