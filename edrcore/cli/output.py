"""What the commands share: notes on the terminal, and an output folder that a failure leaves as it was."""

import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from edrcore.errors import InputError
from edrcore.tables.names import quote
from edrcore.tables.problem import Note
from edrcore.tables.schema.values import label


def check_writable(folder: Path) -> None:
    """Fail now, and not after an hour's work."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"Cannot write in {quote(existing)}: it is no folder, or is read-only. Choose another --out.")


def write_files(folder: Path, files: dict[str, bytes], remove: Iterable[str] = ()) -> None:
    """Writes and removes every file or none: if one fails, or Ctrl-C comes, the earlier files are put back."""
    if blocked := [name for name in files if (folder / name).is_dir()]:
        raise InputError(f"{quote(folder / blocked[0], 200)} is a folder. Move it, or choose another --out.")
    with ExitStack() as undo:
        for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
            missing.mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, missing)
        with TemporaryDirectory(dir=folder, prefix=".edr-", ignore_cleanup_errors=True) as staging:
            _replace_all(folder, files, remove, Path(staging))
        undo.pop_all()


def _replace_all(folder: Path, files: dict[str, bytes], remove: Iterable[str], staging: Path) -> None:
    with ExitStack() as undo:
        try:
            for name, content in files.items():
                (staging / name).write_bytes(content)
                if os.path.lexists(folder / name):
                    shutil.copy2(folder / name, staging / f"{name}.earlier", follow_symlinks=False)
            for name in files:
                undo.callback(_put_back, name, folder, staging)
                (staging / name).replace(folder / name)
            for name in remove:
                undo.callback(_bring_back, staging / f"{name}.earlier", folder / name)
                (folder / name).replace(staging / f"{name}.earlier")
        except OSError as error:
            raise InputError(
                f"Cannot write {quote(folder / name, 200)}: {error.strerror or error}. "
                "Close it if another program has it open, or choose another --out. Nothing was changed."
            ) from None
        undo.pop_all()


def _put_back(name: str, folder: Path, staging: Path) -> None:
    if (staging / name).exists():  # it never left the staging folder
        return
    if os.path.lexists(earlier := staging / f"{name}.earlier"):
        earlier.replace(folder / name)
    else:
        (folder / name).unlink()


def _bring_back(earlier: Path, path: Path) -> None:
    if os.path.lexists(earlier):
        earlier.replace(path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def file_name(path: Path) -> str:
    """For a message or a result file. A file's name need not be valid Unicode."""
    return os.fsencode(path.name).decode(errors="replace")


def as_argument(path: Path) -> str:
    """A path to paste into a command. Every common shell takes double quotes."""
    return f'"{path}"' if " " in str(path) else str(path)


def print_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        remedy = "" if note.gap_code is None else f" The flag for that is --gap-code {label(note.gap_code)}."
        print("Warning: " * note.warning + note.text + remedy, file=sys.stderr)
