"""The labelling controls: the inputs, the sheet on its way out and back, and the test table's own labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from edrcore.errors import InputError
from edrcore.model.adaptation import MIN_LABELS, N_TO_LABEL
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.results import Fitted
from edrcore.tables.names import counted
from edrcore.tables.note import Note
from edrcore.tables.reading.table import read_table
from edrcore.ui.labelling.desk import Desk, sheet_of
from edrcore.ui.labelling.inputs import label_inputs
from edrcore.ui.runtime.keeping import how_long_kept
from edrcore.ui.runtime.state import Data
from edrcore.ui.text import plain, show_error, show_warning

MORE_ROWS = (10, 30, 100, 300)
MAX_WARNINGS, MAX_FOLDED = 3, 50  # in full view, and folded away


@dataclass(frozen=True)
class _Refused:
    """A file that gave no sheet."""

    edition: str
    message: str
    unread: tuple[str, bytes] | None  # its name and content, if another decimal mark might read it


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
        _show_warnings(list(desk.labels.doubts.values()))
    phone_link("Back to the results", "masthead", "arrow_upward")
    _buttons(desk)
    _sheet_upload(desk)
    _earlier_labels(desk)
    st.caption(how_long_kept())


def phone_link(text: str, anchor: str, icon: str) -> None:
    """On a narrow screen the labels and the results are screens apart. On a wide one this link is hidden."""
    st.container(key=f"phone-only-{anchor}").markdown(f"[:material/{icon}: {text}](#{anchor})")


def _own_labels_button(desk: Desk) -> None:
    known, labels = desk.in_test_table, desk.labels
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
        st.download_button(
            "Download your labels" if anything else "Download as a sheet",
            lambda: safe_csv(sheet_of(labels, problem, whole=True)),
            "labels.csv" if anything else "to_label.csv",
            "text/csv",
            key="download sheet",
            on_click="ignore",
            icon=":material/download:",
        )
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
    key = f"sheet {desk.labels.edition}"  # a sheet that has been taken in leaves the box empty for the next

    def take(name: str, content: bytes, decimal: str | None = None) -> None:
        sheet = None
        try:
            sheet = read_table(content, decimal=decimal)
            desk.take_sheet(name, sheet)
        except InputError as error:
            unread = (name, content) if sheet is None and "decimal option" in str(error) else None
            st.session_state["refused sheet"] = _Refused(desk.labels.edition, f"{name}: {error}", unread)

    def uploaded() -> None:
        st.session_state.pop("refused sheet", None)
        if (file := st.session_state[key]) is not None:
            take(file.name, file.getvalue())

    refused = st.session_state.get("refused sheet")
    with st.container():  # above the box, which may be the last thing on the screen
        if refused is None or refused.edition != desk.labels.edition:
            _show_receipt(desk.labels.receipt)
        else:
            show_error(refused.message)
            if refused.unread is not None:
                with st.container(horizontal=True):
                    for mark in ("point", "comma"):
                        st.button(f"Decimal {mark}", on_click=take, args=(*refused.unread, mark))
    st.file_uploader("Upload the filled-in sheet (CSV or Excel)", key=key, on_change=uploaded)


def _earlier_labels(desk: Desk) -> None:
    if (earlier := desk.left_behind) is None:
        return
    st.info(
        f"You gave {counted(earlier.n_labels, 'label')} for earlier data, which are not used here. If these are "
        "the same rows, download them and upload that sheet."
    )
    st.download_button(
        "Download the earlier labels",
        lambda: earlier.csv,
        "labels.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )


def _show_receipt(notes: Sequence[Note]) -> None:
    for note in notes:
        if not note.warning:
            st.markdown(f":material/check: {plain(note.text)}")
    _show_warnings([note for note in notes if note.warning])


def _show_warnings(notes: Sequence[Note]) -> None:
    for note in notes[:MAX_WARNINGS]:
        show_warning(note.text)
    if others := notes[MAX_WARNINGS:]:
        with st.expander(counted(len(others), "more warning")):
            st.text("\n\n".join(note.text for note in others[:MAX_FOLDED]))
            if len(others) > MAX_FOLDED:
                st.caption(
                    f"These are the first {MAX_FOLDED}. Correct them and upload the sheet again to see the rest."
                )
