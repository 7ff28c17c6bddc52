"""The result files' names, and what the summary, the workbook and the report are made from."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from edrcore.present.export.tables import coefficients_table, importances_table, is_linear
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

    @cached_property
    def columns(self) -> pd.DataFrame:
        """What each model makes of each column. Importances take many predictions, so they are worked out once."""
        return (coefficients_table if is_linear(self.results) else importances_table)(self.results)
