from dataclasses import replace

import numpy as np
import pytest

from edrcore import analyse, make_example
from edrcore.present.figures.labels import adaptation_figure, labels_figure


def test_numbers_are_drawn_against_the_diagonal_on_one_scale():
    figure = labels_figure([1, 2, 3], [9, 8, 7], [1.1, 2.1, -1], target="<b>price</b>")
    before, _, after, _ = figure.data
    diagonals = figure.data[1::2]
    assert (list(before.x), list(before.y), list(after.y)) == ([1, 2, 3], [9, 8, 7], [1.1, 2.1, -1])
    low, high = figure.layout.xaxis.range
    assert low < -1 < 9 < high
    assert figure.layout.xaxis2.range == figure.layout.yaxis.range == diagonals[0].x == diagonals[1].y == (low, high)
    assert figure.layout.yaxis.title.text == "Predicted &lt;b&gt;price&lt;/b&gt;"


def test_each_probability_stands_over_its_real_class():
    figure = labels_figure(["no", "<65", "no"], [0.2, 0.4, 0.1], [0.7, 0.9, 0.6], classes=True)
    after = figure.data[1]
    assert list(zip(after.x, after.y, strict=True)) == [("no", 0.7), ("&lt;65", 0.9), ("no", 0.6)]


@pytest.mark.parametrize("classes", [False, True])
def test_no_point_after_the_correction_has_seen_its_own_label(classes):
    problem = make_example(1, 60)
    if classes:
        y, y_test = (
            (each > problem.y.median()).map({True: "high", False: "low"}) for each in (problem.y, problem.y_test)
        )
        problem = replace(problem, y=y, y_test=y_test, task="classification")
    answer = analyse(replace(problem, y_test=None), learner="linear", n_restarts=1)
    labels = problem.y_test.iloc[[50, 3, 41, 7, 9, 22, 30, 18]]
    other = labels.copy()
    other[3] = {"high": "low", "low": "high"}[labels[3]] if classes else labels[3] + 5
    (before, after), (_, changed) = (
        [trace for trace in adaptation_figure(answer.with_labels(each)).data if trace.hovertext]
        for each in (labels, other)
    )
    rows, advised = sorted(labels.index), answer.advised
    assert list(before.hovertext) == [f"Row {row + 1}" for row in rows]
    column = {row: f"probability {labels[row]}" if classes else "prediction" for row in rows}
    np.testing.assert_allclose(before.y, [advised.loc[row, column[row]] for row in rows])
    assert after.y[0] == pytest.approx(1 - changed.y[0] if classes else changed.y[0])
    assert not np.allclose(after.y[1:], changed.y[1:])
