import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from edrcore import InputError, Roles, importance_weights, prepare
from edrcore.tables.schema.labels import read_labels
from edrcore.tables.schema.schema import Schema

N = 60


def table(seed):
    rng = np.random.default_rng(seed)
    days = pd.Timestamp("1955-01-01") + pd.to_timedelta(rng.integers(0, 15_000, N), unit="D")
    return pd.DataFrame(
        {
            "x": rng.normal(size=N),
            "mass": [f"{number} kg" for number in rng.integers(40, 120, N)],
            "kind": rng.choice(["Full time", "Retired"], N),
            "born": days.strftime("%d/%m/%y"),
            "y": rng.normal(size=N),
        }
    )


TRAIN, TEST = table(0), table(1)
ALL = Roles("y", features=("x", "mass", "kind", "born"), gap_codes=(-999,))


def warned(problem):
    return " ".join(note.text for note in problem.notes if note.warning)


def repeated(cells):
    return (list(cells) * N)[:N]


def read_as(cells, test_cells=None, **roles):
    """The problem with one more column, "c"."""
    test = TEST.assign(c=repeated(cells if test_cells is None else test_cells))
    return prepare(TRAIN.assign(c=repeated(cells)), test, Roles("y", features=("x", "c"), **roles))


def test_the_schema_gives_the_test_features_from_the_table_from_each_row_and_from_themselves():
    test = TEST.assign(x=["lost", "-999", *TEST["x"][2:].astype(str)], kind=TEST["kind"].str.upper() + " ")
    problem = prepare(TRAIN.assign(y=[np.nan, *TRAIN["y"][1:]]), test, ALL)
    schema = pickle.loads(pickle.dumps(problem.schema))
    assert schema == problem.schema
    assert problem.X_test["x"].isna().tolist() == [True, True] + [False] * (N - 2)
    assert problem.X_test["kind"].tolist() == TEST["kind"].tolist()
    assert schema.count_misfits(test) == {"x": 1, "mass": 0, "kind": 0, "born": 0}
    later = test.iloc[:, ::-1].rename(columns=str.upper).assign(extra=1)
    assert_frame_equal(schema.apply(later), problem.X_test)
    assert_frame_equal(pd.concat(schema.apply(later.iloc[[i]]) for i in range(N)), problem.X_test)
    for features in (problem.X, problem.X_test):
        assert_frame_equal(schema.apply(features), features)
    assert_frame_equal(schema.apply(problem.X_test.to_numpy()), problem.X_test)
    with pytest.raises(InputError, match='no column "mass"'):
        schema.apply(TEST.drop(columns="mass"))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["23.4 kmpl", "19 kmpl", "8.25kmpl"], [23.4, 19, 8.25]),
        (["1,5 m²", "1.200 m²", "7 m²"], [1.5, 1200, 7]),
        (["1,248 CC", "998 cc", "12,000.5 CC"], [1248, 998, 12000.5]),
        (["-3 °C", "0", "12.5°C", "20 °C"], [-3, 0, 12.5, 20]),
        (["5.6 L/100km", "7 l/100km", "1.2e+1 L/100km"], [5.6, 7, 12]),
        (["₹200", "₹1,00,000", "-₹5"], [200, 100_000, -5]),
        (["Rs. 200", "Rs. 30", "Rs.5"], [200, 30, 5]),
        (["R$ 2,50", "R$ 30", "R$ -4"], [2.5, 30, -4]),
        (["< 1 year", "1 year", "2 years", "10+ years"], [0, 1, 2, 10]),
        (["<1", "3", "7", "12", ">20"], [0, 3, 7, 12, 21]),
        (["500", "1.2k", "3k", "7k"], [500, 1200, 3000, 7000]),
        (["<0.5", "0.7", "1.25", "≥9"], [0.5, 0.7, 1.25, 9]),
        ([f"{hours}:30:00" for hours in range(20, 32)], np.arange(20.5, 32)),
    ],
)
def test_amounts_are_numbers(cells, expected):
    problem = read_as(cells)
    assert_allclose(problem.X["c"][: len(cells)], expected)
    raw = pd.DataFrame({"c": repeated(cells)})
    assert_array_equal(Schema.fit(raw).encode(raw), Schema.fit(problem.X[["c"]]).encode(problem.X[["c"]]))


@pytest.mark.parametrize(
    "cells",
    [
        ["1st", "2nd", "3rd", "4th"],
        ["2WD", "4WD"],
        ["<=50K", ">50K"],
        ["<30", "30-40", ">40"],
        ["Q1", "Q2", "Q3"],
        ["1,2", "2,3", "1,3", "1"],
        ["06:00", "14:00", "22:00"],
        ["AA", "Aa", "aa"],
    ],
)
def test_categories_that_only_look_like_amounts_or_slips(cells):
    assert read_as(cells).X["c"][: len(cells)].tolist() == cells


