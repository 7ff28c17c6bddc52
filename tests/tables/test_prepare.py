import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

from edrcore.errors import InputError
from edrcore.tables.schema.columns import profile
from edrcore.tables.schema.prepare import prepare
from edrcore.tables.schema.roles import Roles

N = 60


def table(seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "code": [f"{seed}{i:04}" for i in range(N)],
            "x": rng.normal(size=N),
            "group": rng.choice(["a", "b", "None"], N),
            "story": [f"visit number {i}" for i in range(N)],
            "day": pd.date_range("2024-01-01", periods=N).strftime("%d/%m/%Y"),
            "site": "north",
            "blank": np.nan,
            "y": rng.normal(size=N),
        }
    )


TRAIN, TEST = table(0), table(1)


def said(problem, warning=False):
    return " ".join(note.text for note in problem.notes if note.warning == warning)


def test_profile():
    assert [(column.type, column.role) for column in profile(TRAIN)][:7] == [
        ("identifier", "id"),
        ("number", "feature"),
        ("category", "feature"),
        ("free text", "ignored"),
        ("date", "ignored"),
        ("constant", "ignored"),
        ("empty", "ignored"),
    ]
    (column,) = profile(pd.DataFrame({"a": [1, 1, np.nan, 2]}))
    assert (column.n_missing, column.n_distinct) == (1, 2)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("ID", np.repeat(np.arange(500, 530), 2), "identifier"),
        ("PassengerId", np.arange(N) * 7, "identifier"),
        ("n", np.arange(N), "identifier"),
        ("store_id", np.arange(N) % 3, "category"),
        ("year", np.arange(1960, 1960 + N), "number"),
        ("StartDate", np.arange(45_000, 45_000 + N), "date"),
        ("steps per day", np.arange(15_000, 15_000 + N), "number"),
        ("paid", np.arange(N) * 7, "number"),
        ("rating", ["1", "2", "3"] * 20 + ["oops"], "number"),
        ("doors", ["2", "4", "5more"] * 20, "category"),
        ("ticked", ["yes", None] * 30, "category"),
    ],
)
def test_types(name, values, expected):
    assert profile(pd.DataFrame({name: values}))[0].type == expected


def test_defaults_list_what_they_leave_out():
    problem = prepare(TRAIN, TEST.rename(columns=str.upper).iloc[:, ::-1], Roles(" Y"))
    assert list(problem.X) == list(problem.X_test) == ["x", "group"]
    assert problem.task == "regression"
    assert_series_equal(problem.y_test, TEST["y"])
    assert_series_equal(problem.train_ids, TRAIN["code"])
    assert all(f'"{name}"' in said(problem) for name in ["code", "story", "day", "site", "blank"])
    assert said(problem, warning=True) == ""


def test_rows_with_no_target_keep_their_place():
    problem = prepare(TRAIN.assign(y=[np.nan, np.inf, *TRAIN["y"][2:]]).set_axis(range(N, 0, -1)), TEST, "y")
    assert list(problem.X.index) == list(problem.y.index) == list(range(2, N))
    assert (problem.n_dropped, len(problem.train_ids)) == (2, N)


@pytest.mark.parametrize("labels", [np.nan, "word", 7.5, ["1", "0", "?"] * 20])
def test_test_labels_change_nothing_else(labels):
    train = TRAIN.assign(y=[0, 1] * 30)
    blind, shown = prepare(train, TEST.drop(columns="y"), "y"), prepare(train, TEST.assign(y=labels), "y")
    assert_frame_equal(shown.X, blind.X)
    assert_frame_equal(shown.X_test, blind.X_test)
    assert_series_equal(shown.y, blind.y)
    assert shown.task == "classification"
    assert shown.y_test[:2].tolist() == [1, 0] if isinstance(labels, list) else shown.y_test is None


def test_the_training_table_decides_types_and_spelling():
    train = TRAIN.assign(group=["1", "2", "Many"] * 20, y=["Yes", "No"] * 30)
    problem = prepare(train, TEST.assign(group=[1.0, 2.0] * 30, x=TEST["x"].astype(str), y="yes"), "y")
    assert problem.X_test["group"][:2].tolist() == ["1", "2"]
    assert np.allclose(problem.X_test["x"], TEST["x"])
    assert set(problem.y_test) == {"Yes"}


def test_the_user_s_roles_win():
    roles = Roles("y", features=["DAY", "x"], id_column="story", types=[("x", "category")])
    problem = prepare(TRAIN, TEST.iloc[:10], roles)
    assert problem.X_test["day"][1] == pd.Timestamp("2024-01-02")
    assert problem.X["x"].dtype == "category"
    assert problem.test_ids.name == "story"
    assert roles in {roles}


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        ({"x": TRAIN["y"] * 1.8 + 32}, {}, 'read straight from "x"'),
        ({"x": np.exp(3 * TRAIN["y"])}, {}, 'read straight from "x"'),
        ({"y": TRAIN["group"] == "a"}, {}, 'read straight from "group"'),
        ({}, {"x": TEST["x"] + 100}, '"x" alone separates'),
        ({}, {"group": "z"}, '"group" alone separates'),
        ({"x": [np.inf, *TRAIN["x"][1:]]}, {}, "1 infinite value"),
        ({"x": ["about 5", *TRAIN["x"][1:].astype(str)]}, {}, '"about 5"'),
        ({"x": ["1", "2", "3", "many"] * 15}, {"x": 1}, "looks like numbers"),
        ({"x": [f"{i % 15} {['kg', 'mph'][i % 2]}" for i in range(N)]}, {"x": "1 kg"}, "in one unit"),
    ],
)
def test_warnings(train, test, message):
    assert message in said(prepare(TRAIN.assign(**train), TEST.assign(**test), "y"), warning=True)


