import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression

from edrcore.present.figures.lesson_labels import remedies_figure
from edrcore.teaching.lessons.mix_or_rule import NOISE, RISE, SHIFTS, try_remedies

try_remedies = cache(try_remedies)
FLOOR = NOISE * np.sqrt(2 / np.pi)  # the mean absolute error of the true rule


def a_class(shift):
    """For thirty seeds: the conclusions, and each line's error as read off the picture."""
    conclusions, errors = [], []
    for seed in range(30):
        found = try_remedies(shift, seed)
        _, hidden, labelled, *lines = remedies_figure(found).data
        drawn = [np.abs(np.interp(hidden.x, line.x, line.y) - hidden.y).mean() for line in lines]
        assert [float(re.search(r"\d+\.\d+", line.name)[0]) for line in lines] == pytest.approx(drawn, abs=0.0051)
        assert len(labelled.x) == 30
        assert found.reading.evidence.endswith(f"It is {drawn[1]:.2f}.")
        assert "Weights mend" not in found.reading.conclusion or drawn[1] < drawn[0]
        conclusions.append(found.reading.conclusion)
        errors.append(drawn)
    return conclusions, *np.transpose(errors)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("shift", "weights", "labels"),
    [
        ("nothing", "Weights do not help.", "no clear change"),
        ("mix", "Weights mend it.", "no clear change"),
        ("rule", "Weights do not help.", "the rule has changed"),
        ("both", "Weights mend part of it.", "the rule has changed"),
    ],
)
def test_on_thirty_seeds_weights_mend_the_mix_and_only_labels_the_rule(shift, weights, labels):
    conclusions, plain, weighted, corrected = a_class(shift)
    assert all(each.startswith(weights) for each in conclusions)
    assert labels in conclusions[0]
    assert sum(labels in each for each in conclusions) >= 28
    if shift in ("mix", "both"):
        assert (weighted < plain - 0.15).all()
        assert corrected.mean() == pytest.approx(FLOOR, rel=0.1)
    if shift in ("rule", "both"):
        assert weighted.mean() == pytest.approx(RISE, rel=0.05)
        assert (corrected < weighted / 1.5).all()


@pytest.mark.thorough
@pytest.mark.parametrize(("same", "changed"), [("nothing", "rule"), ("mix", "both")])
def test_without_labels_nothing_moves_with_the_rule(same, changed):
    n_held = 0
    for seed in range(30):
        before, after = try_remedies(same, seed), try_remedies(changed, seed)
        np.testing.assert_array_equal(before.weighted.predictions, after.weighted.predictions)
        low, high = after.expected.low, after.expected.high
        assert before.expected == after.expected
        assert after.weighted.error > high
        n_held += low <= before.weighted.error <= high
    assert n_held >= 24


@pytest.mark.thorough
def test_the_real_patients_rule_differs_and_most_of_a_class_sees_it():
    table = load_diabetes(as_frame=True, scaled=False).frame.query("age < 40 or age >= 55")
    older = LinearRegression().fit(np.c_[table["bmi"], table["age"] >= 55], table["bp"]).coef_[1]
    conclusions, plain, weighted, corrected = a_class("real")
    moved = [np.mean(try_remedies("real", seed).corrected.predictions) for seed in range(30)]
    assert np.mean(moved) - try_remedies("real", 0).weighted.predictions.mean() == pytest.approx(older, rel=0.25)
    assert all(each.startswith("Weights do not help.") for each in conclusions)
    assert "the rule has changed" in conclusions[0]
    assert sum("the rule has changed" in each for each in conclusions) >= 24
    assert (corrected < np.minimum(plain, weighted)).all()


def test_no_hidden_label_reaches_a_line(monkeypatch):
    problem, found = SHIFTS["both"](0), try_remedies("both", 0)
    spoiled = problem.y_test.where(problem.y_test.isin(found.labelled_y), 99.0)
    monkeypatch.setitem(SHIFTS, "spoiled", lambda seed: replace(problem, y_test=spoiled))
    again = try_remedies("spoiled", 0)
    np.testing.assert_array_equal(again.corrected.predictions, found.corrected.predictions)
    assert (again.expected, again.changes) == (found.expected, found.changes)