def test_another_unit_is_never_read_as_the_training_one():
    with pytest.raises(InputError, match=r'numbers in "kg".*"900 ml"'):
        prepare(TRAIN, TEST.assign(mass="900 ml"), ALL)
    problem = prepare(TRAIN, TEST.assign(mass=["900 ml", "900 g", *TEST["mass"][2:]]), ALL)
    assert_allclose(problem.X_test["mass"][:2], [np.nan, 0.9])
    assert '"900 ml"' in warned(problem)


def test_bounds_and_units_may_be_in_the_test_table_alone():
    problem = read_as(range(20), ["<1 kg", "5 kg", ">20 kg"])
    assert problem.X_test["c"][:3].tolist() == [0, 5, 21]
    assert '"<1 kg" as 0' in warned(problem)
    assert '"5 kg" as 5' in warned(problem)
    assert read_as(range(20), ["1k", "5k", "20k"]).X_test["c"][:3].tolist() == [1_000, 5_000, 20_000]


def test_spellings_are_one_level_within_a_table_and_between_two():
    problem = read_as(["Low Fat", "Low Fat", "low  fat", "LowFat.", "Regular"], ["LOW FAT ", "regular.", "New", "new"])
    assert set(problem.X["c"]) == {"Low Fat", "Regular"}
    assert problem.X_test["c"][:4].tolist() == ["Low Fat", "Regular", "New", "New"]
    assert '"low fat" as "Low Fat"' in warned(problem)


def test_spellings_are_one_class():
    problem = prepare(TRAIN.assign(y=repeated(["Yes", "yes", "Yes", "No", "No", "NO."])), TEST.assign(y="no."), "y")
    assert set(problem.y) == {"Yes", "No"}
    assert problem.y_test.tolist() == ["No"] * N


@pytest.mark.parametrize(
    ("cells", "task", "kept"),
    [
        (["1", "2", "3", ".a", ".", ".Z"], "regression", {1, 2, 3}),
        (["up", "down", ".b", "."], "classification", {"up", "down"}),
        ([".c", ".py", ".js"], "classification", {".c", ".py", ".js"}),
        ([0, 1, -999], "classification", {0, 1}),
    ],
)
def test_no_mark_for_a_gap_becomes_a_target(cells, task, kept):
    problem = prepare(TRAIN.assign(y=repeated(cells)), TEST, Roles("y", gap_codes=[-999]))
    assert (problem.task, set(problem.y)) == (task, kept)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (np.linspace(-5, 30, 50), [-999]),
        (np.linspace(0, 2e5, 50), [-9998]),
        (np.arange(1, 6), [98, 99]),
        (np.linspace(0.5, 12, 50), [-200]),
        (np.linspace(900, 1100, 50), [-98, 9999.9]),
    ],
)
def test_a_code_far_from_the_other_values_is_suspected_and_can_be_made_a_gap(values, codes):
    cells = [*codes * 3, *values]
    suspected = [note for note in read_as(cells).notes if note.gap_code is not None]
    assert [note.gap_code for note in suspected] == codes
    assert all(note.warning and '"c"' in note.text for note in suspected)
    mended = read_as(cells, gap_codes=codes)
    assert mended.X_test["c"].isna().tolist() == [cell in codes for cell in repeated(cells)]
    assert warned(mended) == ""


@pytest.mark.parametrize("values", [np.arange(50, 100), [-1, 0, 1], [0, 0, 0, 500, 510, 520], [1, 10, 100, 1000]])
def test_ordinary_values_are_no_codes(values):
    assert warned(read_as(values)) == ""


def test_two_digit_years_are_never_far_in_the_future():
    problem = prepare(TRAIN, TEST, ALL)
    assert problem.X["born"].between("1955", "1997").all()
    assert "century" in warned(problem)
    year = datetime.date.today().year
    due = read_as([f"25-Mar-{each % 100:02}" for each in range(year - 2, year + 4)])
    assert due.X["c"][:6].dt.year.tolist() == list(range(year - 2, year + 4))


@pytest.mark.parametrize("way", [1, -1])
def test_a_date_may_be_a_serial_number_in_one_table(way):
    days = pd.date_range("2023-03-15", periods=N)
    train, test = (days.strftime("%Y-%m-%d"), np.arange(45_000, 45_000 + N))[::way]
    problem = read_as(train, test)
    assert problem.X["c"].tolist() == problem.X_test["c"].tolist() == days.tolist()
    assert "c" not in prepare(TRAIN.assign(c=train), TEST.assign(c=test), "y").X


def test_each_table_s_own_order_of_day_and_month_wins():
    problem = read_as(["25/03/2020", "01/02/2020"], ["03/25/2020", "01/02/2020"])
    assert (problem.X["c"][1].month, problem.X_test["c"][1].month) == (2, 1)


