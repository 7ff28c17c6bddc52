"""The folder that `edr fit` writes in, and what happens to the files that are already there."""

import os
from dataclasses import dataclass, field
from io import BytesIO
from itertools import count
from pathlib import Path

import pandas as pd

from edrcore.cli.output import as_argument, write_files
from edrcore.errors import InputError
from edrcore.labels.findings import ADAPTED
from edrcore.present.export.contents import COEFFICIENTS, IMPORTANCES, LABELS, TO_LABEL
from edrcore.present.export.summary import foreign_files
from edrcore.present.export.tables import PREDICTION_FILES
from edrcore.tables.labels import holds_labels
from edrcore.tables.names import listing, quote
from edrcore.tables.problem import Note, Problem

NOT_OF_EVERY_RUN = (COEFFICIENTS, IMPORTANCES, PREDICTION_FILES[ADAPTED])


@dataclass(frozen=True, eq=False)
class ResultsFolder:
    path: Path
    problem: Problem
    inputs: tuple[Path, ...]  # the tables, and the sheet of labels if there is one
    names: dict[str, str] = field(default_factory=dict)  # that `free_name` has given, by the usual name

    def free_name(self, usual: str, content: bytes) -> str:
        """The usual name of a file of labels, or a numbered one if replacing that file could lose someone's work."""
        numbered = (usual if n == 1 else usual.replace(".csv", f"_{n}.csv") for n in count(1))
        self.names[usual] = next(name for name in numbered if self._is_free(name, usual, content))
        return self.names[usual]

    def write(self, files: dict[str, bytes]) -> list[Note]:
        """Writes the files, and removes an earlier run's that would mislead. The notes say what became of others."""
        changing = [name for name, content in files.items() if not self._holds(name, content)]
        if clashes := [name for name in changing if self._is_input(name)]:
            raise InputError(f"The output would overwrite your input {quote(clashes[0])}. Choose another --out.")
        replaced = foreign_files(self.path, [name for name in changing if name not in self.names.values()])
        others = [name for name in NOT_OF_EVERY_RUN if name not in files and (self.path / name).is_file()]
        others = [name for name in others if not self._is_input(name)]
        left = foreign_files(self.path, others)
        stale = [name for name in others if name not in left]
        # A sheet that stays the same is not touched, as its labeller may have it open.
        untouched = set(self.names.values()) - set(changing)
        write_files(self.path, {name: content for name, content in files.items() if name not in untouched}, stale)

        notes = self._label_notes()
        not_ours = "which edr fit did not write, or someone changed since."
        if replaced:
            notes.append(Note(f"Replaced {listing(replaced, len(replaced))}, {not_ours}", warning=True))
        if left:
            notes.append(Note(f"This run's results do not include {listing(left)}, {not_ours}", warning=True))
        if stale:
            notes.append(Note(f"Removed {listing(stale)}, which an earlier run wrote for another model."))
        return notes

    def _label_notes(self) -> list[Note]:
        notes, sheet, used = [], self.names[TO_LABEL], self.names.get(LABELS)
        if sheet != TO_LABEL:
            kept = f"{TO_LABEL} may hold your labels, so it was left as it is. The rows to label are in {sheet}."
            unused = f" This run used no labels. To use them, add --labels {as_argument(self.path / TO_LABEL)}"
            notes.append(Note(kept + unused * (used is None), warning=used is None))
        if used not in (None, LABELS):
            notes.append(Note(f"{LABELS} was left as it is. The labels that this run used are in {used}."))
        if used is None and (self.path / LABELS).is_file() and not foreign_files(self.path, [LABELS]):
            notes.append(Note(f"{LABELS} holds an earlier run's labels. It was left as it is, and was not used."))
        return notes

    def _is_free(self, name: str, usual: str, content: bytes) -> bool:
        path = self.path / name
        if not os.path.lexists(path) or self._holds(name, content):
            return True
        if not path.is_file() or self._is_input(name):
            return False
        if foreign_files(self.path, [name]):
            return usual == TO_LABEL and not holds_labels(path, self.problem)
        # Nobody has typed in it, but it may hold the only copy of some labels.
        return _labelled_rows(path.read_bytes()) <= _labelled_rows(content)

    def _holds(self, name: str, content: bytes) -> bool:
        path = self.path / name
        return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content

    def _is_input(self, name: str) -> bool:
        path = self.path / name
        return path.exists() and any(each.exists() and path.samefile(each) for each in self.inputs)


def _labelled_rows(sheet: bytes) -> set[str]:
    """The row numbers that have a label, in a file of our own writing."""
    cells = pd.read_csv(BytesIO(sheet), dtype=str, keep_default_na=False)
    return set(cells.iloc[:, 0][cells.iloc[:, -1] != ""])
