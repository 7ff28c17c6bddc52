"""Uploading a file, and saying how to read it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from edrcore.tables import limits
from edrcore.tables.datasets.bundled import sample_files
from edrcore.tables.datasets.sources import NamedTable
from edrcore.tables.reading.delimited import SEPARATORS
from edrcore.ui.controls import bound
from edrcore.ui.data_page.draft import ReadOptions, Upload, draft
from edrcore.ui.data_page.inputs import AUTOMATIC, optional_select
from edrcore.ui.text import plain, show_error, show_notes

ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
LIMITS = (
    f"CSV, .csv.gz, .xlsx, .xls or Parquet, up to {limits.MAX_FILE_MB} MB, {limits.MAX_ROWS:,} rows, "
    f"{limits.MAX_COLUMNS:,} columns once encoded and {limits.MAX_CELLS:,} cells. Uploads do not travel in links, no "
    "other visitor sees them, and Forget my data, in the sidebar, deletes them."
)


def file_input(slot: str, label: str) -> NamedTable | None:
    """The table in the visitor's file. The uploader forgets a file on a page change, so the draft keeps it."""
    uploads, key = draft().uploads, f"{slot} file"

    def keep() -> None:
        if (file := st.session_state[key]) is None:
            draft().remove_file(slot)
        else:
            uploads[slot] = Upload(file.name, file.getvalue(), file.file_id)
            draft().stop_looking()

    in_box = st.session_state.get(key)
    if slot in uploads and (in_box is None or in_box.file_id != uploads[slot].file_id):
        _file_in_use(slot, label)
    else:
        st.file_uploader(label, key=key, on_change=keep)
    if slot not in uploads:
        return None
    upload = uploads[slot]
    with st.spinner("Reading the file…"):
        reading = upload.reading
    with st.container():
        if reading.table is None:
            show_error(f"{upload.name}: {reading.error}")
        else:
            n_rows, n_columns = reading.table.rows.shape
            st.markdown(f":material/check: {plain(upload.name)} has {n_rows:,} rows and {n_columns:,} columns.")
            show_notes(reading.notes)
    with st.expander("Reading options", expanded=reading.table is None):
        _options(slot, upload)
    return reading.table


def _file_in_use(slot: str, label: str) -> None:
    """Stands in for the uploader, which cannot be given a file."""
    uploads = draft().uploads
    with st.container(gap="xxsmall"):
        st.markdown(f":small[{label}]")
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: **{plain(uploads[slot].name)}**")
            st.button(
                "Remove", key=f"remove {slot}", icon=":material/close:", on_click=draft().remove_file, args=(slot,)
            )


def _options(slot: str, upload: Upload) -> None:
    def store(name: str, value: Any) -> None:
        changed = ReadOptions(**vars(upload.options) | {name: None if value == "" else value})
        draft().uploads[slot] = replace(upload, options=changed)

    def typed(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        options |= {"value": None, "placeholder": AUTOMATIC}
        bound(widget, label, f"{slot} {name}", getattr(upload.options, name), partial(store, name), **options)

    def select(label: str, name: str, titles: Mapping[str, str], **options: Any) -> None:
        optional_select(label, f"{slot} {name}", getattr(upload.options, name), partial(store, name), titles, **options)

    left, right = st.columns(2)
    with left:
        select("Separator", "separator", {name: name for name in SEPARATORS})
        text = "The line that holds the column names, counting from 1. Give 0 if there is none."
        typed(st.number_input, "Header line", "header", min_value=0, step=1, help=text)
    with right:
        select("Decimal mark", "decimal", {"point": "point", "comma": "comma"})
        typed(st.text_input, "Sheet", "sheet", help="The name of a sheet in an Excel file.")
    own = upload.options.encoding or "utf-8"
    titles = {own: own} | {name: f"{name}: {region}" for name, region in ENCODINGS.items()}
    text = "For a text file whose letters come out wrong. Choose an encoding, or type the name of another."
    select("Encoding", "encoding", titles, accept_new_options=True, help=text)


def sample_downloads() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("No files at hand? Try this pair, with the target `progression`:", width="content")
        for at, name in enumerate(("sample_train.csv", "sample_test.csv")):
            content = partial(_sample_file, at)
            st.download_button(name, content, name, "text/csv", on_click="ignore", icon=":material/download:")


def _sample_file(at: int) -> bytes:
    return sample_files()[at]