@pytest.mark.parametrize(("constant", "others"), [(10, [10, 20]), ("north", ["North", "south"])])
def test_a_constant_that_moves_in_the_test_table_stays(constant, others):
    problem = prepare(TRAIN.assign(c=constant), TEST.assign(c=repeated(others)), "y")
    assert problem.schema.encoder.outside_training(problem.X_test)["c"].sum() == N / 2
    assert '"c" has one value in every training row, but others in 30' in warned(problem)
    assert "c" not in prepare(TRAIN.assign(c=constant), TEST.assign(c=repeated([others[0], None])), "y").X


def test_a_pooled_level_that_fills_the_test_table_is_a_warning():
    shops = ["web", "van", "fair", *["north", "south"] * N]
    assert 'In "c", 50% of the test rows have "web"' in warned(read_as(shops, ["web", "north"]))
    assert warned(read_as(shops)) == ""


def test_the_group_column_is_no_feature_and_may_be_in_training_alone():
    train = TRAIN.assign(person=repeated([7, 7, 3, np.nan]), y=[np.nan, *TRAIN["y"][1:]])
    problem = prepare(train, TEST, Roles("y", features=("x", "person"), group_column="Person"))
    assert list(problem.X) == ["x"]
    assert problem.groups.index.equals(problem.X.index)
    assert problem.groups.tolist()[:7] == [0, 1, 2, 0, 0, 1, 3]
    ungrouped = prepare(TRAIN.assign(patient_id=np.arange(N) // 2), TEST, "y")
    assert any('share values of "patient_id"' in note.text for note in ungrouped.notes)


@pytest.mark.parametrize(
    ("y", "own", "expected", "meaning"),
    [
        ([1.5, 2, 7], ["1.25", "3"], [1.25, 3], "a number"),
        (["no", "yes"], ["YES", "no"], ["yes", "no"], "a class"),
        ([0, 1], [1, 0], [1, 0], "a class"),
        (["yes", "no"], [0.25, 1], [0.25, 1], 'probability of "no"'),
        ([0, 1], [0.25, 1], [0.25, 1], 'probability of "1"'),
    ],
)
def test_own_predictions(y, own, expected, meaning):
    train, test = TRAIN.assign(y=repeated(y), own=repeated(own)), TEST.assign(OWN=repeated(own))
    problem = prepare(train, test, Roles("y", prediction_column="own"))
    assert "own" not in problem.X
    for column in problem.own_predictions:
        assert (column.name, column[:2].tolist()) == ("own", expected)
        assert (column.dtype == float) == (meaning != "a class")
    assert any(meaning in note.text for note in problem.notes)


@pytest.mark.parametrize(
    ("test", "message"), [(TEST, 'test table has no column "own"'), (TEST.assign(own=repeated([1, None])), "row 2 is")]
)
def test_own_predictions_must_be_whole(test, message):
    with pytest.raises(InputError, match=message):
        prepare(TRAIN.assign(own=1.0), test, Roles("y", prediction_column="own"))


@pytest.mark.parametrize(
    ("y", "typed", "expected"),
    [
        (TRAIN["y"], ["2,5", " ", "tall", None, 3], [2.5, 3]),
        (repeated(["A", "B"]), ["b.", "", "7", None, "a"], ["B", "A"]),
    ],
)
def test_typed_labels(y, typed, expected):
    labels, unusable = read_labels(pd.Series(typed, [9, 4, 4, 1, 0]), prepare(TRAIN.assign(y=y), TEST, "y"))
    assert labels.dropna().to_dict() == dict(zip([9, 0], expected, strict=True))
    assert unusable.tolist() == [False, False, True, False, False]


DATED = TRAIN[["x", "kind", "y"]].assign(day=pd.date_range("2020-01-01", periods=N))
OTHER_FORMS = {
    "dates as objects": lambda frame: frame.assign(day=frame["day"].dt.date),
    "Arrow columns": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow").astype({"day": "date32[pyarrow]"}),
    "Arrow": pa.Table.from_pandas,
    "Polars": lambda frame: pl.from_pandas(frame).cast({"day": pl.Date, "kind": pl.Categorical}),
}


@pytest.mark.parametrize("form", OTHER_FORMS.values(), ids=OTHER_FORMS)
def test_other_libraries_tables_are_matched_by_name(form):
    first, backwards = form(DATED), form(DATED.iloc[:, ::-1])
    assert_allclose(Schema.fit(first).encode(backwards), Schema.fit(DATED).encode(DATED))
    assert_allclose(importance_weights(first, backwards, "gaussian"), importance_weights(DATED, DATED, "gaussian"))
    roles = Roles("y", features=("x", "kind", "day"))
    assert_frame_equal(prepare(first, backwards, roles).X_test, prepare(DATED, DATED, roles).X_test)


@pytest.mark.parametrize("name", ["x", "y"])
def test_a_scale_whose_squares_vanish_is_refused(name):
    with pytest.raises(InputError, match="too small"):
        prepare(TRAIN.assign(**{name: TRAIN[name] * 1e-280}), TEST, "y")
