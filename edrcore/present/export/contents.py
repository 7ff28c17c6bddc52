"""The result files' names, and what the summary, the workbook and the report are made from."""

from dataclasses import dataclass

from edrcore.results import Results
from edrcore.tables.note import Note

PREDICTIONS, SUMMARY = "predictions.csv", "summary.json"
COEFFICIENTS, IMPORTANCES = "coefficients.csv", "importances.csv"
TO_LABEL, LABELS = "to_label.csv", "labels.csv"


def file_of(model: str) -> str:
    return f"{model}_{PREDICTIONS}"


@dataclass(frozen=True, eq=False)
class Contents:
    results: Results
    other_notes: tuple[Note, ...] = ()
    to_label: str = TO_LABEL  # the file with the rows to label next
    labels: str | None = None  # the file with the labels that were used

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys((*self.results.notes, *self.other_notes)))
