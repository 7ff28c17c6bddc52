from functools import cache

import numpy as np
import pytest

from edrcore.present.figures.lesson_weights import collapse_figure
from edrcore.teaching.lessons.high_dimensions import COUNTS, draw, exact_ratio, widths
from edrcore.teaching.lessons.view import N_ROWS

widths = cache(widths)


def curves(seed):
    return {trace.name: np.array(trace.y) for trace in collapse_figure(widths(seed), 5).data}


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_the_curve_is_what_the_true_ratio_leaves_of_a_large_draw(count):
    problem = draw(count, 0, 400_000)
    X = problem.X.to_numpy()
    ratio = exact_ratio(X)
    assert ratio @ X / len(X) == pytest.approx(problem.X_test.mean().to_numpy(), abs=0.03)
    mean_square = exact_ratio(problem.X_test.to_numpy()).mean()  # equals E[w²] in training, and has lighter tails
    assert curves(0)["All features"][COUNTS.index(count)] == pytest.approx(N_ROWS / mean_square, rel=0.02)


@pytest.mark.thorough
def test_on_thirty_seeds_the_curve_falls_and_the_single_draw_stands_beside_it():
    drawn = []
    for seed in range(30):
        shown = curves(seed)
        assert list(shown["All features"][:4]) == [50, 25, 12.5, 6.25]
        assert (np.diff(shown["All features"]) <= 0).all()
        ratios = [exact_ratio(draw(count, seed).X.to_numpy()) for count in COUNTS]
        assert shown["All, in this draw"] == pytest.approx([w.sum() ** 2 / (w @ w) for w in ratios])
        drawn.append(shown["All, in this draw"])
    assert (np.diff(np.median(drawn, axis=0)) < 0).all()


@pytest.mark.thorough
def test_irrelevant_features_ruin_full_weights_but_not_projected_ones_on_thirty_seeds(agrees):
    draws = [(widths(seed)[0], widths(seed)[-1]) for seed in range(30)]
    for narrow, wide in draws:
        np.testing.assert_array_equal(narrow.projected.train_y, wide.projected.train_y)
        assert wide.all_features.line is None  # it uses more than X2, so it must not be drawn as a line in X2
        for width in narrow, wide:
            full, projected = (panel.view for panel in width.panels)
            assert agrees(width.reading.conclusion + width.reading.evidence, projected.error, full.error)
    assert sum(wide.all_features.error > 2 * narrow.all_features.error for narrow, wide in draws) >= 27
    assert sum("better than" in wide.reading.conclusion for _, wide in draws) >= 27
    assert sum("better than" in narrow.reading.conclusion for narrow, _ in draws) <= 3


def test_a_reason_is_given_only_where_the_figures_bear_it_out(n_seeds):
    n_by_place = n_withheld = 0
    for width in (each for seed in range(n_seeds) for each in widths(seed)):
        full, projected = width.all_features, width.projected
        here, there = (view.weights[view.train_x > 0].sum() / view.weights.sum() for view in (full, projected))
        if width.reason is None:
            n_withheld += "better than" in width.reading.conclusion
            continue
        assert projected.error < full.error
        if "X2 above 0" in width.reason:
            assert here + 0.1 <= there
            assert f"{here:.0%} of the weight there, against {there:.0%}" in width.reason
            n_by_place += 1
        else:
            assert full.effective_rows <= projected.effective_rows / 2
    assert n_by_place > n_seeds
    assert n_withheld > 0 or n_seeds < 30
