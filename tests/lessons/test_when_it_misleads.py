from functools import cache

import numpy as np
import pytest

from edrcore.lessons.when_it_misleads import CASES, check_verdict, count_failures, run_case

outcome = cache(run_case)


def views(key, seed=0):
    return [view for _, view in outcome(key, seed).panels]


@pytest.mark.parametrize("key", CASES)
def test_the_fit_that_opens_in_the_main_pages_is_the_one_drawn(key):
    error = outcome(key, 0).analysis.scores[0].final
    assert any(view.error == pytest.approx(error) for view in views(key))


def test_a_tie_falls_both_ways_although_x2_is_always_better():
    chose_x1 = {"chose X1" in outcome("tie", seed).reading for seed in range(4)}
    assert chose_x1 == {True, False}
    assert all(first.error > 1.5 * second.error for first, second in (views("tie", seed) for seed in range(4)))


def test_a_free_price_usually_collapses_the_weights_and_the_reading_says_when_not():
    collapsed = [free.effective_rows < 10 for free, _ in (views("small-lambda", seed) for seed in range(6))]
    assert sum(collapsed) >= 3
    assert collapsed == ["No collapse" not in outcome("small-lambda", seed).reading for seed in range(6)]


def test_more_starts_beat_a_stuck_one():
    single, best = views("few-restarts")
    assert "stuck" in outcome("few-restarts", 0).reading
    assert best.error < single.error


def test_no_overlap_fails_where_example_1_works():
    assert outcome("no-overlap", 0).reading.startswith("100%")
    assert count_failures("no-overlap", 2) == 2


def test_a_changed_rule_is_invisible_to_the_fit_and_to_the_verdict():
    changed, usual = views("changed-rule")
    np.testing.assert_array_equal(changed.predictions, usual.predictions)
    assert changed.error > 3 * usual.error
    assert "fooled" in check_verdict(outcome("changed-rule", 0).analysis)
