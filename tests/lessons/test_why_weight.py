import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from edrcore.lessons.view import compare
from edrcore.lessons.why_weight import MAX_CENTRE, shift_to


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


@pytest.mark.parametrize("seed", range(3))
def test_the_reading_warns_at_the_edges_only(seed):
    assert "guesswork" in shift_to(MAX_CENTRE, seed).reading
    assert ", but " not in shift_to(0.0, seed).reading


def test_close_errors_are_not_called_a_win():
    assert [compare(error, 1.0) for error in (0.5, 0.95, 1.05, 2.0)] == [
        "better than",
        "about the same as",
        "about the same as",
        "worse than",
    ]
