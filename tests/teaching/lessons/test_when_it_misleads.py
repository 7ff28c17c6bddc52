"""Each case on a class's thirty seeds: what its reading says is true of the two panels that are drawn."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from edrcore.teaching.lessons import thirty_labels, when_it_misleads
from edrcore.teaching.lessons.when_it_misleads import CASES, check_verdict, count_failures, find_failure, run_case

outcome = cache(run_case)


def a_class(key, n_seeds):
    """For each seed: the reading's text, the two views, and the unweighted model's error."""
    for seed in range(n_seeds):
        found = outcome(key, seed)
        views, score = [panel.view for panel in found.panels], found.fit
        assert any(view.error == pytest.approx(score.error) for view in views)  # the fit that the main pages open
        text = f"{found.reading.conclusion} {found.reading.evidence}"
        assert f"{score.unweighted.error:.2f}" in text
        yield text, *views, score.unweighted.error


# What each failure looks like in the two panels, with no help from the reading.
SHOWS = {
    "tie": lambda x1, x2, _: x1.title.startswith("Chosen") and x1.view.error > 1.5 * x2.view.error,
    "small-lambda": lambda free, priced, _: free.view.effective_rows < 10 and free.view.error > priced.view.error,
    "few-restarts": lambda single, best, _: single.view.error > best.view.error,
    "no-overlap": lambda far, _, unweighted: far.view.effective_rows >= 10 and far.view.error > unweighted / 1.2,
    "changed-rule": lambda changed, _, unweighted: changed.view.error > unweighted,
}


@pytest.mark.thorough
@pytest.mark.parametrize("key", CASES)
def test_each_of_thirty_seeds_opens_on_a_draw_of_its_own_that_shows_the_failure(key, monkeypatch):
    monkeypatch.setattr(when_it_misleads, "run_case", outcome)
    found = [find_failure(key, seed) for seed in range(30)]
    assert all(SHOWS[key](*each.panels, each.fit.unweighted.error) for each in found)
    assert len({each.fit.settings.random_state for each in found}) == 30
    assert count_failures(key, 30) == sum(each.fit.settings.random_state == seed for seed, each in enumerate(found))


def test_a_tie_splits_the_room_although_x2_is_always_better(n_seeds):
    n_worse = 0
    for seed, (text, x1, x2, _) in enumerate(a_class("tie", n_seeds)):
        panels = outcome("tie", seed).panels
        assert (x1.axis, x2.axis) == ("X1", "X2")
        assert x1.error > 1.5 * x2.error
        assert ("chose the worse" in text) == panels[0].title.startswith("Chosen")
        low, high = sorted(float(panel.note.split()[-1]) for panel in panels)
        assert high < 1.8 * low if "look alike" in text else high > 1.3 * low
        n_worse += "chose the worse" in text
    assert 8 <= n_worse <= 22 or n_seeds < 30


def test_a_free_price_often_collapses_the_weights_and_the_reading_says_when_not(agrees, n_seeds):
    n_collapsed = 0
    for text, free, priced, _ in a_class("small-lambda", n_seeds):
        assert ("collapse onto" in text) == (free.effective_rows < 10) != ("do not collapse" in text)
        assert agrees(text, free.error, priced.error)
        n_collapsed += "collapse onto" in text
    assert n_collapsed >= n_seeds // 2


def test_more_starts_are_praised_only_when_they_predict_better(agrees, n_seeds):
    texts = []
    for text, single, best, _ in a_class("few-restarts", n_seeds):
        assert agrees(text.replace("predict better.", "predict better than one."), best.error, single.error)
        texts.append(text)
    assert sum("is stuck" in text for text in texts) >= 3 or n_seeds < 30
    assert sum("no clearly deeper" in text for text in texts) >= 3 or n_seeds < 30


def test_ten_starts_beat_a_stuck_one():
    found = next(each for seed in range(30) if (each := outcome("few-restarts", seed)).fit.error > 0.2)
    single, best = (float(panel.note.split()[-1]) for panel in found.panels)
    assert single > 1.5 * best
    assert "is stuck" in found.reading.conclusion


def test_no_overlap_fails_where_example_1_works(agrees, n_seeds):
    n_failed = 0
    for text, view, usual, unweighted in a_class("no-overlap", n_seeds):
        assert view.test_x.min() > view.train_x.max()
        assert "100% of the test rows" in text
        assert agrees(text, view.error, unweighted)
        assert ("look healthy" in text) == (view.effective_rows >= 10)
        n_failed += view.error > 1.5 * usual.error
    assert n_failed >= n_seeds * 5 // 6


def test_a_changed_rule_is_invisible_to_the_fit_and_to_the_verdict(agrees, n_seeds):
    for text, changed, usual, unweighted in a_class("changed-rule", n_seeds):
        np.testing.assert_array_equal(changed.train_y, usual.train_y)
        np.testing.assert_array_equal(changed.predictions, usual.predictions)
        assert changed.error > 2 * usual.error
        assert agrees(text, changed.error, unweighted)
    assert "fooled" in check_verdict(outcome("changed-rule", 0).fit)
    assert count_failures("changed-rule", 2) == 2


def test_thirty_labels_catch_the_changed_rule_and_no_other_label_reaches_the_correction():
    fit = outcome("changed-rule", 0).fit
    found, problem = thirty_labels.reveal(fit), fit.problem
    assert "catch the changed rule" in found.reading.conclusion
    assert "fall where the predictions rise" in found.reading.evidence
    assert len(found.after.view.test_y) == 170
    spoiled = replace(fit, problem=replace(problem, y_test=problem.y_test.where(found.labelled, 99.0)))
    np.testing.assert_array_equal(thirty_labels.reveal(spoiled).after.view.predictions, found.after.view.predictions)


@pytest.mark.thorough
def test_thirty_labels_mend_the_predictions_on_thirty_seeds(agrees, monkeypatch):
    nothing_seen = SimpleNamespace(labels=SimpleNamespace(how=()))  # the diagnosis takes a second for each seed
    monkeypatch.setattr(thirty_labels, "diagnose", lambda *_, **__: nothing_seen)
    for seed in range(30):
        found = thirty_labels.reveal(outcome("changed-rule", seed).fit)
        before, after = found.before.error, found.after.error
        assert after < before / 2
        assert agrees(found.reading.evidence, after, before)
        assert found.reading.conclusion.endswith("miss the changed rule, and the correction mends the predictions.")
