import os
import stat
import time

import pytest

from edrcore.ui.runtime import disk
from edrcore.ui.runtime.disk import Folder, sweep

HOUR = 3600


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("EDR_STORE", str(tmp_path / "store"))
    return tmp_path / "store"


def stored(secret, content=b"rows", seconds=HOUR):
    folder = Folder(secret)
    folder.write({"uploads": {"file": content}}, seconds)
    return folder


def everything(store):
    return b"".join(bytes(path) + (path.read_bytes() if path.is_file() else b"") for path in store.rglob("*"))


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_only_the_account_can_read_the_store_and_it_does_not_hold_the_secret(store):
    umask = os.umask(0)
    try:
        stored("open sesame")
    finally:
        os.umask(umask)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (store, *store.rglob("*"))} == {0o700, 0o600}
    assert b"sesame" not in everything(store)
    assert Folder("open sesame").read("uploads") == {"file": b"rows"}
    assert Folder("open barley").read("uploads") is None


def test_a_file_goes_when_no_document_refers_to_it(store):
    Folder("a").write({"uploads": [b"first file", b"second file"], "data": b"first file"}, HOUR)
    later = Folder("a")
    later.read("uploads")
    later.write({"uploads": None}, HOUR)
    assert b"second file" not in everything(store)
    assert later.read("data") == b"first file"


def test_a_visitor_with_nothing_to_keep_leaves_nothing(store):
    Folder("a").write({"uploads": None}, HOUR)
    assert not store.exists()


def test_a_folder_expires_after_its_last_use_and_nothing_else_is_swept(store, monkeypatch):
    idle, used, own = stored("idle"), stored("used"), stored("own", seconds=720 * HOUR)
    (store / "notes").mkdir()
    (store / "notes" / "expiry").touch()
    later = time.time() + 0.9 * HOUR
    monkeypatch.setattr(disk.time, "time", lambda: later)
    used.write({}, HOUR)
    later += 0.2 * HOUR
    sweep()
    assert {path for path in store.iterdir() if path.is_dir()} == {used.path, own.path, store / "notes"}
    idle.write({"uploads": {"file": b"rows"}}, HOUR)  # its tab was open all along
    assert Folder("idle").read("uploads") == {"file": b"rows"}


def test_a_full_store_drops_what_would_expire_first_and_refuses_what_could_never_fit(monkeypatch):
    monkeypatch.setattr(disk, "MAX_BYTES", 3500)
    folders = [stored(str(hours), bytes(1000), hours * HOUR) for hours in (720, 2, 3, 1)]
    assert [folder.path.exists() for folder in folders] == [True, False, True, True]
    with pytest.raises(OSError, match="3,500 bytes"):
        stored("huge", bytes(4000))
    assert [folder.path.exists() for folder in folders] == [True, False, True, True]


def test_a_write_that_fails_leaves_what_was_there(monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    folder = stored("a")
    before = set(folder.path.iterdir())
    monkeypatch.setattr(disk.os, "replace", full)
    with pytest.raises(OSError, match="No space"):
        folder.write({"uploads": {"file": b"other rows"}}, HOUR)
    assert set(folder.path.iterdir()) == before
    assert Folder("a").read("uploads") == {"file": b"rows"}
