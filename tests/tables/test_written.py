import io
import pickle

import pandas as pd
import pytest

from edrcore import Roles, prepare, read_table
from edrcore.tables.schema.written import with_empty_rows

N = 30


def saved(**columns):
    cells = {name: (list(values) * N)[:N] for name, values in columns.items()}
    return pd.DataFrame({"x": [i * 7 % 11 / 4 for i in range(N)], "y": range(N, 0, -1)} | cells).to_csv(index=False)


def read(text):
    return pickle.loads(pickle.dumps(read_table(text.encode())))


def warned(problem):
    return " ".join(note.text for note in problem.notes if note.warning)


@pytest.mark.parametrize("form", ["+4{}", "{:02}", "1.{}", "{}.50", "{},000", "{}e3", "${}", "{}.0"])
@pytest.mark.parametrize("name", ["id", "ref"])
def test_ids_come_back_as_written(form, name):
    ids = [form.format(i) for i in range(1, N + 1)]
    problem = prepare(read(saved(**{name: ids})), read(saved(**{name.upper(): ids})), Roles("y", id_column=name))
    assert problem.train_ids.tolist() == problem.test_ids.tolist() == ids


def test_plain_ids_stay_numbers():
    table = read(saved(id=range(100, 100 + N)))
    assert prepare(table, table, "y").test_ids.dtype == "int64"


@pytest.mark.parametrize(
    ("classes", "held"),
    [
        (["01", "02"], [1, 2]),
        (["TRUE", "FALSE"], [True, False]),
        (["1.10", "2.50"], ["1.1", "2.5"]),
        (["+1", "-1"], [1, -1]),
    ],
)
def test_classes_keep_their_type_and_their_written_form(classes, held):
    table = read(saved(y=classes))
    problem = prepare(table, table, "y")
    assert problem.y[:2].tolist() == held
    assert [problem.written_classes.get(value, str(value)) for value in held] == classes


def test_two_classes_that_are_one_number_are_a_warning():
    table = read(saved(y=["1.1", "1.10", "1.2"]))
    assert '"1.1" and "1.10"' in warned(prepare(table, table, "y"))


@pytest.mark.parametrize(("others", "n_classes"), [(["EU", "APAC"], 3), (["well", "ill"], 2)])
def test_na_in_a_target_is_a_class_or_a_gap_and_says_which(others, n_classes):
    table = read(saved(y=[*others, "NA"]))
    problem = prepare(table, table, "y")
    assert problem.y.nunique() == n_classes
    assert '"NA" in the target' in warned(problem)


@pytest.mark.parametrize("levels", [["NA", "EU"], ["$5", "free", "ask"], ["1.10", "none yet", "n.b."]])
def test_a_level_is_known_in_a_later_file_that_reads_otherwise(levels):
    table = read(saved(c=levels))
    assert prepare(table, table, "y").schema.apply(read(f"x,c\n1,{levels[0]}\n"))["c"].tolist() == levels[:1]


def test_the_file_s_decimal_mark_holds_for_numbers_with_units():
    table = read("x;mass;y\n" + "".join(f"{i % 7},5;{i + 1}.250 g;{i % 4}\n" for i in range(N)))
    assert prepare(table, table, "y").X["mass"][0] == 1250


def test_another_currency_is_a_warning():
    train, test = (read(saved(fee=[f"{sign}{fee}" for fee in (3, 8, 20)])) for sign in "$€")
    assert 'in "$" in training, but in "€"' in warned(prepare(train, test, "y"))


def test_results_line_up_with_a_file_that_has_empty_rows():
    lines = saved(id=range(100, 100 + N)).splitlines()
    text = "\n".join([*lines[:3], ",,", ",,", *lines[3:9], "", ",,", *lines[9:], ",,"])
    problem = prepare(read(text), read(text), "y")
    results = with_empty_rows(problem.test_ids.to_frame(), problem.empty_test_rows)
    in_file = pd.read_csv(io.StringIO(text), dtype={"id": "Int64"})[:-1]
    assert results["id"].equals(in_file["id"])
    assert prepare(read(text)[::-1], read(text)[1:], "y").empty_train_rows == ()


def test_a_saved_table_holds_no_cell_of_a_dropped_column():
    assert b"61.50" not in read(saved(pay=["61.50", "70.10"])).drop(columns="pay").to_parquet(compression=None)


def test_na_among_a_file_s_numbers_shows_that_it_is_a_gap():
    table = read(saved(y=["well", "ill", "NA"], age=[30, "NA", 41, 52]))
    assert warned(prepare(table, table, "y")) == ""
