"""The folder of results, and what becomes of the files that are already there. Nobody's work is ever lost."""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import count
from pathlib import Path

import pandas as pd

from edrcore.errors import InputError
from edrcore.methods.variants import ADAPTED
from edrcore.present.export.bundle import label_files, result_files
from edrcore.present.export.contents import COEFFICIENTS, IMPORTANCES, LABELS, SUMMARY, TO_LABEL, file_of
from edrcore.present.export.summary import checksum
from edrcore.present.export.swap import FolderChanged, sole_writer, swap_files
from edrcore.results import Results, Written
from edrcore.tables.datasets.sources import TwoTables
from edrcore.tables.labels import holds_labels
from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem

NOT_OF_EVERY_RUN = (COEFFICIENTS, IMPORTANCES, file_of(ADAPTED), "history.csv", "history.html")
REPLACED = "replaced"  # the folder that takes a user's file whose name a result needs


def write_results(
    results: Results, folder: Path, full_workbook: bool, notes: tuple[Note, ...], inputs: tuple[Path, ...]
) -> Written:
    if isinstance(source := results.source, TwoTables):
        inputs += tuple(Path(table.path) for table in (source.train, source.test) if table.path)
    with sole_writer(folder):
        while True:
            with suppress(FolderChanged):
                return _Folder(folder, inputs, {}).write_results(results, full_workbook, notes)


def write_checks(files: Mapping[str, bytes], folder: Path, inputs: tuple[Path, ...]) -> list[Note]:
    with sole_writer(folder):
        while True:
            if (there := _Folder(folder, inputs, {})).holds_a_fit:
                raise InputError(
                    f"{quote(folder, 200)} holds the results of a fit. Choose another --out for the check."
                )
            with suppress(FolderChanged):
                return there.write(files)


