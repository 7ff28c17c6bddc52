"""What the summary, the workbook and the report are made from, and the files that differ between runs."""

from dataclasses import dataclass

from edrcore.answer import Answer
from edrcore.tables.problem import Note

COEFFICIENTS, IMPORTANCES = "coefficients.csv", "importances.csv"
TO_LABEL, LABELS = "to_label.csv", "labels.csv"


@dataclass(frozen=True, eq=False)
class Contents:
    answer: Answer
    title: str  # of the data
    notes: tuple[Note, ...]
    to_label: str = TO_LABEL  # the file with the rows to label next
    labels: str | None = None  # the file with the labels that were used
