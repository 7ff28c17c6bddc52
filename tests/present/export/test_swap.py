import errno
import os
from pathlib import Path

import pytest

from edrcore import InputError
from edrcore.present.export.swap import swap_files

FILES = dict.fromkeys(["first.csv", "added.csv", "locked.csv", "last.csv"], b"new")


def lock(monkeypatch, error, name="locked.csv"):
    """As on Windows, where a file that a spreadsheet has open can be read, but neither moved nor replaced."""
    replace = os.replace

    def unless_locked(source, destination):
        if Path(destination).name.removesuffix(".earlier") == name:
            raise error
        replace(source, destination)

    monkeypatch.setattr(os, "replace", unless_locked)


def write_files(folder, files, remove=()):
    swap_files(folder, files, [name for name in (*remove, *files) if (folder / name).exists()], {})


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("error", "raised", "message"),
    [
        (PermissionError(errno.EACCES, "Denied"), InputError, "locked.csv.*Close"),
        (KeyboardInterrupt, KeyboardInterrupt, None),
    ],
)
def test_a_failure_halfway_leaves_the_folder_as_it_was(tmp_path, monkeypatch, error, raised, message):
    for name in ("first.csv", "locked.csv", "last.csv", "mine.txt"):
        (tmp_path / name).write_text(f"earlier {name}")
    before = contents(tmp_path)
    lock(monkeypatch, error)
    with pytest.raises(raised, match=message):
        write_files(tmp_path, FILES)
    assert contents(tmp_path) == before


def test_a_file_that_cannot_be_removed_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    for name in ("first.csv", "stale.csv", "open.csv"):
        (tmp_path / name).write_text(f"earlier {name}")
    before = contents(tmp_path)
    lock(monkeypatch, PermissionError(errno.EACCES, "Denied"), "open.csv")
    with pytest.raises(InputError, match=r"open\.csv.*Close"):
        write_files(tmp_path, FILES, remove=["stale.csv", "open.csv"])
    assert contents(tmp_path) == before


def test_a_failure_leaves_no_new_folder(tmp_path, monkeypatch):
    lock(monkeypatch, OSError(errno.ENOSPC, "No space left"))
    with pytest.raises(InputError, match="No space left"):
        write_files(tmp_path / "a/b", FILES)
    assert not list(tmp_path.iterdir())
