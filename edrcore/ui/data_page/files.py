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
from edrcore.ui.controls import AUTOMATIC, bound, download, optional_select
from edrcore.ui.data_page.draft import UPLOADS, draft
from edrcore.ui.uploads import Upload, file_box, show_upload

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
    def take(upload: Upload) -> None:
        UPLOADS.get()[slot] = upload
        draft().stop_looking()

    with st.container(gap="xsmall"):
        file_box(label, slot, take)
        if (upload := UPLOADS.get().get(slot)) is None:
            return None
        with st.container():
            table = show_upload(upload, slot, lambda: UPLOADS.get().pop(slot, None))
        with st.expander("Reading options", expanded=table is None):
            _options(slot, upload)
    return table


def _options(slot: str, upload: Upload) -> None:
    def store(name: str, value: Any) -> None:
        UPLOADS.get()[slot] = replace(upload, options=upload.options | {name: None if value == "" else value})

    def typed(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        options |= {"value": None, "placeholder": AUTOMATIC}
        bound(widget, label, f"{slot} {name}", upload.options.get(name), partial(store, name), **options)

    def select(label: str, name: str, titles: Mapping[str, str], **options: Any) -> None:
        optional_select(label, f"{slot} {name}", upload.options.get(name), partial(store, name), titles, **options)

    left, right = st.columns(2)
    with left:
        select("Separator", "separator", {name: name for name in SEPARATORS})
        text = "The line that holds the column names, counting from 1. Give 0 if there is none."
        typed(st.number_input, "Header line", "header", min_value=0, step=1, help=text)
    with right:
        select("Decimal mark", "decimal", {"point": "point", "comma": "comma"})
        typed(st.text_input, "Sheet", "sheet", help="The name of a sheet in an Excel file.")
    own = str(upload.options.get("encoding") or "utf-8")
    titles = {own: own} | {name: f"{name}: {region}" for name, region in ENCODINGS.items()}
    text = "For a text file whose letters come out wrong. Choose an encoding, or type the name of another."
    select("Encoding", "encoding", titles, accept_new_options=True, help=text)


def sample_downloads() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("No files at hand? Try this pair, with the target `progression`:", width="content")
        download("sample_train.csv", lambda: sample_files()[0], "sample_train.csv")
        download("sample_test.csv", lambda: sample_files()[1], "sample_test.csv")
