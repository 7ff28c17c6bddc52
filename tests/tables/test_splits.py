import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import ks_2samp

from edrcore.errors import InputError
from edrcore.tables.datasets.bundled import BUNDLED, sample_files
from edrcore.tables.datasets.splits import InducedShift, induce_shift, split_by_column, split_subgroup
from edrcore.tables.reading.table import read_table
from edrcore.tables.schema.prepare import prepare
from edrcore.tables.schema.roles import Roles

rng = np.random.default_rng(0)
TABLE = pd.DataFrame({"x": rng.normal(size=900), "noise": rng.normal(size=900), "site": list("abc") * 300})
TABLE["y"] = TABLE["x"] + 0.1 * rng.normal(size=900)
PEOPLE = TABLE.assign(person=np.repeat(np.arange(300), 3))


@pytest.fixture(scope="module")
def shift():
    return InducedShift(TABLE, "y")


def test_split_by_column():
    problem = split_by_column(TABLE, "y", column="Site", test_values=["c"], train_values=["a"])
    assert list(problem.X) == ["x", "noise"]
    assert problem.y.tolist() == TABLE["y"][::3].tolist()
    assert problem.y_test.tolist() == TABLE["y"][2::3].tolist()
    assert problem.test_ids[:2].tolist() == [3, 6]
    assert len(split_by_column(TABLE, Roles("y", features=("x", "site")), column="site", test_values="c").X) == 600


def test_a_subgroup_is_tested_on_its_rows_outside_the_sample():
    problem = split_subgroup(TABLE, "y", column="x", between=(0.5, 9), n_train=200)
    members = set(TABLE["x"][TABLE["x"] >= 0.5])
    assert len(problem.X) == 200
    assert problem.in_subgroup.tolist() == (problem.X["x"] >= 0.5).tolist()
    assert set(problem.X_test["x"]) == members - set(problem.X["x"])


def test_one_person_stays_on_one_side():
    problem = split_subgroup(PEOPLE, "y", column="site", values=["a"], group_column="person", n_train=200)
    train, test = (PEOPLE["person"][ids - 1].to_numpy() for ids in (problem.train_ids, problem.test_ids))
    assert list(problem.X) == ["x", "noise"]
    assert len(train) == 198
    assert not set(train) & set(test)
    assert problem.groups.tolist() == train.tolist()


def test_a_repeated_id_is_the_group_or_else_a_warning():
    table = PEOPLE.rename(columns={"person": "id"})
    problem = split_subgroup(table, "y", column="site", values=["a"])
    assert not set(problem.train_ids) & set(problem.test_ids)
    problem = split_subgroup(table, Roles("y", group_column=False), column="site", values=["a"])
    assert any(note.warning and '"id" repeat' in note.text for note in problem.notes)


def test_the_induced_direction_predicts_the_target(shift):
    assert np.corrcoef(shift.score, TABLE["y"])[0, 1] > 0.85


@pytest.mark.parametrize("position", [0.1, 0.5, 0.9])
def test_test_rows_gather_at_the_position(shift, position):
    problem = shift.draw(1, position=position, n_test=60)
    ranks = pd.Series(shift.score).rank(pct=True)
    assert ranks[problem.test_ids - 1].median() == pytest.approx(position, abs=0.08)
    assert ks_2samp(problem.y, TABLE["y"]).pvalue > 0.05
    assert not set(problem.train_ids) & set(problem.test_ids)


def test_strength_runs_from_no_shift_to_a_narrow_one(shift):
    none, usual, extreme = (shift.draw(0, strength=strength, n_test=60).y_test for strength in (0, 1, 1e6))
    assert ks_2samp(none, TABLE["y"]).pvalue > 0.05 > ks_2samp(usual, TABLE["y"]).pvalue
    assert extreme.std() < none.std()


def test_a_seed_names_a_replicate(shift):
    assert_frame_equal(induce_shift(TABLE, "y", random_state=3).X_test, shift.draw(3).X_test)
    assert not shift.draw(3).X.equals(shift.draw(4).X)


