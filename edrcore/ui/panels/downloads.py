"""An answer's files."""

from functools import partial
from typing import Any

import streamlit as st

from edrcore.answer import Answer
from edrcore.present.export.bundle import result_files, results_workbook, zipped
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.export.tables import PREDICTION_FILES, predictions_table
from edrcore.tables.datasets.sources import Source

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

_button = partial(st.download_button, on_click="ignore")


def show_downloads(answer: Answer, source: Source, stale: bool = False) -> None:
    """The predictions that the verdict advises, and a menu of the rest. Each file is made when it is asked for."""
    use = answer.report.use
    _predictions(
        answer,
        use,
        f"Download {'stale' if stale else 'the'} {use} predictions",
        type="primary",
        icon=":material/download:",
    )
    with st.popover("More files"):
        for name in answer.rows:
            if name != use:
                _predictions(answer, name, f"{name.capitalize()} predictions (CSV)", width="stretch")
        _button("Workbook (Excel)", lambda: results_workbook(answer, source), "results.xlsx", XLSX, width="stretch")
        everything = "Everything, with a report (ZIP)"
        _button(
            everything,
            lambda: zipped(result_files(answer, source)),
            "edr-results.zip",
            "application/zip",
            width="stretch",
        )


def _predictions(answer: Answer, name: str, label: str, **options: Any) -> None:
    _button(label, lambda: safe_csv(predictions_table(answer, name)), PREDICTION_FILES[name], "text/csv", **options)
