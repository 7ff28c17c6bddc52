"""The roles that the rows themselves decide: dates, groups, and the class of a user's own probabilities."""

import numpy as np
import pandas as pd
import pytest

from edrcore import InputError, Roles, prepare


def dated(seed, effect, n_days=730):
    """300 training rows over `n_days`, and 100 test rows in the year after. `effect` gives each day's part of y."""
    rng = np.random.default_rng(seed)
    days = np.r_[rng.integers(n_days, size=300), n_days + rng.integers(365, size=100)]
    table = pd.DataFrame({"x": rng.normal(size=400), "day": np.datetime64("2021-01-01") + days}).astype({"day": str})
    table["y"] = table["x"] + effect(days) + rng.normal(size=400)
    return table[:300], table[300:]


@pytest.mark.parametrize(
    ("effect", "n_days", "least", "most"),
    [
        (lambda days: days / 200, 730, 20, 20),
        (lambda days: days / 200 + 2 * np.sin(2 * np.pi * days / 365.25), 1095, 20, 20),
        (lambda days: 0 * days, 730, 0, 1),
        (lambda days: 3 * np.sin(2 * np.pi * days / 365.25), 730, 0, 1),
    ],
    ids=["a trend", "a trend and seasons", "nothing", "seasons alone"],
)
def test_a_date_is_a_feature_where_the_target_has_a_trend(effect, n_days, least, most):
    problems = [prepare(*dated(seed, effect, n_days), "y") for seed in range(20)]
    assert least <= sum("day" in problem.X for problem in problems) <= most
    for problem in problems:
        assert any('"day" is a feature' in note.text for note in problem.notes) == ("day" in problem.X)


def test_the_trend_is_judged_without_test_labels_and_reaches_later_tables():
    train, test = dated(0, lambda days: days / 200)
    problem = prepare(train, test.assign(y=0.0), "y")
    assert problem.schema.apply(test)["day"].tolist() == pd.to_datetime(test["day"]).tolist()
    problem = prepare(train.assign(y=train["x"] ** 2), test, "y")
    assert "day" not in problem.X
    assert problem.other_columns[1]["day"].tolist() == test["day"].tolist()


def visits(name, labels):
    rng = np.random.default_rng(0)
    return pd.DataFrame({name: labels, "x": rng.normal(size=len(labels)), "y": rng.normal(size=len(labels))})


@pytest.mark.parametrize(("name", "form"), [("patient_id", int), ("Subject", int), ("animal", "cow{}".format)])
def test_an_id_that_repeats_is_the_group_unless_that_is_undone(name, form):
    table = visits(name, [form(i // 4) for i in range(200)])
    problem = prepare(table[:120], table[120:], "y")
    assert (problem.groups.tolist(), list(problem.X)) == ([i // 4 for i in range(120)], ["x"])
    assert any(f'"{name}", so it is the group' in note.text for note in problem.notes)
    assert prepare(table[:120], table[120:], Roles("y", group_column=False)).groups is None


@pytest.mark.parametrize(
    ("name", "labels"),
    [("patient_id", range(240)), ("store_id", np.arange(240) % 8), ("state", [f"s{i % 70}" for i in range(240)])],
)
def test_distinct_ids_and_shared_categories_are_no_groups(name, labels):
    table = visits(name, labels)
    assert prepare(table[:120], table[120:], "y").groups is None


@pytest.mark.parametrize("ill", ["Disease", "Sick"])  # before and after "Healthy"
def test_the_training_labels_show_the_class_of_own_probabilities(ill):
    rng = np.random.default_rng(0)
    table = visits("risk", rng.random(200))
    table["y"] = np.where(rng.random(200) < table["risk"], ill, "Healthy")

    def described(**roles):
        return prepare(table[:120], table[120:], Roles("y", prediction_column="risk", **roles)).own_class

    assert (described(), described(prediction_class="healthy")) == (ill, "Healthy")
    with pytest.raises(InputError, match='cannot be the probability of "Well"'):
        described(prediction_class="Well")


@pytest.mark.parametrize("code", [-99, -999, -9999, -999.9])
def test_negative_nines_are_missing_where_nothing_else_is_negative(code):
    ages = np.where(np.arange(200) % 10, 20 + np.arange(200) % 47, np.nan)
    table = visits("age", np.nan_to_num(ages, nan=code)).assign(profit=[code, *np.linspace(-2e4, 2e4, 199)])
    problem = prepare(table[:120], table[120:], "y")
    np.testing.assert_array_equal(problem.X_test["age"], ages[120:])
    assert problem.X["profit"][0] == code
    assert f'Read {code} as a missing value in "age".' in [note.text for note in problem.notes]
    assert len(prepare(table[:120], table[120:], "age").y) == 108
