import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from edrcore.errors import InputError
from edrcore.tables import limits
from edrcore.tables.reading.table import read_table, read_table_with_notes

CLEAN = pd.DataFrame(
    {
        "id": ["007", "008", "010", "011", "012", "013"],
        "age": [31, 45, 28, 60, 52, 39],
        "income": [1234.5, -20.25, np.nan, 58042.34, 0.5, 1_000_000.0],
        "city": ["Zürich", "None", "Oslo, N", "São Paulo", np.nan, 'the "Loop"'],
        "member": [True, False, True, True, False, False],
    }
)
TEXT = CLEAN.to_csv(index=False)
HEADER, *ROWS = TEXT.splitlines()


def read(text, **options):
    return read_table(text.encode() if isinstance(text, str) else text, **options)


def said(text, **options):
    return " ".join(note.text for note in read_table_with_notes(text.encode(), **options)[1])


def with_income(spell, sep=","):
    return CLEAN.assign(income=CLEAN["income"].map(spell, na_action="ignore")).to_csv(index=False, sep=sep)


def workbook(sheets, **options):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False, **options)
    return buffer.getvalue()


def old_workbook(table):
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("data")
    for i, row in enumerate([list(table), *table.astype(object).to_numpy().tolist()]):
        for j, value in enumerate(row):
            sheet.write(i, j, None if pd.isna(value) else value)
    book.save(buffer)
    return buffer.getvalue()


