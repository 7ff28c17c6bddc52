import json

import numpy as np
import pandas as pd
import pytest

from edrcore import InputError, analyse
from edrcore.cli import main


def month(number, n_rows=200, load=(2, 6), rise=1.0):
    """The noise grows with the load."""
    rng = np.random.default_rng(number)
    days = pd.Timestamp(2024, 1, 1) + pd.DateOffset(months=number) + pd.to_timedelta(rng.integers(0, 28, n_rows), "D")
    table = pd.DataFrame(
        {
            "id": [f"m{number}-{at}" for at in range(n_rows)],
            "day": days.astype(str),
            "month": days.month,
            "load": rng.uniform(*load, n_rows).round(2),
        }
    )
    table = table.assign(
        km=rng.lognormal(3, 0.5, n_rows).round(1),
        van=rng.choice(["Small", "Large"], n_rows),
        urgent=(rng.random(n_rows) < 0.005) * 1,
    )
    cost = (
        20
        + 5 * table["load"]
        + table["km"]
        + 9 * (table["van"] == "Large")
        + rng.normal(size=n_rows) * table["load"] ** 2 / 6
    )
    return table.assign(cost=(rise * cost).round(2))


@pytest.fixture(scope="module")
def analysis():
    return analyse(
        pd.concat([month(each, 60, (1, 10)) for each in range(12)]),
        month(12).drop(columns="cost"),
        "cost",
        learner="linear",
        restarts=1,
    )


def test_a_batch_like_the_first_is_fine_and_its_error_is_as_expected(analysis):
    table = month(13).assign(urgent=0)
    check = analysis.check(table.drop(columns="cost").iloc[:, ::-1].assign(van=table["van"].str.upper()))
    assert (check.word, check.real_loss) == ("fine", None)
    assert list(check.predictions["id"]) == list(table["id"])
    assert (check.predictions["prediction"] - table["cost"]).abs().mean() in check.expected_loss
    assert analysis.check(table).word == "fine"


def test_harder_rows_or_a_risen_error_have_drifted_but_easier_rows_are_fine(analysis):
    tables = (
        month(13, load=(6, 10)).drop(columns="cost"),
        month(13, rise=1.3),
        month(13, load=(1, 3)).drop(columns="cost"),
    )
    harder, risen, easier = map(analysis.check, tables)
    assert (harder.word, risen.word, easier.word) == ("drifted", "drifted", "fine")
    assert '"load"' in str(harder)
    assert harder.expected_loss.estimate > 2 * analysis.report.expected_loss.estimate


@pytest.mark.parametrize(
    ("column", "spoil"),
    [
        ("km", lambda cells: 0),
        ("km", lambda cells: np.nan),
        ("km", None),
        ("km", lambda cells: cells * 1000),
        ("km", lambda cells: cells / 1.609),
        ("load", lambda cells: cells + 273),
        ("van", lambda cells: cells.str[0]),
        ("van", lambda cells: cells.replace("Large", "Big")),
        ("load", lambda cells: "see note " + cells.astype(str).str[::-1] + " a"),
    ],
)
def test_a_broken_column_is_named(analysis, column, spoil):
    table = month(13).drop(columns="cost")
    check = analysis.check(
        table.drop(columns=column) if spoil is None else table.assign(**{column: spoil(table[column])})
    )
    assert (check.word, check.broken) == ("broken", (column,))
    assert f'"{column}"' in check.reasons[0]
    assert check.expected_loss is None
    assert "expect" not in str(check)


def test_weeks_have_short_names_that_tell_them_apart(analysis):
    table = month(13, 40).drop(columns="cost")
    first, second = table.assign(day="2025-02-28"), table.assign(day=["2025-03-01", "2025-03-04"] * 20)
    names = [check.name for check in analysis.history([first, second], by="day", period="week")]
    assert [name[:21] for name in names] == ["Week of 2025-02-24 in"] * 2 + ["Week of 2025-03-03"]
    assert len(set(names)) == 3


def test_late_labels_correct_the_batches_that_follow_and_never_their_own(analysis):
    table = pd.concat([month(each, rise=1.3) for each in (14, 13, 15)], ignore_index=True)
    unlabelled, late = table.drop(columns="cost"), table.loc[200:239, ["id", "cost"]]
    before, after = (analysis.history(unlabelled, by="day", labels=labels) for labels in ([], [late]))
    assert [each.name for each in after] == ["2025-02", "2025-03", "2025-04"]
    assert [each.n_labels for each in after] == [40, 0, 0]
    assert after[0].predictions.equals(before[0].predictions)
    assert after[0].expected_loss == before[0].expected_loss
    errors = [
        np.abs(each[2].predictions["prediction"] - table["cost"][400:].to_numpy()).mean() for each in (before, after)
    ]
    assert errors[1] < errors[0] / 3
    assert errors[1] in after[2].expected_loss


def test_late_labels_find_their_rows_in_several_files_by_id(analysis):
    tables = [month(each, 40) for each in (13, 14)]
    unlabelled, late = [table.drop(columns="cost") for table in tables], tables[1].loc[:9, ["id", "cost"]]
    assert [check.n_labels for check in analysis.history(unlabelled, labels=[late])] == [0, 10]
    with pytest.raises(InputError, match="need an id"):
        analysis.history([table.drop(columns="id") for table in unlabelled], labels=[late])


def test_the_command_writes_every_row_and_exits_by_the_worst_word(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tables = {
        "train": month(0, 300),
        "test": month(12),
        "good": pd.concat([month(14), month(13)]),
        "bad": month(15).assign(km=0),
        "other": pd.DataFrame({"a": range(9)}),
    }
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)
    flags = "--target cost --refit all --restarts 1 --out fit --save work.edr"
    assert main(["fit", "train.csv", "test.csv", *flags.split()]) == 0
    assert main(["check", "work.edr", "good.csv", "--by", "day", "--out", "out"]) == 0
    assert list(pd.read_csv("out/predictions.csv")["id"]) == list(tables["good"]["id"])
    capsys.readouterr()
    assert main(["check", "work.edr", "good.csv", "bad.csv", "--out", "out"]) == 1
    assert 'bad.csv: broken\n- "km"' in capsys.readouterr().out
    assert json.loads((tmp_path / "out/summary.json").read_text())["word"] == "broken"
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "history.csv",
        "history.html",
        "predictions.csv",
        "summary.json",
    ]
    for refused in "work.edr other.csv --out out", "train.csv good.csv --out out", "work.edr good.csv --out fit":
        assert main(["check", *refused.split()]) == 2
