"""Checking later files against the current analysis."""

from functools import partial

import streamlit as st

from edrcore.analysis import Analysis
from edrcore.errors import InputError
from edrcore.monitoring.batches import PERIODS
from edrcore.monitoring.check import Check
from edrcore.present.export.bundle import zipped
from edrcore.present.export.checks import all_predictions, check_files
from edrcore.present.export.contents import PREDICTIONS
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.figures.history import history_figure
from edrcore.tables.datasets.sources import NamedTable
from edrcore.ui.charts import show_chart
from edrcore.ui.runtime.kept import Kept, uploaded_table
from edrcore.ui.runtime.waiting import background
from edrcore.ui.text import plain, show_error, show_notes

BATCHES: Kept[list[NamedTable]] = Kept("later files", list[NamedTable], list)
LATE_LABELS: Kept[list[NamedTable]] = Kept("late labels", list[NamedTable], list)
CUT: Kept[dict[str, str]] = Kept("choice of batches", dict[str, str], dict)
LOOKS = {"fine": (st.success, "check_circle"), "drifted": (st.warning, "moving"), "broken": (st.error, "error")}


def show_later_files(analysis: Analysis) -> None:
    results, (left, right) = st.container(), st.columns(2, gap="large")
    with left:
        tables = _files(BATCHES, "Later files, in order of time, as raw as the first")
        by, period = _cut(tables)
    with right:
        late = _files(LATE_LABELS, "Labels that came late: the id and the target")
        st.caption(
            "Labels, here or in a file's own target column, measure its error and correct the batches that follow."
        )
    with results:
        if not tables:
            st.markdown(
                "Add next month's file. It gets predictions, the error to expect, and one word: **fine**, **drifted** "
                "if the rows or the error have moved enough to matter, or **broken** if a column is at fault."
            )
            return
        labels = None if analysis.labels is None else tuple(analysis.labels.items())
        key = analysis.settings, analysis.report.metric, labels, tuple(tables), tuple(late), by, period
        work = partial(analysis.history, tables, by=by, period=period, labels=late)
        if (checks := background("Checking the files", key, work, quick=False, private=True).value) is not None:
            _show_checks(checks)


def _show_checks(checks: list[Check]) -> None:
    """It opens on a broken batch, or else on the latest."""
    banner, at = st.container(), next((at for at, each in enumerate(checks) if each.word == "broken"), len(checks) - 1)
    if len(checks) > 1:
        show_chart(history_figure(checks), "history")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(checks) > 1:
            at = st.selectbox(
                "Batch", range(len(checks)), at, lambda at: f"{checks[at].name}: {checks[at].word}", width=260
            )
        button = partial(st.download_button, on_click="ignore", icon=":material/download:")
        button(
            "Download the predictions",
            lambda: safe_csv(all_predictions(checks)),
            PREDICTIONS,
            "text/csv",
            type="primary",
        )
        button("With the history (ZIP)", lambda: zipped(check_files(checks)), "edr-check.zip", "application/zip")
    with banner:
        alert, icon = LOOKS[checks[at].word]
        alert(
            f"**{plain(checks[at].name)}: {checks[at].word}.** {plain(' '.join(checks[at].reasons))}",
            icon=f":material/{icon}:",
        )
    show_notes(note for check in checks for note in check.notes if note.warning)


def _files(kept: Kept[list[NamedTable]], label: str) -> list[NamedTable]:
    """The box is emptied once its files are kept. A file of the same name takes the earlier one's place."""
    key = f"{kept.name} {st.session_state.get(f'{kept.name} edition', 0)}"

    def take() -> None:
        tables, refused = {table.name: table for table in kept.get()}, []
        for file in st.session_state[key]:
            try:
                tables[file.name] = uploaded_table(file.name, file.getvalue(), {})
            except InputError as error:
                refused.append(f"{file.name}: {error}")
        kept.set(list(tables.values()))
        st.session_state[f"{kept.name} refused"] = refused
        st.session_state[f"{kept.name} edition"] = st.session_state.get(f"{kept.name} edition", 0) + 1

    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take)
    for message in st.session_state.get(f"{kept.name} refused", ()):
        show_error(message)
    with st.container(horizontal=True, gap="xsmall"):
        for table in kept.get():
            others = [each for each in kept.get() if each is not table]
            st.button(
                plain(table.name),
                f"remove {kept.name} {table.name}",
                "Remove this file",
                kept.set,
                (others,),
                icon=":material/close:",
            )
    return kept.get()


def _cut(tables: list[NamedTable]) -> tuple[str | None, str]:
    dates, chosen = (
        [column.name for table in tables[:1] for column in table.columns if column.type == "date"],
        CUT.get(),
    )
    if not dates:
        return None, "month"
    with st.container(horizontal=True):
        at = dates.index(chosen["by"]) if chosen.get("by") in dates else None
        by = st.selectbox(
            "Cut into batches by", dates, at, placeholder="Each file is one batch", key="cut by", width=230
        )
        period = st.selectbox(
            "Period",
            PERIODS,
            list(PERIODS).index(chosen.get("period", "month")),
            key="period",
            disabled=by is None,
            width=130,
        )
    CUT.set({"by": by or "", "period": period})
    return by, period