def test_the_parts_of_a_total_are_named_unless_there_is_noise():
    rng = np.random.default_rng(0)
    parts = pd.DataFrame(rng.poisson(30, (N, 3)), columns=["casual", "wind", "registered"])
    exact = parts.assign(y=parts["casual"] + parts["registered"])
    warning = said(prepare(exact, parts, "y"), warning=True)
    assert '"casual" and "registered"' in warning
    assert "wind" not in warning
    assert said(prepare(exact.assign(y=exact["y"] + rng.normal(size=N)), parts, "y"), warning=True) == ""


def test_unseen_categories_are_listed():
    assert '1 test row: "z"' in said(prepare(TRAIN, TEST.assign(group=["z", *TEST["group"][1:]]), "y"))


@pytest.mark.parametrize(
    ("train", "test", "roles", "message"),
    [
        (TRAIN, TEST, Roles("z"), 'training table has no column "z"'),
        (TRAIN, TEST.drop(columns="x"), Roles("y"), 'test table has no column "x"'),
        (TRAIN, TEST, Roles("site"), "only one class"),
        (TRAIN, TEST, Roles("blank"), "is empty"),
        (TRAIN, TEST, Roles("group", "regression"), "regression needs numbers"),
        (TRAIN, TEST, Roles("y", "classification"), "60 classes"),
        (TRAIN, TEST, Roles("y", features=("x", "Y")), "is the target"),
        (TRAIN, TEST, Roles("y", weight_column="Y"), "is the target"),  # or the test labels would weight the fit
        (TRAIN, TEST, Roles("y", features=("site",)), "No column is left"),
        (TRAIN, TEST.assign(x="tall"), Roles("y"), "mostly text"),
        (TRAIN[:12], TEST[:12], Roles("y", features=("day",)), "day or the month"),
        (TRAIN[:9], TEST, Roles("y"), "Too few training rows"),
        (TRAIN, TEST[:0], Roles("y"), "Too few test rows"),
    ],
)
def test_errors(train, test, roles, message):
    with pytest.raises(InputError, match=message):
        prepare(train, test, roles)


def test_a_common_answer_of_none_is_no_sign_of_numbers():
    answers = {"group": ["None", "None", "Several"] * 20}
    assert said(prepare(TRAIN.assign(**answers), TEST.assign(**answers), "y"), warning=True) == ""


def test_accents_and_spaces_match_however_they_are_stored():
    problem = prepare(TRAIN.assign(group=["S\u00e3o Paulo", "b"] * 30), TEST.assign(group="Sa\u0303o\xa0Paulo"), "y")
    assert set(problem.X_test["group"]) == {"S\u00e3o Paulo"}


def test_gaps_in_a_shared_category_do_not_separate_the_tables():
    test = TEST.assign(group=TEST["group"].mask(TEST.index < 40))
    assert "separates" not in said(prepare(TRAIN, test, "y"), warning=True)


@pytest.mark.parametrize("asked", [None, "CODE"])
def test_an_id_in_the_test_table_alone_labels_its_rows(asked):
    problem = prepare(TRAIN.drop(columns="code"), TEST.assign(code="t" + TEST["code"]), Roles("y", id_column=asked))
    assert problem.train_ids is None
    assert list(problem.test_ids) == list("t" + TEST["code"])


def test_roles_take_a_number_for_a_name_and_one_name_for_a_list():
    train, test = (each[["x", "y"]].set_axis([0, 1], axis=1) for each in (TRAIN, TEST))
    assert prepare(train, test, 1).target == "1"
    assert list(prepare(TRAIN, TEST, Roles("y", features="group")).X) == ["group"]


def test_gaps_that_only_the_test_table_has_are_listed():
    assert "missing values in" not in said(prepare(TRAIN, TEST, "y"))
    assert 'missing values in "x" get' in said(prepare(TRAIN, TEST.assign(x=[np.nan, *TEST["x"][1:]]), "y"))


def test_far_more_gaps_in_the_test_table_are_a_warning():
    train, test = (table(seed).assign(outcome=np.random.default_rng(9).normal(size=N)) for seed in (1, 2))
    test.loc[: N // 2 - 1, "x"] = np.nan
    warnings = [note.text for note in prepare(train, test, "outcome").notes if note.warning]
    assert any('missing values than training in "x"' in text and "50%" in text for text in warnings)


def test_copies_of_rows_are_no_sign_of_a_leak():
    assert said(prepare(pd.concat([TRAIN[["x", "y"]]] * 6), TEST, "y"), warning=True) == ""


def test_a_column_that_is_empty_in_every_test_row_stays_a_feature():
    problem = prepare(TRAIN, TEST.assign(x=np.nan, group=np.nan), "y")
    assert list(problem.X) == list(problem.X_test) == ["x", "group"]
    assert problem.X_test.isna().all(axis=None)
