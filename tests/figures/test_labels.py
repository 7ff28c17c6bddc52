from edrcore.figures.labels import labels_figure


def test_numbers_are_drawn_against_the_diagonal_on_one_scale():
    figure = labels_figure([1, 2, 3], [9, 8, 7], [1.1, 2.1, -1], target="<b>price</b>")
    before, after, *diagonals = figure.data
    assert (list(before.x), list(before.y), list(after.y)) == ([1, 2, 3], [9, 8, 7], [1.1, 2.1, -1])
    low, high = figure.layout.xaxis.range
    assert low < -1 < 9 < high
    assert figure.layout.xaxis2.range == figure.layout.yaxis.range == diagonals[0].x == diagonals[1].y == (low, high)
    assert figure.layout.yaxis.title.text == "Predicted &lt;b&gt;price&lt;/b&gt;"


def test_each_probability_stands_over_its_real_class():
    figure = labels_figure(["no", "<65", "no"], [0.2, 0.4, 0.1], [0.7, 0.9, 0.6], classes=True)
    ticks = dict(zip(figure.layout.xaxis2.tickvals, figure.layout.xaxis2.ticktext, strict=True))
    after = figure.data[1]
    assert [(ticks[x], y) for x, y in zip(after.x, after.y, strict=True)] == [("no", 0.7), ("&lt;65", 0.9), ("no", 0.6)]