SAVED = {
    "clean": TEXT,
    "semicolons and decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "bars": CLEAN.to_csv(index=False, sep="|"),
    "thousands commas": with_income("{:,}".format),
    "thousands points": with_income(lambda x: f"{x:,}".translate(str.maketrans(",.", ".,")), ";"),
    "thousands spaces": with_income(lambda x: f"{x:,}".replace(",", "\u202f").replace(".", ","), ";"),
    "dollars and brackets": with_income(lambda x: f"${x:,}" if x > 0 else f"(${-x})"),
    "typographic minus": TEXT.replace("-", "−"),
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "Windows-1252": TEXT.encode("cp1252"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "title": f"Members, by city\n\n{TEXT}",
    "padded title": f"Members,,,,\nExported:,2024,,,\n,,,,\n{TEXT}",
    "Excel's hint": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "group names": f",person,,place,\n{TEXT}",
    "units": "\n".join([HEADER, ",years,EUR,,", *ROWS]),
    "units with dashes": "\n".join([HEADER, "-,-,$,,-", *ROWS]),
    "a survey's questions and codes": "\n".join(
        [HEADER, "Who?,How old?,Your pay?,Where?,Joined?", ",".join(['"{""ImportId"":""Q1""}"'] * 5), *ROWS]
    ),
    "full-width digits": TEXT.replace("1234.5", "".join(chr(ord(each) + 0xFEE0) for each in "1234.5")),
    "rupees": with_income("₹{}".format),
    "blank rows": TEXT.replace("\n", "\n\n,,,,\n"),
    "trailing separators": TEXT.replace("\n", ",\n"),
    "trailing separators in the rows": HEADER + "\n" + ",\n".join(ROWS) + ",",
    "footnote": TEXT + "Source: the club\n",
    "totals": TEXT + "Total,255,1059257.09,,\n",
    "repeated header": "\n".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "pandas's index": CLEAN.to_csv(),
    "pandas's index, twice": CLEAN.rename_axis("Unnamed: 0").reset_index().to_csv(),
    "R's write.csv": CLEAN.set_axis(list("abcdef")).to_csv(quoting=csv.QUOTE_NONNUMERIC, na_rep="NA"),
    "R's write.table": CLEAN.to_csv(sep="\t", index_label=False),
    "question marks": CLEAN.to_csv(index=False, na_rep="?"),
    "spaces in names": "\n".join([HEADER.replace(",", " ,  "), *ROWS]),
    "gzip": gzip.compress(TEXT.encode(), mtime=0),
    "Parquet": CLEAN.to_parquet(),
    "xls": old_workbook(CLEAN),
    "xlsx": workbook({"data": CLEAN}),
    "xlsx, offset, after notes": workbook(
        {"notes": pd.DataFrame({"Read me": ["a b"]}), "data": CLEAN}, startrow=2, startcol=1
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_clean_table(form):
    assert_frame_equal(read(SAVED[form]), CLEAN, check_exact=True)


def test_paths_and_buffers(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(TEXT.encode())
    buffer = io.BytesIO(TEXT.encode())
    for source in (path, str(path), buffer, buffer, io.StringIO(TEXT)):
        assert_frame_equal(read_table(source), CLEAN)
    for source in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot open"):
            read_table(source)


def test_a_file_with_no_header_keeps_its_first_row():
    text = "63.0,1,?,M\n67.0,0,2.5,F\n41.0,1,3.5,F\n"
    assert read(text)["column 1"].tolist() == [63, 67, 41]
    assert "header option" in said(text)
    assert list(read(text, header=True)) == ["63.0", "1", "?", "M"]
    assert read("a,b\nc,d\n", header=False).shape == (2, 2)
    assert list(read("a,b\nc,d\n1,2\n", header=2)) == ["c", "d"]


@pytest.mark.parametrize("names", ["0,1,2", "0,1,y", "x,2019,2020", "1990,2000,2021", "# a,b,c"])
def test_names_may_be_numbers(names):
    assert list(read(f"{names}\n1.5,7,3\n2.5,4,9\n")) == names.removeprefix("# ").split(",")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a;b\n1.234;1\n2.500;2\n", {"decimal": "comma"}, [1234, 2500]),
        ("a;b\n1.234;1\n2.500;2\n", {"decimal": "."}, [1.234, 2.5]),
        ("a;b\n1.234;1,5\n2.500;2\n", {}, [1234, 2500]),
        ("a;b\n1,234;1,5\n2,500;2\n", {}, [1.234, 2.5]),
        ('a,b\n"1,234",1\n500,2\n', {}, [1234, 500]),
        ("a;b\n1.5;1\n2,5;2\n", {}, [1.5, 2.5]),
        ("a\n1,5\n2,25\n", {}, [1.5, 2.25]),
        ("a,b\n12.3%,1\n7%,2\n", {}, [0.123, 0.07]),
        ("a,b\n01,1\n01,2\n12,3\n", {}, [1, 1, 12]),
        ("a,b\n12345678901234567890,1\n12345678901234567891,2\n", {}, ["12345678901234567890", "12345678901234567891"]),
        ("a  b\n1   2\n3 4\n", {"separator": "space"}, [1, 3]),
        ("a,b\nTotal,1\nPart,2\nTotal,3\n", {}, ["Total", "Part", "Total"]),
    ],
)
def test_values(text, options, expected):
    assert read(text, **options)["a"].tolist() == expected


def test_a_workbook_s_numbers_are_never_ambiguous():
    table = pd.DataFrame({"a": [1.234, 2.345], "b": ["1,5", "2,5"], "day": pd.to_datetime(["2024-01-31"] * 2)})
    assert read(workbook({"one": table})).iloc[0].tolist() == [1.234, 1.5, "2024-01-31"]


def test_choosing_a_sheet():
    raw = workbook({"first": CLEAN, "Second": CLEAN[["age"]]})
    assert "sheet option" in read_table_with_notes(raw)[1][0].text
    assert list(read(raw, sheet="second")) == list(read(raw, sheet=2)) == ["age"]
    with pytest.raises(InputError, match='"first" and "Second"'):
        read(raw, sheet="third")


def test_doubts_are_noted():
    assert "decimal option" in said('a,b\n"1,234",1\n500,2\n')
    assert 'called "a (2)"' in said("a,a\n1,2\n3,4\n")
    assert said("a,b\n1,2\n3,4\n") == ""


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells"),
        ("a,b,c\n1,2,3,4\n4,5,6\n6,7,8\n", "Line 2 has 4 cells"),
        ("a,b,c\nx,2,3\ny,5\nz,7,8\n", "Line 3 has 2 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7", "Line 4 has 1 cell"),
        ("a,b\n" + "1,2\n" * 300 + "1,2,3\n", "Line 302"),
        ('a,b\n1,"x\n2,y\n3,z\n', "Line 2 has a quotation mark"),
        ("a;b\n1.234;1\n2.500;2\n", "decimal option"),
        ("a;b\n1.5;1\n2,5;2\n1.234;3\n", 'both "1.5" and "2,5"'),
        ("1,x,7\n4,5,6\n6,7,9\n", "header option"),
        ('{"a": [1, 2],\n"b": [3, 4]}', "not a table"),
        ("<!DOCTYPE html>\n<p>a,b</p>\n", "not a table"),
        ("Dear all\nthis is a letter\nand no table\n", "lines of text"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00", "not a table"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-20], "damaged"),
        (SAVED["xlsx"][:500], "damaged workbook"),
    ],
    ids=lambda value: repr(value[:16]) if isinstance(value, str) else "bytes",
)
def test_errors_name_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_FILE_MB", 0), ("MAX_ROWS", 5), ("MAX_COLUMNS", 4), ("MAX_CELLS", 29)]
)
@pytest.mark.parametrize("form", ["clean", "xlsx"])
def test_limits(monkeypatch, limit, value, form):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="limit"):
        read(SAVED[form])


