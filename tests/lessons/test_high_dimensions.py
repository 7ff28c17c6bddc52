import numpy as np
import pytest

from edrcore.data.datasets.examples import draw_features
from edrcore.lessons.high_dimensions import COUNTS, exact_ratio, widths


def test_the_exact_ratio_turns_training_means_into_test_means():
    X = draw_features(1, 400_000, np.random.default_rng(0), test=False, n_nuisance=1)
    ratio = exact_ratio(X)
    assert ratio.mean() == pytest.approx(1, abs=0.03)
    assert ratio @ X / len(X) == pytest.approx([0.5, 0.5, 0.4], abs=0.02)


def test_irrelevant_features_ruin_full_weights_but_not_projected_ones():
    found = widths(0)
    assert tuple(width.n_irrelevant for width in found) == COUNTS
    narrow, wide = found[0], found[COUNTS.index(10)]
    np.testing.assert_array_equal(narrow.projected.train_y, wide.projected.train_y)
    assert wide.exact_rows < narrow.exact_rows / 5
    assert wide.all_features.error > 2 * narrow.all_features.error
    assert wide.projected.effective_rows > 2 * wide.all_features.effective_rows
    assert f"{wide.projected.error:.2f}, is better than the {wide.all_features.error:.2f}" in wide.reading
    assert wide.all_features.line is None  # it uses more than X2, so it must not be drawn as a line in X2
