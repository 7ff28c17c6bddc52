"""What a browser finds when it comes back to a server that has restarted."""

import numpy as np
import pandas as pd
import pytest
import streamlit as st

from edrcore.tables.datasets.sources import ByColumn, ForSubgroup, Induced, OneTable, TwoTables, bundled_table
from edrcore.tables.schema.roles import Roles
from edrcore.ui.data_page.choices import Choices
from edrcore.ui.data_page.draft import CHOICES, UPLOADS
from edrcore.ui.labelling.desk import Desk
from edrcore.ui.labelling.store import LABELS, Labels, rows_key
from edrcore.ui.runtime import kept
from edrcore.ui.runtime.kept import Browser, hours_kept, uploaded_table
from edrcore.ui.runtime.state import OWN, Data, Own
from edrcore.ui.uploads import Upload
from tests.pages.conftest import upload

SECRET = "a" * 64
TABLE = pd.DataFrame(np.random.default_rng(0).normal(0, 1, (120, 3)).round(2), columns=["a", "b", "y"])
FILE = TABLE.assign(site=["north", "south"] * 60).to_csv(index=False).encode()
SPLITS = ByColumn("site", ("south",)), ForSubgroup("a", between=(0.0, 9.0)), ForSubgroup("site", ("north",)), Induced()


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Every visit is by one browser, and finds nothing in the server's memory."""
    monkeypatch.setenv("EDR_STORE", str(tmp_path / "store"))
    monkeypatch.setattr(kept, "browser_of", lambda cookie: Browser(SECRET))
    return tmp_path / "store"


def table(content=FILE, name="table.csv"):
    return uploaded_table(name, content, {})


def save(values):
    browser = Browser(SECRET)
    browser.values = values
    assert browser.save()


def warnings(app):
    return " ".join(each.value for each in app.warning)


@pytest.mark.parametrize(("split", "prediction_class"), list(zip(SPLITS, [None, True, 1, "01"], strict=True)))
def test_every_choice_comes_back_as_it_was(split, prediction_class):
    roles = Roles("y", "regression", ("a",), "b", {"a": "category"}, False, "own", (-999,), prediction_class)
    values = {
        UPLOADS: {"table": Upload("table.csv", FILE, {"header": 1, "decimal": "point"})},
        CHOICES: {"one file": Choices(roles, {"a": True}, "way", {"way": split}, frozenset("b"), "b")},
        OWN: Own(OneTable(table() if prediction_class else bundled_table("wine"), roles, split), {"k": "2"}),
    }
    save(values)
    later = Browser(SECRET)
    for each, value in values.items():
        assert repr(later.get(each)) == repr(value)
    assert later.get(UPLOADS)["table"].content == FILE
    assert later.get(OWN).source.table.rows.equals(values[OWN].source.table.rows)


@pytest.mark.parametrize("classes", [[0, 1], [True, False], ["01", "02"], [0.5, 1.5]])
def test_labels_come_back_as_the_same_classes(classes):
    train = TABLE.assign(y=pd.Series(classes).repeat(60).array).to_parquet()
    problem = TwoTables(table(train), table(), Roles("y", "classification")).draw(0)
    first, second = problem.y.iloc[[0, -1]]
    labels = Labels().with_given(pd.Series({3: first})).with_typed({5: str(second), 6: "?!"}, problem)
    save({LABELS: {"rows": Labels().after("Clear", labels)}})
    back = Browser(SECRET).get(LABELS)["rows"].undone()
    assert back.usable(problem).to_dict() == {3: first, 5: second}
    assert (back.typed, back.doubts) == (labels.typed, labels.doubts)


def test_labels_follow_the_rows_and_not_the_upload_or_the_features():
    def key(source, seed=0):
        return rows_key(source.draw(seed), Data(source, seed if source.random else None))

    every, fewer, other = Roles("y"), Roles("y", features=("b",)), table(FILE.replace(b"0.13", b"0.14"))
    assert key(TwoTables(table(), table(), every)) == key(TwoTables(other, table(name="again.csv"), fewer))
    assert key(TwoTables(table(), table(), every)) != key(TwoTables(table(), other, every))
    for split in SPLITS[:3]:
        assert key(OneTable(table(), every, split)) == key(OneTable(table(), fewer, split))
    assert key(OneTable(table(), every, SPLITS[0])) != key(OneTable(table(), every, ByColumn("site", ("north",))))
    assert key(OneTable(table(), every, SPLITS[1])) != key(OneTable(table(), every, SPLITS[1]), seed=1)
    assert key(OneTable(table(), every, Induced())) != key(OneTable(table(), fewer, Induced()))


def test_undo_brings_back_what_was_cleared_and_keeps_what_was_typed_since(monkeypatch):
    browser, source = Browser(SECRET), TwoTables(table(), table(), Roles("y"))
    monkeypatch.setattr(kept, "browser", lambda: browser)
    monkeypatch.setattr(Desk, "problem", source.draw(0))
    desk = Desk(None, Data(source, None))
    desk.type_in({0: "1", 1: "2", 2: "3"})
    for _ in range(9):
        desk.clear()
    desk.type_in({1: "20", 2: "30", 3: "40"})
    desk.type_in({2: ""})
    desk.undo(desk.labels.edition)
    assert {row: desk.labels.values[row] for row in (0, 1, 3)} == {0: 1, 1: 20, 3: 40}


@pytest.mark.parametrize("damage", [b"", b"\xff{", b'{"source": {"table": 3}}', None])
def test_a_part_that_cannot_be_read_is_discarded_with_a_notice_and_the_others_open(open_page, store, damage):
    save({OWN: Own(OneTable(table(), Roles("y"), Induced()), {"example": "own"}), LABELS: {"rows": Labels({0: 1.5})}})
    (path,) = store.glob("*/" + ("?" * 64 if damage is None else "data*.json"))
    path.write_bytes(FILE[:-9] if damage is None else damage)
    assert "data and settings kept from your last visit could not be read" in warnings(open_page("data"))
    assert not open_page("data").warning
    assert Browser(SECRET).get(LABELS)["rows"].values == {0: 1.5}


def test_a_disk_that_fails_costs_a_warning_and_not_the_visit(open_page, store):
    store.write_text("not a folder")
    app = open_page("data", upload="two")
    for slot in "train", "test":
        upload(app, slot, FILE)
    assert "could not save your work" in warnings(app)
    assert app.session_state["visit"].source.private


def test_two_servers_on_one_store_lose_none_of_each_others_labels():
    first, second = Browser(SECRET), Browser(SECRET)
    for server, rows in (first, "a"), (second, "b"), (first, "c"), (second, "d"):
        server.values[LABELS] = server.get(LABELS) | {rows: Labels({0: 1.5})}
        assert first.save()
        assert second.save()
    assert list(Browser(SECRET).get(LABELS)) == ["a", "b", "c", "d"]


def test_with_no_hours_nothing_is_written(store, monkeypatch):
    monkeypatch.setenv("EDR_KEEP_HOURS", "0")
    save({LABELS: {"rows": Labels({0: 1.5})}})
    assert not store.exists()


@pytest.mark.parametrize(
    ("address", "hosts", "hours"),
    [("127.0.0.1", ["localhost"], 720), ("0.0.0.0", ["*"], 2), ("127.0.0.1", ["class.example.org"], 2), (None, [], 2)],
)
def test_a_class_is_kept_only_briefly(monkeypatch, address, hosts, hours):
    monkeypatch.setattr(st, "get_option", {"server.address": address, "server.allowedHosts": hosts}.get)
    assert hours_kept() == hours
