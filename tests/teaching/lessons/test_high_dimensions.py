import numpy as np
import pytest

from edrcore.tables.datasets.examples import draw_features
from edrcore.teaching.lessons.high_dimensions import COUNTS, exact_ratio, widths


def test_the_exact_ratio_turns_training_means_into_test_means():
    X = draw_features(1, 400_000, np.random.default_rng(0), test=False, n_nuisance=1)
    ratio = exact_ratio(X)
    assert ratio.mean() == pytest.approx(1, abs=0.03)
    assert ratio @ X / len(X) == pytest.approx([0.5, 0.5, 0.4], abs=0.02)


def test_irrelevant_features_ruin_full_weights_but_not_projected_ones_on_thirty_seeds(agrees):
    draws = [widths(seed, (min(COUNTS), max(COUNTS))) for seed in range(30)]
    for narrow, wide in draws:
        np.testing.assert_array_equal(narrow.projected.train_y, wide.projected.train_y)
        assert wide.exact_rows < narrow.exact_rows / 5 or wide.exact_rows < 5
        assert wide.all_features.line is None  # it uses more than X2, so it must not be drawn as a line in X2
        for width in narrow, wide:
            full, projected = (panel.view for panel in width.panels)
            assert agrees(width.reading.conclusion + width.reading.evidence, projected.error, full.error)
            share = full.weights[full.train_x > 0].sum() / full.weights.sum()
            assert width.reading.evidence.endswith(f"all features {share:.0%}.")
            assert "smoother" not in width.on_ideal_weights or full.effective_rows > width.exact_rows
    assert sum(wide.all_features.error > 2 * narrow.all_features.error for narrow, wide in draws) >= 27
    assert sum("better than" in wide.reading.conclusion for _, wide in draws) >= 27
    assert sum("better than" in narrow.reading.conclusion for narrow, _ in draws) <= 3