@pytest.mark.parametrize(
    ("split", "options", "message"),
    [
        (split_by_column, {"column": "site", "test_values": ["z"]}, 'No row has "z"'),
        (split_by_column, {"column": "site", "test_values": ["a"], "train_values": ["a"]}, "both tables"),
        (split_by_column, {"column": "site", "test_values": list("abc")}, "Too few training"),
        (split_by_column, {"column": "y", "test_values": [1]}, "is the target"),
        (split_subgroup, {"column": "site"}, "either"),
        (split_subgroup, {"column": "site", "between": (0, 1)}, "holds text"),
        (split_subgroup, {"column": "x", "between": (3, 9)}, "Widen the subgroup"),
        (induce_shift, {"position": 2}, "from 0 to 1"),
        (induce_shift, {"n_train": 900}, "Choose 10 to 895"),
        (induce_shift, {"n_test": 700}, "Only 600"),
    ],
)
def test_errors(split, options, message):
    with pytest.raises(InputError, match=message):
        split(TABLE, "y", **options)


@pytest.mark.parametrize(("name", "n_features"), [("diabetes", 10), ("breast_cancer", 30), ("wine", 13)])
def test_bundled_tables(name, n_features):
    bundled = BUNDLED[name]
    problem = induce_shift(bundled.load(), bundled.target)
    assert (problem.task, problem.X.shape[1]) == (bundled.task, n_features)


def test_class_names_are_the_right_way_round():
    assert BUNDLED["breast_cancer"].load()["diagnosis"].value_counts().to_dict() == {"benign": 357, "malignant": 212}


def test_the_sample_files_need_no_editing():
    problem = prepare(*map(read_table, sample_files()), "progression")
    assert (problem.X.shape, problem.X_test.shape) == ((200, 10), (100, 10))
    assert problem.X["sex"].dtype == "category"
    assert problem.test_ids.name == "patient_id"
    assert not any(note.warning for note in problem.notes)


def test_groups_too_large_for_the_sample_are_named():
    with pytest.raises(InputError, match='One value of "site" has 300 rows'):
        split_subgroup(TABLE, "y", column="x", between=(0, 9), group_column="site", n_train=100)


def test_a_bad_seed_is_an_input_error(shift):
    with pytest.raises(InputError, match="seed"):
        shift.draw(-1)
    with pytest.raises(InputError, match="seed"):
        split_subgroup(TABLE, "y", column="x", between=(0, 9), random_state=-1)


RANDOM_SPLITS = [(split_subgroup, {"column": "site", "values": ["a"]}), (induce_shift, {})]


@pytest.mark.parametrize(("split", "options"), RANDOM_SPLITS)
def test_a_random_split_keeps_each_group_on_one_side_or_warns(split, options):
    table = PEOPLE.assign(own=TABLE["x"] + 1)
    problem = split(table, Roles("y", group_column="person", prediction_column="own"), **options)
    train, test = (PEOPLE["person"][ids - 1].to_numpy() for ids in (problem.train_ids, problem.test_ids))
    assert not set(train) & set(test)
    assert problem.groups.tolist() == train.tolist()
    assert not {"person", "own"} & set(problem.X)
    assert problem.own_predictions[1].tolist() == (problem.X_test["x"] + 1).tolist()
    assert_frame_equal(problem.schema.apply(table.iloc[problem.test_ids - 1]).reset_index(drop=True), problem.X_test)
    assert not any(note.warning for note in problem.notes)
    ungrouped = split(PEOPLE, Roles("y", group_column=False), **options)
    assert any(note.warning and '"person" repeat' in note.text for note in ungrouped.notes)


def test_a_split_by_column_tells_of_gaps_and_of_groups_on_both_sides():
    table = PEOPLE.assign(site=PEOPLE["site"].mask(PEOPLE.index < 6))
    problem = split_by_column(table, Roles("y", group_column="person"), column="site", test_values=["c"])
    gaps, shared = (note.text for note in problem.notes if note.warning)
    assert "empty in 6 rows, which went to training" in gaps
    assert "298 of them are in both tables" in shared
    assert problem.groups.nunique() == 300
    by_site = split_by_column(TABLE, Roles("y", group_column="site"), column="site", test_values=["c"])
    assert (list(by_site.X), by_site.groups.nunique()) == (["x", "noise"], 2)
