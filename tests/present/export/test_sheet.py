"""The sheet to label, on its way out and back in."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from edrcore import InputError, Roles, make_example, prepare, read_table
from edrcore.present.export.sheet import label_sheet
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.results import for_test_file
from edrcore.tables.labels import holds_labels, read_sheet, read_typed

IDS = ["007", "+460", "=b1", "12345678901234567890", "12345678901234567891", "7", "Zoë", "0042"]
NUMBERS = np.linspace(1.5, 9.5, 12)


def problem_with(y=NUMBERS, ids=IDS, feature="size", target="price"):
    train = pd.DataFrame({feature: np.arange(12.0) % 5, "kind": ["a", "b"] * 6, target: np.resize(y, 12)})
    test = pd.DataFrame({feature: [1, 2, np.nan, 4, 0, 1, 2, 3], "kind": ["a", "b"] * 4})
    if ids is None:
        return prepare(train, test, target)
    return prepare(train, test.assign(id=ids), Roles(target, id_column="id"))


def read(text, problem):
    result = read_sheet(read_table(text.encode()), problem)
    return result.labels.to_dict(), [note.text for note in result.notes]


def test_the_sheet_shows_the_rows_and_the_labels_known():
    sheet = label_sheet(problem_with([0, 1]), [6, 2, 0], pd.Series({0: 1, 5: 0}))
    assert safe_csv(sheet).decode().splitlines() == [
        "row,id,size,kind,price",
        "7,Zoë,2,a,",
        "3,'=b1,,a,",
        "1,007,1,a,1",
    ]


@pytest.fixture
def with_others():
    train = "size;own;price\n" + "".join(f"{n % 5};{n};{n},5\n" for n in range(12))
    test = "id;Name;seen;zip;fee;size;own;row\n"
    test += "".join(f"p{n};=Ann {n};2024-03-0{n + 1};0{n}10;{n},50;{n % 3};{n};x\n" for n in range(6))
    roles = Roles("price", id_column="id", prediction_column="own")
    return prepare(read_table(train.encode()), read_table(test.encode()), roles)


def test_the_sheet_has_the_columns_that_are_no_features_but_no_predictions(with_others):
    header, line = safe_csv(label_sheet(with_others, [4])).decode().splitlines()
    assert (header, line) == ("row,id,Name,seen,zip,fee,size,price", "5,p4,'=Ann 4,2024-03-05,0410,4.5,1,")
    assert read(f"{header}\n{line}1.500\n", with_others) == ({4: 1.5}, [])


def test_a_sheet_from_before_it_had_those_columns_is_still_read_or_replaced(with_others, tmp_path):
    assert read("row,id,size,price\n5,p4,1,7.5\n2,,1,3\n", with_others) == ({4: 7.5, 1: 3}, [])
    for blank in b"row,id,size,price\n5,p4,1,\n", safe_csv(label_sheet(with_others, [4])):
        (tmp_path / "to_label.csv").write_bytes(blank)
        assert not holds_labels(tmp_path / "to_label.csv", with_others)


@pytest.mark.parametrize("ids", [IDS, None, ["p1", "p1", "p2", None] * 2], ids=["ids", "no ids", "repeated ids"])
def test_a_sheet_comes_back_sorted_with_semicolons_and_respelled_ids(ids):
    problem = problem_with(ids=ids)
    header, *rows = csv.reader(io.StringIO(safe_csv(label_sheet(problem, range(8))).decode()))
    respelled = {"007": "7", "+460": "460", "'=b1": "=b1", "0042": "42"} | dict.fromkeys(IDS[3:5], "1,23457E+19")
    filled = [[*(respelled.get(cell, cell) for cell in row[:-1]), f"{row[0]}0,5"] for row in reversed(rows)]
    text = "\r\n".join(map(";".join, [header, *filled]))
    assert read(text, problem) == ({position: 10 * position + 10.5 for position in range(8)}, [])


@pytest.mark.parametrize("y", [NUMBERS, [True, False], [0, 1], ["01", "02"], ["=yes", "'no"]])
@pytest.mark.parametrize(("feature", "target"), [("size", "price"), ("Row", "=y"), ("size", "row")])
def test_labels_come_back_spelled_as_in_training(y, feature, target):
    problem = problem_with(y, feature=feature, target=target)
    known = problem.y.iloc[:2].set_axis([5, 2])
    result = read_sheet(read_table(safe_csv(label_sheet(problem, [5, 0, 2, 1], known))), problem)
    pd.testing.assert_series_equal(result.labels, known)
    assert not result.notes


def test_an_id_and_a_label_are_enough_and_the_id_outranks_the_row_number():
    assert read("ID,Price\n42,1\n460,2\n", problem_with()) == ({7: 1, 1: 2}, [])
    assert read("id,price\n007,1\nZoë,2\n", problem_with()) == ({0: 1, 6: 2}, [])
    assert read("row,id,price\n1,Zoë,3\n2,,4\n", problem_with()) == ({6: 3, 1: 4}, [])


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("3;nobody;4", ['Row 3 (id "nobody")', '"4"', "no test row has this id"]),
        ("9;;4", ["Row 9", '"4"', "from 1 to 8"]),
        (";;4", ["Entry 2", '"4"']),
        (";7;4", ['id "7"', '"1" and "6"']),
        ("3;=b1;about ten", ['Row 3 (id "=b1")', '"about ten"', "number"]),
        ("3;=b1;inf", ["Row 3", "number"]),
        ("3;=b1;4\n3;=b1;5", ["Row 3", '"4" and "5"', "none is used"]),
        ("7;Zoë;2,5", ["Row 7", "counts once"]),
    ],
)
def test_a_faulty_row_is_named_and_costs_only_its_own_label(lines, words):
    labels, (message,) = read(f"row;id;price\n7;Zoë;2,5\n{lines}\n2;+460;\n", problem_with())
    assert labels == {6: 2.5}
    assert all(word in message for word in words), message


def test_a_long_id_that_was_rounded_to_another_rows_id_goes_by_row_number():
    problem = problem_with(ids=range(10**11, 10**11 + 8))
    assert read("row,id,price\n3,1E+11,5\n4,100000000001,6\n", problem) == ({2: 5, 1: 6}, [])


def test_a_known_label_is_shown_as_the_training_file_wrote_it():
    table = read_table(("size,grade\n" + "".join(f"{row % 5},0{row % 2 + 1}\n" for row in range(12))).encode())
    problem = prepare(table, table, "grade")
    text = safe_csv(label_sheet(problem, [1, 0], problem.y[[1]])).decode()
    assert text.split() == ["row,size,grade", "2,1,02", "1,0,"]
    assert read(text, problem) == ({1: 2}, [])


def test_row_numbers_count_the_test_files_empty_rows_as_the_predictions_do():
    train = pd.DataFrame({"size": np.arange(12.0) % 5, "age": np.arange(12.0) % 3, "price": NUMBERS})
    problem = prepare(train, read_table(b"size,age\n1,0\n,\n2,1\n3,2\n,\n,\n4,0\n0,1\n"), "price")
    sheet = label_sheet(problem, range(5))
    assert list(sheet["row"]) == [1, 3, 4, 7, 8]
    predictions = for_test_file(pd.DataFrame({"prediction": problem.X_test["size"]}), problem)
    assert list(predictions["prediction"].iloc[sheet["row"] - 1]) == list(sheet["size"])
    labels, (message,) = read("row,price\n7,1.5\n2,9\n8,2.5\n", problem)
    assert labels == {3: 1.5, 4: 2.5}
    assert all(words in message for words in ("Row 2", "no test row has this number", "from 1 to 8"))


@pytest.mark.parametrize(
    ("classes", "typed"),
    [
        (["NA", "EU", "US"], ["NA", "", "US"]),
        (["NA", "EU"], ["NA", "", "NA"]),
        (["None", "1", "many"], ["None", "", "1"]),
    ],
)
def test_a_class_that_looks_like_a_gap_is_a_label_and_a_blank_is_none(classes, typed):
    text = "row,price\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(typed, 1))
    table = read_table(("size,price\n" + "".join(f"{n % 5},{classes[n % len(classes)]}\n" for n in range(12))).encode())
    problem = prepare(table, table[["size"]], "price")
    assert read(text, problem) == ({0: typed[0], 2: typed[2]}, [])
    assert read_typed(dict(enumerate(typed)), problem) == ({0: typed[0], 2: typed[2]}, {})


def test_na_is_a_blank_where_it_is_no_class():
    assert read("row,price\n1,NA\n2,\n3,low\n", problem_with(["low", "high"])) == ({2: "low"}, [])


def test_typed_text_is_read_cell_by_cell_and_a_doubt_names_its_row():
    labels, warnings = read_typed({0: "2,5", 1: "1,500", 2: "ten", 3: " ", 6: "-1e3"}, problem_with())
    assert labels == {0: 2.5, 1: 1500, 6: -1000}
    assert list(warnings) == [1, 2]
    assert warnings[1].text.startswith('Row 2 (id "+460") has the label "1,500", which is read as 1500.')
    assert warnings[2].text.startswith('Row 3 (id "=b1") has the label "ten", which is not used')


@pytest.mark.parametrize("seed", range(5))
def test_a_sheet_for_other_rows_is_refused_and_a_rounded_one_is_not(seed):
    ours, other = (make_example(1, 60, random_state=each) for each in (seed, seed + 100))
    sheet = label_sheet(ours, range(30), ours.y_test)
    assert len(read_sheet(sheet.round(1), ours).labels) == 30
    with pytest.raises(InputError, match="other test rows"):
        read_sheet(sheet, other)


def test_a_new_class_is_kept_and_a_misspelt_one_is_named_with_the_known_ones():
    labels, (message,) = read("row,price\n1, LOW\n2,hihg\n3,medium\n", problem_with(["low", "high"]))
    assert labels == {0: "low", 2: "medium"}
    assert all(word in message for word in ("Row 2", '"hihg"', '"high" and "low"'))


@pytest.mark.parametrize(("text", "lacking"), [("row,cost\n1,2\n", '"price"'), ("size,price\n1,2\n", '"id" or "row"')])
def test_a_sheet_without_its_columns_is_refused(text, lacking):
    with pytest.raises(InputError, match=lacking):
        read(text, problem_with())


def test_a_blank_sheet_holds_no_labels(tmp_path):
    problem, path = problem_with(target="=y"), tmp_path / "to_label.csv"
    assert not holds_labels(path, problem)
    path.write_bytes(safe_csv(label_sheet(problem, range(8))))
    assert not holds_labels(path, problem)
    assert read_sheet(read_table(path), problem).labels.empty


@pytest.mark.parametrize(
    "content",
    [
        b"row,size,kind,price\n1,1,a,\n2,2,b,0\n",
        b"row,size,kind,price\n1,1,a,?\n",
        b"row,size,kind,price\n1,1,a,,7\n",
        b"row,size,kind,mine,price\n1,1,a,7,\n",
        b"row,size,price,kind\n1,1,7,\n",
        b"row;size;kind;price\n1;1;a;7,\n",
        b'row,size,kind,price\n1,1,"a,\n2,2,b,7\n',
        "row,size,kind,price\n1,1,a,7\n".encode("utf-16"),
    ],
)
def test_anything_but_a_blank_sheet_may_hold_labels(tmp_path, content):
    (tmp_path / "to_label.csv").write_bytes(content)
    assert holds_labels(tmp_path / "to_label.csv", problem_with(ids=None))