@given(
    st.lists(
        st.tuples(
            st.floats(allow_nan=False, allow_infinity=False),
            st.integers(-(10**14), 10**14),
            st.text("abé€ü,;|\t\"' \n", max_size=8).map("x{}y".format),
        ),
        min_size=1,
        max_size=20,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_any_table_comes_back_exactly(rows, separator, decimal, encoding, line_end, index):
    table = pd.DataFrame([(0.5, 1, "word"), *rows], columns=["real", "whole", "text"])
    text = table.to_csv(sep=separator, decimal=decimal, lineterminator=line_end, index=index)
    assert_frame_equal(read(text.encode(encoding)), table, check_exact=True)


@given(st.binary(max_size=60) | st.text('a1,.;"\n\t -%e', max_size=40).map(str.encode))
def test_any_bytes_give_a_table_or_one_clear_line(raw):
    try:
        outcome = read_table(raw)
    except InputError as error:
        outcome = str(error)
    assert "\n" not in outcome if isinstance(outcome, str) else not outcome.empty and outcome.columns.is_unique


def test_an_unnamed_first_column_that_holds_data_is_kept():
    assert read(",b\n1.5,2\n2.5,3\n0.5,4\n")["column 1"].tolist() == [1.5, 2.5, 0.5]


def test_a_table_of_one_column_keeps_its_missing_values():
    table = pd.DataFrame({"x": [np.nan, 1.5, *[np.nan, 2.5] * 150, np.nan]})
    assert_frame_equal(read(table.to_csv(index=False)), table)
    assert "Skipped 1 blank line" in said("x\n1\n\n2\n3\n\n")
    assert read('x,y\n1,2\n""\n3,4\n').shape == (2, 2)


def test_a_decimal_option_that_the_file_contradicts_is_refused():
    with pytest.raises(InputError, match=r"such as .1\.5."):
        read("x,y\n1.5,2\n2.25,3\n", decimal="comma")


@pytest.mark.parametrize(
    ("encoding", "word"), [("windows-1250", "Gdańsk"), ("cp1251", "Омск"), ("Shift-JIS", "福岡"), ("gbk", "南京")]
)
def test_another_encoding_is_never_assumed_silently(encoding, word):
    text = f"n,city\n1,{word}\n2,Rome\n"
    table, (note,) = read_table_with_notes(text.encode(encoding))
    assert note.warning
    assert all(part in note.text for part in ["Windows-1252", f'"{table["city"][0]}"', "encoding option"])
    assert read(text.encode(encoding), encoding=encoding)["city"][0] == word


def test_a_stated_encoding_is_obeyed_and_draws_no_note():
    table, notes = read_table_with_notes("n,sign\n1,Ã©\n2,x\n".encode("latin1"), encoding="latin1")  # also valid UTF-8
    assert (table["sign"][0], notes) == ("Ã©", ())


@pytest.mark.parametrize(
    ("options", "raw"), [({}, "東京".encode("cp932") + b"\x81@"), ({"encoding": "utf-8"}, b"\xe9")]
)
def test_text_that_does_not_decode_asks_for_the_encoding(options, raw):
    with pytest.raises(InputError, match="encoding option"):
        read(b"a,b\n1," + raw, **options)
    with pytest.raises(InputError, match="no encoding"):
        read(TEXT, encoding="klingon")


@given(st.text(st.characters(categories=["L", "S"]), min_size=1, max_size=12), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_is_read_as_unicode_whatever_it_looks_like(word, encoding):
    table, notes = read_table_with_notes(f"{word}x,b\n1,2\n3,4\n".replace("|", "").encode(encoding))
    assert (table.columns[0], notes) == (f"{word}x".replace("|", ""), ())


@pytest.mark.parametrize(
    "cells", [['"Big" one', "b", 'a "c"'], ['"open', "b", "c"], ['"open', "b", 'pipe 12"'], ['"a" and "b"', '"', "c"]]
)
def test_a_tab_separated_file_may_quote_nothing(cells):
    table = read("n\tname\tm\n" + "".join(f"{i}\t{cell}\t7\n" for i, cell in enumerate(cells)))
    assert table["name"].tolist() == cells


def test_a_quoted_cell_may_still_hold_a_line_break():
    assert read('n\tname\tm\n1\t"a\nb"\t7\n2\tc\t8\n3\td\t9\n')["name"].tolist() == ["a\nb", "c", "d"]


@pytest.mark.parametrize(
    ("extra", "n_skipped"),
    [
        ("Which one?,And then?,Why?,Your age", 1),
        (",,,years", 1),
        ("Which one?,And then?,Why?,Your age\n-,-,-,years", 2),
        ("Yes,No,Never,unknown", 0),
        ("Maybe,,,<18", 0),
        ("Maybe,,,", 0),
    ],
)
def test_lines_under_the_names_are_skipped_only_if_unlike_the_answers(extra, n_skipped):
    rows = "".join(f"{['Yes', 'No'][i % 2]},No,Never,{20 + i}\n" for i in range(30))
    assert len(read(f"a,b,c,age\n{extra}\n{rows}")) == 31 + extra.count("\n") - n_skipped


def test_a_file_just_past_the_limit_is_refused_before_it_is_split(monkeypatch):
    rows = "A title\n\na,b\n" + "1,2\n" * 999
    monkeypatch.setattr(limits, "MAX_CELLS", 2_000)
    assert len(read(rows + "1,2\n\n\n")) == 1_000
    with pytest.raises(InputError, match="limit"):
        read(rows + "1,2\n1,2,3\n")  # splitting would stop at the ragged row
