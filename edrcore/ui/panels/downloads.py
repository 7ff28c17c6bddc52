"""An analysis's files."""

from functools import partial
from typing import Any

import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.wording import predictions_of
from edrcore.present.export.bundle import result_files, results_workbook, zipped
from edrcore.present.export.contents import PREDICTIONS, file_of
from edrcore.present.export.spreadsheet import safe_csv

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

_button = partial(st.download_button, on_click="ignore", width="stretch")


def show_downloads(analysis: Analysis, stale: bool = False) -> None:
    """The advised predictions, and a menu of the rest. Each file is made when it is asked for."""
    advised = analysis.report.advised
    label = f"Download stale {advised} predictions" if stale else f"Download {predictions_of(advised)}"
    _predictions(analysis, advised, label, PREDICTIONS, type="primary", icon=":material/download:", width="content")
    with st.popover("More stale files" if stale else "More files"):
        for name in analysis.models:
            if name != advised:
                _predictions(analysis, name, f"{name.capitalize()} predictions (CSV)", file_of(name))
        _button("Workbook (Excel)", lambda: results_workbook(analysis), "results.xlsx", XLSX)
        _button(
            "Everything, with a report (ZIP)",
            lambda: zipped(result_files(analysis)),
            "edr-results.zip",
            "application/zip",
        )
        _button("Save the analysis (.edr)", analysis.to_bytes, "analysis.edr", "application/zip")
        st.caption("A saved analysis holds your data. Open it on the Data page, or give it to edr check.")


def _predictions(analysis: Analysis, name: str, label: str, file: str, **options: Any) -> None:
    _button(label, lambda: safe_csv(analysis.predictions_of(name)), file, "text/csv", **options)
