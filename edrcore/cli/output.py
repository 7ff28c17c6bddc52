"""What the commands share: the check on the output folder, and notes on the terminal."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from edrcore.errors import InputError
from edrcore.tables.names import quote
from edrcore.tables.note import Note
from edrcore.tables.schema.values import label


def check_writable(folder: Path) -> None:
    """Fail now, and not after an hour's work."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"Cannot write in {quote(existing)}: it is no folder, or is read-only. Choose another --out.")


def print_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        remedy = "" if note.gap_code is None else f" The flag for that is --gap-code {label(note.gap_code)}."
        print("Warning: " * note.warning + note.text + remedy, file=sys.stderr)
