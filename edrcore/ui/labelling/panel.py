"""The labelling controls: the inputs, the sheet on its way out and back, and the test table's own labels."""

from collections.abc import Sequence

import streamlit as st

from edrcore.errors import InputError
from edrcore.model.adaptation import MIN_LABELS, N_TO_LABEL
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.results import Fitted
from edrcore.tables.names import counted
from edrcore.tables.note import Note
from edrcore.tables.reading.table import read_table
from edrcore.ui.controls import download
from edrcore.ui.labelling.desk import Desk, sheet_of
from edrcore.ui.labelling.inputs import label_inputs
from edrcore.ui.runtime.keeping import how_long_kept
from edrcore.ui.runtime.state import Data
from edrcore.ui.text import plain, show_error, show_warning
from edrcore.ui.uploads import Upload, file_box

MORE_ROWS = (10, 30, 100, 300)
MAX_WARNINGS, MAX_FOLDED = 3, 50  # in full view, and folded away


def labelling_panel(fitted: Fitted, data: Data) -> None:
    """Nothing above the inputs changes height as labels come in, or they would move under the typist's hands."""
    desk = Desk(fitted, data)
    if not desk.labels.rows:
        desk.suggest(N_TO_LABEL)
    st.subheader("Check and correct with a few labels", anchor="labels")
    st.markdown(
        f"The suggested rows are a random sample. Type or paste the real **{plain(desk.problem.target)}** of each, "
        "or use a sheet, to measure the error and correct the model."
    )
    _own_labels_button(desk)
    label_inputs(desk)
    st.markdown(_count(desk))
    with st.container():
        _show_notes(list(desk.labels.doubts.values()))
    phone_link("Back to the results", "masthead", "arrow_upward")
    _buttons(desk)
    _sheet_upload(desk)
    _earlier_labels(desk)
    st.caption(how_long_kept())


def phone_link(text: str, anchor: str, icon: str) -> None:
    """On a narrow screen the labels and the results are screens apart. On a wide one this link is hidden."""
    st.container(key=f"phone-only-{anchor}").markdown(f"[:material/{icon}: {text}](#{anchor})")


def _own_labels_button(desk: Desk) -> None:
    known, labels = desk.problem.test_labels(), desk.labels
    if known.empty:
        return
    if len(known) < len(desk.problem.X_test):
        text = f"Use the {counted(len(known), 'label')} in the test file"
    else:
        text, known = "Reveal these rows' labels", known.loc[list(labels.rows)]
    new = known[~known.index.isin(labels.series.index)]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        icon = ":material/visibility:"
        st.button(text, key="use own labels", icon=icon, on_click=desk.take, args=(known,), disabled=new.empty)
        st.caption("They are in use." if new.empty else "Until then, they only score.", width="content")


def _count(desk: Desk) -> str:
    labels = desk.labels
    usable = labels.usable(desk.problem).index
    n_listed = int(usable.isin(labels.rows).sum())
    text = f"**{n_listed:,} of these {len(labels.rows):,} rows labelled**"
    if n_others := len(usable) - n_listed:
        text += f", and {counted(n_others, 'other')}"
    return f"{text}. The correction starts at {MIN_LABELS}." if len(usable) < MIN_LABELS else f"{text}."


def _buttons(desk: Desk) -> None:
    labels, problem = desk.labels, desk.problem
    anything = not labels.is_blank
    with st.container(horizontal=True, gap="xsmall"):
        text, file = ("Download your labels", "labels.csv") if anything else ("Download as a sheet", "to_label.csv")
        download(text, lambda: safe_csv(sheet_of(labels, problem, whole=True)), file, key="download sheet")
        st.menu_button(
            "More rows",
            MORE_ROWS,
            format_func="{} more".format,
            key="more rows",
            on_click=lambda: desk.suggest(st.session_state["more rows"]),
            disabled=len({*labels.rows, *labels.values}) == len(problem.X_test),
        )
        st.button("Clear", key="clear labels", on_click=desk.clear, disabled=not anything)
        for verb, steps, act in ("Undo", labels.undoable, desk.undo), ("Redo", labels.redoable, desk.redo):
            if steps:
                text = f"{verb} {steps[-1][0]}"
                st.button(text, key=f"{verb} {labels.edition}", on_click=act, args=(labels.edition,))


def _sheet_upload(desk: Desk) -> None:
    def take(upload: Upload, decimal: str | None = None) -> None:
        sheet, st.session_state["refused sheet"] = None, {}
        try:
            sheet = read_table(upload.content, decimal=decimal)
            desk.take_sheet(upload.name, sheet)
        except InputError as error:
            needs_mark = sheet is None and "decimal option" in str(error)
            st.session_state["refused sheet"] = {desk.labels.edition: (upload, str(error), needs_mark)}

    with st.container():  # above the box, which may be the last thing on the screen
        if refused := st.session_state.get("refused sheet", {}).get(desk.labels.edition):
            upload, message, needs_mark = refused
            show_error(f"{upload.name}: {message}")
            with st.container(horizontal=True):
                for mark in ("point", "comma") if needs_mark else ():
                    st.button(f"Decimal {mark}", on_click=take, args=(upload, mark))
        else:
            _show_notes(desk.labels.receipt)
    file_box("Upload the filled-in sheet (CSV or Excel)", "sheet", take)


def _earlier_labels(desk: Desk) -> None:
    if (earlier := desk.left_behind) is None:
        return
    st.info(
        f"You gave {counted(earlier.n_labels, 'label')} for earlier data, which are not used here. If these are "
        "the same rows, download them and upload that sheet."
    )
    download("Download the earlier labels", lambda: earlier.csv, "labels.csv")


def _show_notes(notes: Sequence[Note]) -> None:
    for note in notes:
        if not note.warning:
            st.markdown(f":material/check: {plain(note.text)}")
    warnings = [note.text for note in notes if note.warning]
    for text in warnings[:MAX_WARNINGS]:
        show_warning(text)
    if others := warnings[MAX_WARNINGS:]:
        with st.expander(counted(len(others), "more warning")):
            st.text("\n\n".join(others[:MAX_FOLDED]))
            if len(others) > MAX_FOLDED:
                st.caption(f"These are the first {MAX_FOLDED}. Correct them and upload it again to see the rest.")
