"""Tables are made as numbers, written as people write them, and must come back as those numbers."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from edrcore import Roles, prepare
from edrcore.tables.reading.table import read_table_with_notes
from edrcore.tables.schema.schema import Schema

N_TRAIN, N_ROWS = 120, 200

DRAWS = {
    "count": lambda rng: rng.integers(1, 90, N_ROWS),
    "real": lambda rng: rng.normal(50, 12, N_ROWS).round(1),
    "signed": lambda rng: rng.normal(0, 900, N_ROWS).round(2),
    "large": lambda rng: 100 * rng.integers(10, 9_000, N_ROWS),
    "seconds": lambda rng: rng.integers(2_000, 5_500, N_ROWS),
    "cut off": lambda rng: rng.normal(28, 11, N_ROWS).round(1).clip(15, 45),
}
# What is drawn, how it is written, and what to multiply it by to get the unit that is read.
FORMS = {
    "plain": ("signed", str, 1),
    "thousands": ("signed", "{:,.2f}".format, 1),
    "exponent": ("large", "{:.4E}".format, 1),
    "brackets": ("signed", lambda x: f"${x:,.2f}" if x >= 0 else f"(${-x:,.2f})", 1),
    "minus last": ("signed", lambda x: f"{abs(x)}{'-' * (x < 0)}", 1),
    "per cent": ("real", "{}%".format, 0.01),
    "rupees": ("large", "Rs. {}/-".format, 1),
    "currency code": ("large", "USD {}".format, 1),
    "thousands as K": ("large", lambda x: f"{x / 1000:.1f}K", 1),
    "long unit": ("count", "{} years in the job".format, 1),
    "word in front": ("real", "BMI {}".format, 1),
    "other script": ("count", "{}歳".format, 1),
    "out of": ("count", "{}/100".format, 1),
    "halves": ("count", lambda x: f"{x // 2}{' 1/2' * (x % 2)}", 0.5),
    "half sign": ("count", lambda x: f"{x // 2}{'½' * (x % 2)}", 0.5),
    "footnote letters": ("real", lambda x: f"{x}{['', '', '', ' p', ' e'][int(x * 10) % 5]}", 1),
    "stars": ("real", lambda x: f"{x}{'*' * (int(x) % 3)}", 1),
    "margin of error": ("real", "{} ± 2.5".format, 1),
    "floor and ceiling": ("cut off", lambda x: {15: "15.0-", 45: "45.0+"}.get(x, str(x)), 1),
    "feet and inches": ("count", lambda x: f"{x // 12}'{x % 12}\"", 1 / 12),
    "years and months": ("count", lambda x: f"{x // 12} years {x % 12} months", 1 / 12),
    "race time": ("seconds", lambda x: f"{x // 3600}:{x // 60 % 60:02}:{x % 60:02}".removeprefix("0:"), None),
    "primes": ("seconds", lambda x: f"{x // 60}'{x % 60:02}\"", 1 / 60),
    "duration in words": ("count", lambda x: f"{1 + x // 6}h {x % 6}0m".removesuffix(" 00m"), None),
    "ISO duration": ("count", lambda x: f"PT{1 + x // 6}H{x % 6}0M", None),
    "minutes, bare or not": ("count", lambda x: f"{x // 60}h {x % 60}m" if x >= 60 else str(x), 1),
    "per cent, bare or not": ("real", lambda x: f"{x}{'%' * (int(x) % 2)}", 1),
    "millions and billions": ("large", lambda x: f"${x / 1e5}b" if x >= 1e5 else f"${x // 100}m", 1e4),
    "days and a clock": ("seconds", lambda x: f"{x // 1440}-{x // 60 % 24:02}:{x % 60:02}:00", 1 / 60),
}
SUMMARIES = {"Total": "sum", "Average": "mean", "Count": "count", "Ortalama": "mean", "Max": "max", "SD": "std"}


def assert_same_numbers(read, drawn, scale):
    """With no scale given, any unit will do."""
    assert_allclose(read, scale * drawn if scale else np.polyval(np.polyfit(drawn, read, 1), drawn), rtol=1e-9)
    assert np.corrcoef(read, drawn)[0, 1] > 0


def saved(table, numbers, rng):
    """The table as a file with a random layout, and rows at its ends that are no data."""
    rows = table.astype(object).to_numpy().tolist()
    if rng.random() < 0.3:
        rows.insert(0, ["-" * max(len(name), 3) for name in table])
    for name in rng.permutation(list(SUMMARIES))[: rng.integers(3)]:
        rows.append(
            [name, *(round(numbers[c].agg(SUMMARIES[name]), 3) if c in numbers else "" for c in table.columns[1:])]
        )
    if rng.random() < 0.3:
        rows += [[""] * table.shape[1], ["Source: the annual survey", *[""] * (table.shape[1] - 1)]]
    table, kind = pd.DataFrame(rows, columns=table.columns), rng.choice(["csv", "csv", "gzip", "xlsx"])
    if kind == "xlsx":
        table.to_excel(buffer := io.BytesIO(), index=False, startrow=int(rng.integers(3)), engine="openpyxl")
        return buffer.getvalue()
    text = table.to_csv(index=False, sep=str(rng.choice(list(",;\t|"))), lineterminator=str(rng.choice(["\n", "\r\n"])))
    raw = (rng.choice(["", "Export of 2024\n\n"]) + text).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return gzip.compress(raw) if kind == "gzip" else raw


@pytest.mark.parametrize("seed", [*range(12), *(pytest.param(n, marks=pytest.mark.thorough) for n in range(12, 40))])
def test_random_tables_in_random_forms_come_back(seed):
    rng = np.random.default_rng(seed)
    forms = {str(name): FORMS[name] for name in rng.choice(list(FORMS), 4, replace=False)}
    drawn = {name: DRAWS[draw](rng) for name, (draw, _, _) in forms.items()}
    numbers = pd.DataFrame({name: rng.normal(size=N_ROWS).round(4) for name in ("a", "b", "y")})
    table = pd.DataFrame({"ticket": [f"T{number}" for number in rng.permutation(N_ROWS)]})
    table = table.assign(**{name: list(map(forms[name][1], drawn[name].tolist())) for name in forms}, **numbers)
    files = (saved(table[rows], numbers[rows], rng) for rows in np.s_[:N_TRAIN, N_TRAIN:])
    problem = prepare(*(read_table_with_notes(raw)[0] for raw in files), "y")
    assert [*problem.train_ids, *problem.test_ids] == table["ticket"].tolist()
    assert_allclose(problem.y, numbers["y"][:N_TRAIN])
    for name, (_, _, scale) in forms.items():
        assert_same_numbers(pd.concat([problem.X[name], problem.X_test[name]]), drawn[name], scale)


@pytest.mark.parametrize("form", FORMS)
def test_the_library_reads_a_column_as_a_file_is_read(form):
    draw, write, scale = FORMS[form]
    drawn = DRAWS[draw](np.random.default_rng(0))
    raw = pd.DataFrame({"c": list(map(write, drawn.tolist())), "y": np.arange(N_ROWS) % 7}).to_csv(index=False).encode()
    by_pandas, by_us = pd.read_csv(io.BytesIO(raw))[["c"]], read_table_with_notes(raw)[0]
    read = Schema.fit(by_pandas).apply(by_pandas)["c"]
    assert_same_numbers(read, drawn, scale)
    assert_allclose(prepare(by_us, by_us, "y").X["c"], read)


def problem_with(cells, name="c", **roles):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"x": rng.normal(size=N_ROWS), "y": rng.normal(size=N_ROWS)}).assign(**{name: list(cells)})
    files = (table[rows].to_csv(index=False).encode() for rows in np.s_[:N_TRAIN, N_TRAIN:])
    return prepare(*(read_table_with_notes(raw)[0] for raw in files), Roles("y", **roles))


def warned(notes):
    return " ".join(note.text for note in notes if note.warning)


@pytest.mark.parametrize("form", ["{0}/{1}", "{0}-{1} people", "{0}°{1}'N", "{0}+{1}", "▼{0}.5 ▲{1}"])
def test_quantities_that_cannot_be_read_are_quoted_and_label_no_rows(form):
    cells = [form.format(*pair) for pair in np.random.default_rng(0).integers(10, 60, (N_ROWS, 2))]
    problem = problem_with(cells)
    assert "looks like numbers" in warned(problem.notes)
    assert any(cell in warned(problem.notes) for cell in cells)
    assert problem.test_ids is None


@pytest.mark.parametrize("form", ["S{}", "C{}", "Store {}", "{:05}"])
def test_codes_are_no_quantities(form):
    problem = problem_with(form.format(101 + i % 12) for i in range(N_ROWS))
    assert (problem.X["c"].dtype, warned(problem.notes)) == ("category", "")


def test_numbers_that_are_mostly_one_word_stay_numbers():
    numbers = np.where(np.arange(N_ROWS) % 5 < 3, np.nan, np.linspace(20, 40, N_ROWS).round(2))
    problem = problem_with("Not detected" if np.isnan(number) else number for number in numbers)
    assert_allclose(problem.X_test["c"], numbers[N_TRAIN:])
    assert '"Not detected"' in warned(problem.notes)


@pytest.mark.parametrize("mark", ["#NULL!", "#N/A", "#VALUE!", "Err:502", "."])
def test_an_error_mark_is_no_class(mark):
    problem = problem_with([mark, "Yes", "No", "No"] * (N_ROWS // 4), "y")
    assert (set(problem.y), len(problem.y)) == ({"Yes", "No"}, 0.75 * N_TRAIN)


def test_a_name_that_is_often_empty_labels_no_rows():
    assert problem_with(f"Block{i // 2 * 3}" if i % 5 > 1 else "" for i in range(N_ROWS)).test_ids is None


@pytest.mark.parametrize(
    "form",
    ["%d%b%Y:%H:%M:%S", "%Y%m%dT%H%M%SZ", "%d/%b/%Y:%H:%M:%S +0000", "%B %d, %Y at %I:%M %p", "%Y_%m_%d", "%G-W%V"],
)
def test_dates(form):
    mondays = pd.date_range("2021-01-04", periods=N_ROWS, freq="7D")
    assert problem_with(mondays.strftime(form), features=("x", "c")).X["c"].tolist() == mondays[:N_TRAIN].tolist()
