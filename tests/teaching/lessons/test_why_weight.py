import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from edrcore.present.figures.lesson_weights import shift_figure
from edrcore.teaching.lessons.view import compare
from edrcore.teaching.lessons.why_weight import MAX_CENTRE, shift_to


def test_the_lines_are_weighted_least_squares():
    shift = shift_to(1.5, 0)
    for view in (shift.weighted, shift.unweighted):
        fit = LinearRegression().fit(view.train_x[:, None], view.train_y, view.weights)
        assert view.line == pytest.approx((fit.coef_[0], fit.intercept_), rel=0.02, abs=0.01)


def test_dragging_slides_the_same_rows():
    left, right = shift_to(-1.0, 3).weighted, shift_to(1.0, 3).weighted
    np.testing.assert_array_equal(left.train_y, right.train_y)
    np.testing.assert_allclose(right.test_x - left.test_x, 2)


@pytest.mark.parametrize("seed", range(4))
def test_weights_follow_the_ideal_and_help_at_a_price(seed):
    shift = shift_to(1.8, seed)
    view = shift.weighted
    assert np.corrcoef(view.weights, shift.exact_ratio(view.train_x))[0, 1] > 0.8
    assert view.error < shift.unweighted.error
    assert view.effective_rows < shift_to(0.0, seed).weighted.effective_rows / 2


@pytest.mark.parametrize("centre", [-MAX_CENTRE, -2.3, 0.0, 1.8, MAX_CENTRE])
def test_readings_agree_with_their_pictures(centre, agrees, n_seeds):
    n_warned = 0
    for seed in range(n_seeds):
        shift = shift_to(centre, seed)
        train, test, *lines = shift_figure(shift).data
        baseline, error = (np.abs(np.interp(test.x, line.x, line.y) - test.y).mean() for line in lines)
        conclusion, evidence = shift.reading.conclusion, shift.reading.evidence
        assert agrees(evidence, error, baseline)
        assert ("lie beyond" in conclusion) == (np.mean((test.x < train.x.min()) | (test.x > train.x.max())) > 0.5)
        assert conclusion.startswith("Weights help") == ("better than" in evidence)
        n_warned += conclusion != "Weights help here."
    assert n_warned >= n_seeds * 5 // 6 or abs(centre) < MAX_CENTRE
    assert n_warned <= n_seeds // 6 or abs(centre) > 2


def test_close_errors_are_not_called_a_win():
    assert [compare(error, 1.0) for error in (0.5, 0.95, 1.05, 2.0)] == [
        "better than",
        "about the same as",
        "about the same as",
        "worse than",
    ]
