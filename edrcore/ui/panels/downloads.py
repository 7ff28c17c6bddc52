"""An analysis's files. Each is made when it is asked for."""

from functools import partial

import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.wording import predictions_of
from edrcore.present.export.bundle import result_files, results_workbook, zipped
from edrcore.present.export.contents import PREDICTIONS, file_of
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.ui.controls import download

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ZIP = "application/zip"


def show_downloads(analysis: Analysis, stale: bool) -> None:
    """The advised predictions, a menu of the rest, and the analysis itself."""

    def predictions(name: str) -> bytes:
        return safe_csv(analysis.predictions_of(name))

    advised, item = analysis.report.advised, partial(download, width="stretch", icon=None)
    label = f"Download stale {advised} predictions" if stale else f"Download {predictions_of(advised)}"
    download(label, partial(predictions, advised), PREDICTIONS, type="primary")
    with st.popover("More stale files" if stale else "More files"):
        for name in analysis.models:
            if name != advised:
                item(f"{name.capitalize()} predictions (CSV)", partial(predictions, name), file_of(name))
        item("Workbook (Excel)", lambda: results_workbook(analysis), "results.xlsx", XLSX)
        item("Everything, with a report (ZIP)", lambda: zipped(result_files(analysis)), "edr-results.zip", ZIP)
    save_button(analysis, stale)


def save_button(analysis: Analysis, stale: bool = False) -> None:
    text = "One .edr file with the model, your labels and your data. Open it on the Data page, or give it to edr check."
    label = "Save it, stale" if stale else "Save the analysis"
    download(label, analysis.to_bytes, "analysis.edr", ZIP, icon=":material/save:", help=text)
