"""Checking later files against the current analysis."""

from collections import Counter
from functools import partial

import streamlit as st

from edrcore.analysis import Analysis
from edrcore.monitoring.batches import PERIODS
from edrcore.monitoring.check import Check
from edrcore.present.export.bundle import zipped
from edrcore.present.export.checks import all_predictions, check_files
from edrcore.present.export.contents import PREDICTIONS
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.figures.history import history_figure
from edrcore.tables.datasets.sources import NamedTable
from edrcore.ui.charts import show_chart
from edrcore.ui.controls import bound, download, optional_select
from edrcore.ui.panels.analysis import labels_key
from edrcore.ui.panels.downloads import ZIP, save_button
from edrcore.ui.runtime.kept import Kept
from edrcore.ui.runtime.waiting import background
from edrcore.ui.text import plain, show_notes
from edrcore.ui.uploads import Upload, file_box, show_upload

BATCHES: Kept[dict[str, Upload]] = Kept("later files", dict[str, Upload], dict)
LATE_LABELS: Kept[dict[str, Upload]] = Kept("late labels", dict[str, Upload], dict)
CUT: Kept[dict[str, str | None]] = Kept("choice of batches", dict[str, str | None], dict)
LOOKS = {"fine": (st.success, "check_circle"), "drifted": (st.warning, "moving"), "broken": (st.error, "error")}


def show_later_files(analysis: Analysis) -> None:
    results, (left, right) = st.container(), st.columns(2, gap="large")
    with left:
        tables = _files(BATCHES, "Later files, in order of time, with the test file's columns")
        by, period = _cut(tables)
    with right:
        late = _files(LATE_LABELS, "Labels that came late, if any: the id and the target")
        st.caption("Labels, here or in a file's target column, measure its error and correct the batches that follow.")
    with results:
        if not tables:
            st.markdown(
                "Add next month's file. It gets predictions, the error to expect, and one word: **fine**, **drifted** "
                "if the rows or the error have moved enough to matter, or **broken** if a column is at fault. If it "
                "has yet to come, save this analysis and open it then on the Data page."
            )
            save_button(analysis)
            return
        key = analysis.settings, analysis.report.metric, labels_key(analysis.labels), tables, late, by, period
        work = partial(analysis.history, tables, by=by, period=period, labels=late)
        if (checks := background("Checking the files", key, work, pace="slow", private=True).value) is not None:
            _show_checks(checks)


@st.fragment
def _show_checks(checks: list[Check]) -> None:
    """It opens on a broken batch, or else on the latest."""
    banner, at = st.container(), next((at for at, each in enumerate(checks) if each.word == "broken"), len(checks) - 1)
    if several := len(checks) > 1:
        show_chart(history_figure(checks), "history")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if several:
            words = ", ".join(f"{n} {word}" for word, n in Counter(each.word for each in checks).items())
            titles = [f"{each.name}: {each.word}" for each in checks]
            at = st.selectbox(f"Batch to read about ({words})", range(len(checks)), at, titles.__getitem__)
        label = f"Download {'all ' * several}the predictions"
        download(label, lambda: safe_csv(all_predictions(checks)), PREDICTIONS, type="primary")
        download("With the history (ZIP)", lambda: zipped(check_files(checks)), "edr-check.zip", ZIP)
    with banner:
        check, (alert, icon) = checks[at], LOOKS[checks[at].word]
        alert(f"**{plain(check.name)}: {check.word}.** {plain(' '.join(check.reasons))}", icon=f":material/{icon}:")
    show_notes(dict.fromkeys(note for check in checks for note in check.notes if note.warning))


def _files(kept: Kept[dict[str, Upload]], label: str) -> tuple[NamedTable, ...]:
    """A file of the same name takes the earlier one's place."""

    def remove(name: str) -> None:
        kept.get().pop(name, None)

    file_box(label, kept.name, lambda upload: kept.get().update({upload.name: upload}), several=True)
    with st.container(gap="xxsmall"):
        uploads = kept.get().copy().items()
        tables = [show_upload(upload, f"{kept.name} {name}", partial(remove, name)) for name, upload in uploads]
    return tuple(filter(None, tables))


def _cut(tables: tuple[NamedTable, ...]) -> tuple[str | None, str]:
    def store(name: str, value: str | None) -> None:
        CUT.get()[name] = value

    dates = {column.name: column.name for table in tables[:1] for column in table.columns if column.type == "date"}
    by, period = dates.get(CUT.get().get("by") or ""), CUT.get().get("period") or "month"
    if dates:
        with st.container(horizontal=True):
            optional_select("Cut into batches by", "cut by", by, partial(store, "by"), dates, "File")
            bound(st.selectbox, "Period", "period", period, partial(store, "period"), options=PERIODS, disabled=not by)
    return by, period
