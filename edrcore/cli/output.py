"""What the commands share: notes on the terminal, and an output folder that a failure leaves as it was."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from edrcore.data.names import quote
from edrcore.data.problem import Note
from edrcore.errors import InputError


def check_writable(folder: Path) -> None:
    """Fail now, and not after an hour's work."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"Cannot write in {quote(existing)}: it is no folder, or is read-only. Choose another --out.")


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Earlier files are replaced only once all the new ones are complete."""
    if blocked := [name for name in files if (folder / name).is_dir()]:
        raise InputError(f"{quote(folder / blocked[0])} is a folder. Move it, or choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as staging:
        for name, content in files.items():
            Path(staging, name).write_bytes(content)
        for name in files:
            Path(staging, name).replace(folder / name)


def print_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        print("Warning: " * note.warning + note.text, file=sys.stderr)
