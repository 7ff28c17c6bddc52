def test_example_1_recommends_a_projection_and_shows_its_numbers(open_page):
    app = open_page("compare", size=100, restarts=1, repeats=5)
    assert "Best choice" in app.success[0].value
    numbers, coefficients = (each.value for each in app.dataframe)
    assert len(numbers) == 12
    assert numbers.index[0] in ("Our default", "The paper's JP(1)")
    assert coefficients.iloc[:-1, 0].idxmax() == "X2"


def test_a_sweep_without_labels_says_that_it_is_an_estimate(open_page):
    app = open_page("compare", size=20, restarts=1, view="n", score="estimate")
    assert len(app.get("plotly_chart")) == 1
    assert any("Estimated without test labels" in caption.value for caption in app.caption)
