import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from edrcore import prepare
from edrcore.tables.reading.table import read_table_with_notes

N = 90
RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(
    {"age": RNG.integers(20, 80, N), "mass": RNG.normal(70, 9, N).round(1), "y": RNG.normal(size=N).round(3)}
)
LABELS = {
    "ids": [f"S{i}" for i in range(N)],
    "numbers": range(1, N + 1),
    "categories": RNG.choice(["north", "south"], N),
}


def summary(label, statistic):
    return ",".join([label, *(f"{value:.2f}" for value in NUMBERS.agg(statistic))])


def with_lines(table, lines, at_top=False):
    names, *rows = table.to_csv(index=False).splitlines()
    return "\n".join([names, *lines, *rows] if at_top else [names, *rows, *lines]).encode()


NO_DATA = {
    "a total with no label": [summary("", "sum")],
    "a total under any name": [summary("All regions", "sum")],
    "a mean in Turkish": [summary("Ortalama", "mean")],
    "several statistics": [summary(name.title(), name) for name in ("count", "mean", "std", "min", "max")],
    "a count of rows": [f"({N} rows affected)"],
    "types": ["string,int,float,float"],
    "units": [",[yr],[kg],[m/s2]"],
    "the columns' numbers": ["(1),(2),(3),(4)"],
    "stars": ["***,***,***,***"],
}


@pytest.mark.parametrize("at_top", [False, True])
@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("lines", NO_DATA)
def test_rows_that_are_no_data_are_skipped_with_a_warning(lines, labels, at_top):
    table = pd.DataFrame({"label": LABELS[labels]}).join(NUMBERS)
    read, notes = read_table_with_notes(with_lines(table, NO_DATA[lines], at_top))
    assert_frame_equal(read, table)
    assert any(note.warning and "Skipped line" in note.text for note in notes)


@pytest.mark.parametrize("line", ["Weighted average,51.2,70.9,0.2", f"TRAILER,{N},,"])
def test_a_row_that_may_be_data_is_kept_and_named(line):
    read, notes = read_table_with_notes(with_lines(pd.DataFrame({"label": LABELS["ids"]}).join(NUMBERS), [line]))
    assert len(read) == N + 1
    assert any(note.warning and line.split(",")[0] in note.text for note in notes)


CLEAN = {
    "an extreme row": pd.concat([NUMBERS, 1000 * NUMBERS[:1]]),
    "every column rises": NUMBERS.abs().cumsum().round(3),
    "a person called Max": NUMBERS.assign(name=[*np.resize(["Ann", "Bo", "Cy"], N - 1), "Max"]),
    "the firm Total": NUMBERS.assign(firm=[*(f"F{i}" for i in range(N - 1)), "Total"], seat="Paris"),
    "a rating of Average": NUMBERS.assign(rating=np.resize(["Poor", "Good", "Average"], N)),
    "a last row that is nearly empty": pd.concat([NUMBERS, NUMBERS[:1][["age"]]]),
    "correlations": pd.DataFrame(np.eye(12) * 0.9 + 0.1).add_prefix("v"),
}


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_file_draws_no_warning_and_loses_no_row(name):
    read, notes = read_table_with_notes(with_lines(CLEAN[name], []))
    assert (len(read), notes) == (len(CLEAN[name]), ())


@pytest.mark.parametrize(("line", "at_top"), [(summary("Average", "mean"), False), ("-----,---,----,-", True)])
def test_such_rows_are_named_in_a_table_that_pandas_read(line, at_top):
    table = pd.DataFrame({"label": LABELS["ids"]}).join(NUMBERS)
    problem = prepare(table, pd.read_csv(io.BytesIO(with_lines(table, [line], at_top))), "y")
    (note,) = (note for note in problem.notes if "no data" in note.text)
    assert note.warning
    assert f'test table {"starts" if at_top else "ends"} with "{line.split(",")[0]}' in note.text
