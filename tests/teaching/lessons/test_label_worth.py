import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.stats import foldnorm

from edrcore.present.figures.lesson_labels import ranges_figure
from edrcore.teaching.lessons import label_worth
from edrcore.teaching.lessons.label_worth import MAX_LABELS
from edrcore.teaching.lessons.mix_or_rule import NOISE, weighted_line

ranges_of = cache(label_worth.label_one_by_one)
ONE_ROW = foldnorm(1, scale=NOISE)  # the error of the old rule on a row, once y has risen by as much as the noise


def drawn(seed, n_labels):
    """The ends of the present range, and the real error, as read off the picture."""
    *bands, real, now = ranges_figure(ranges_of(seed), n_labels).data
    assert max(np.concatenate([band.x for band in bands])) == n_labels
    return *now.y, real.y[0]


def row_errors(seed):
    problem = label_worth.draw(seed)
    return np.abs(weighted_line(problem, seed).model.predict(problem.X_test) - problem.y_test)


@pytest.mark.thorough
def test_on_thirty_seeds_the_range_closes_on_the_real_error_as_the_formula_says():
    low, high, real = np.transpose([[drawn(seed, n) for n in (12, 30, 48)] for seed in range(30)])
    assert real.mean() == pytest.approx(ONE_ROW.mean(), rel=0.1)
    assert (((low <= real) & (real <= high)).sum(axis=1) >= 24).all()
    widths = high - low
    assert (widths[2] < widths[0]).all()
    deviation = np.mean([row_errors(seed).std() for seed in range(30)])
    assert widths[2].mean() == pytest.approx(2 * 1.64 * deviation / np.sqrt(48), rel=0.2)


@pytest.mark.thorough
def test_thirty_readings_say_what_is_drawn_at_every_count():
    n_misses = 0
    for seed in range(30):
        for n_labels in range(seed % 5, MAX_LABELS + 1, 5):
            figures = drawn(seed, n_labels)
            reading = ranges_of(seed).reading_at(n_labels)
            low, high, real = map(float, re.findall(r"\d\.\d\d", reading.conclusion))
            assert [low, high, real] == pytest.approx(figures, abs=0.005)
            assert ("It holds" in reading.conclusion) == (low <= real <= high) != ("It misses" in reading.conclusion)
            assert "width" not in reading.evidence or f"width is {high - low:.2f}" in reading.evidence
            n_misses += "It misses" in reading.conclusion
    assert n_misses


def test_the_draw_that_a_teacher_opens_holds_the_real_error():
    assert "It holds" in ranges_of(0).reading_at(MAX_LABELS).conclusion


def test_a_range_sees_only_the_labels_so_far(monkeypatch):
    problem, honest = label_worth.draw(0), ranges_of(0)
    first = weighted_line(problem, 0).model.rows_to_label(problem.X_test, 10)
    spoiled = replace(problem, y_test=problem.y_test.where(problem.y_test.index.isin(first), 9.0))
    monkeypatch.setattr(label_worth, "draw", lambda seed: spoiled)
    found = label_worth.label_one_by_one(0)
    np.testing.assert_array_equal(found.high[:11], honest.high[:11])
    assert found.high[11] > honest.high[11]