@dataclass(frozen=True, eq=False)
class _Folder:
    path: Path
    inputs: tuple[Path, ...]
    seen: dict[str, bytes | None]  # each file as it was when first read

    def write_results(self, results: Results, full_workbook: bool, notes: tuple[Note, ...]) -> Written:
        names = {
            usual: next(name for name in _numbered(usual) if self._is_free(name, usual, content, results.problem))
            for usual, content in label_files(results).items()
        }
        files = result_files(results, full_workbook=full_workbook, notes=notes, renamed=names, folder=self.path)
        replaced = self.write(files, names.values())
        return Written(tuple(files), self.path / names[TO_LABEL], (*self._label_notes(names), *replaced))

    def write(self, files: Mapping[str, bytes], free_sheets: Collection[str] = ()) -> list[Note]:
        # A file that stays the same is not touched, as someone may have it open.
        changing = [name for name in files if self._read(name) != files[name]]
        if clashes := [name for name in changing if self._is_input(name)]:
            raise InputError(f"The output would overwrite your input {quote(clashes[0])}. Choose another --out.")
        others = [name for name in self._earlier if name not in files and self._is_stale(name)]
        changed = [name for name in others if self._earlier[name] and not self._is_ours(name)]
        stale = [name for name in others if name not in changed]
        leaving = [name for name in (*stale, *changing) if os.path.lexists(self.path / name)]
        aside = next(name for name in _numbered(REPLACED) if not os.path.lexists(self.path / name))
        kept = [name for name in leaving if not self._is_safe_to_delete(name, name in free_sheets)]
        # The summary leaves last and comes first, so that it always vouches for every result beside it.
        swap_files(
            self.path,
            {name: files[name] for name in sorted(changing, key=SUMMARY.__ne__)},
            sorted(leaving, key=SUMMARY.__eq__),
            {name: self.path / aside / name for name in kept},
            lambda name, moved: name in kept or _content(moved) == self._read(name),
        )

        found, not_ours = [], "which edr did not write, or someone changed since."
        if kept:
            found.append(Note(f"The folder {quote(aside)} now holds {listing(kept, len(kept))}, {not_ours}", True))
        if changed:
            found.append(Note(f"This run's results do not include {listing(changed)}, {not_ours}", warning=True))
        if removed := [name for name in stale if name not in kept]:
            found.append(Note(f"Removed {listing(removed)}, which an earlier run wrote."))
        return found

    def _label_notes(self, names: Mapping[str, str]) -> list[Note]:
        notes, sheet, used = [], names[TO_LABEL], names.get(LABELS)
        if sheet != TO_LABEL:
            kept = f"{TO_LABEL} may hold your labels, so it was left as it is. The rows to label are in {sheet}."
            unused = f" This run used no labels. To use them, add --labels {as_argument(self.path / TO_LABEL)}"
            notes.append(Note(kept + unused * (used is None), warning=used is None))
        if used not in (None, LABELS):
            notes.append(Note(f"{LABELS} was left as it is. The labels that this run used are in {used}."))
        if used is None and self._is_ours(LABELS):
            notes.append(Note(f"{LABELS} holds an earlier run's labels. It was left as it is, and was not used."))
        return notes

    @cached_property
    def _earlier(self) -> dict[str, str | None]:
        """The checksum of each file that the last run wrote, or None where its summary gives none."""
        try:
            summary = json.loads(content := self._read(SUMMARY) or b"")
            if "edrcore" in summary["versions"]:
                listed = summary.get("sha256") or dict.fromkeys([COEFFICIENTS])
                return {name: listed[name] for name in listed if Path(name).name == name} | {SUMMARY: checksum(content)}
        except (ValueError, LookupError, TypeError):  # no summary, or some other program's
            pass
        return {}

    @property
    def holds_a_fit(self) -> bool:
        return bool(self._earlier) and "history.csv" not in self._earlier

    def _is_ours(self, name: str) -> bool:
        return (content := self._read(name)) is not None and self._earlier.get(name) == checksum(content)

    def _is_safe_to_delete(self, name: str, is_free_sheet: bool) -> bool:
        return not (self.path / name).is_symlink() and (is_free_sheet or self._is_ours(name))

    def _is_stale(self, name: str) -> bool:
        """Whether an earlier run's file would mislead beside this run's. A sheet with labels never leaves."""
        if (content := self._read(name)) is None or self._is_input(name):
            return False
        is_sheet = name.startswith(Path(TO_LABEL).stem)
        return name in NOT_OF_EVERY_RUN or (is_sheet and self._is_ours(name) and not _labelled_rows(content))

    def _is_free(self, name: str, usual: str, content: bytes, problem: Problem) -> bool:
        """Whether a file of labels can take this name without the loss of someone's work."""
        there = self._read(name)
        if not os.path.lexists(self.path / name) or there == content:
            return True
        if there is None or self._is_input(name):
            return False
        if not self._is_ours(name):
            return usual == TO_LABEL and not holds_labels(self.path / name, problem)
        # Nobody has typed in it, but it may hold the only copy of some labels.
        return _labelled_rows(there) <= _labelled_rows(content)

    def _is_input(self, name: str) -> bool:
        path = self.path / name
        return path.exists() and any(each.exists() and path.samefile(each) for each in self.inputs)

    def _read(self, name: str) -> bytes | None:
        if name not in self.seen:
            self.seen[name] = _content(self.path / name)
        return self.seen[name]


def as_argument(path: Path) -> str:
    """A path to paste into a command. Every common shell takes double quotes."""
    return f'"{path}"' if " " in str(path) else str(path)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _numbered(name: str) -> Iterator[str]:
    return (name if n == 1 else f"{Path(name).stem}_{n}{Path(name).suffix}" for n in count(1))


def _labelled_rows(sheet: bytes) -> set[str]:
    """The row numbers that have a label, in a file of our own writing."""
    cells = pd.read_csv(BytesIO(sheet), dtype=str, keep_default_na=False)
    return set(cells.iloc[:, 0][cells.iloc[:, -1] != ""])
