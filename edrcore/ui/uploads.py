"""Taking in a visitor's files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from edrcore.errors import InputError
from edrcore.tables.datasets.sources import NamedTable
from edrcore.tables.names import counted
from edrcore.ui.runtime.kept import uploaded_table
from edrcore.ui.runtime.visitors import release_upload
from edrcore.ui.text import plain, show_error, show_notes


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes = field(repr=False)
    options: dict[str, str | int | None] = field(default_factory=dict)  # for `read_table`

    @cached_property
    def table(self) -> NamedTable | str:
        """Or why it cannot be read."""
        try:
            return uploaded_table(self.name, self.content, self.options)
        except InputError as error:
            return f"{self.name}: {error}"


def file_box(label: str, name: str, take: Callable[[Upload], object], *, several: bool = False) -> None:
    """Hands each file to `take`, shows any InputError, and is then empty again.

    Streamlit's box forgets its files on a page change and cannot be given one, so it never stands for what is in use.
    """
    n_taken, refusal = st.session_state.get(f"{name} box", (0, ""))
    key = f"{name} file {n_taken}"

    def changed() -> None:
        given = st.session_state.get(key)
        for file in given if isinstance(given, list) else [given]:
            if isinstance(file, UploadedFile):  # and not one that was taken a moment ago
                release_upload(file)
                st.session_state[f"{name} box"] = n_taken + 1, ""
                try:
                    take(Upload(file.name, file.getvalue()))
                except InputError as error:
                    st.session_state[f"{name} box"] = n_taken + 1, f"{file.name}: {error}"

    with st.container():  # above the box, which may be the last thing on the screen
        if refusal:
            show_error(refusal)
    st.file_uploader(label, accept_multiple_files=several, key=key, on_change=changed)


def show_upload(upload: Upload, key: str, remove: Callable[[], Any]) -> NamedTable | None:
    """What a file holds, or why it cannot be read, with the way to remove it."""
    with st.spinner("Reading the file…"):
        table = upload.table
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if isinstance(table, str):
            show_error(table)
        else:
            n_rows, n_columns = table.rows.shape
            size = f"{counted(n_rows, 'row')} and {counted(n_columns, 'column')}"
            st.markdown(f":material/check: {plain(upload.name)} has {size}.")
        st.button("Remove", key=f"remove {key}", icon=":material/close:", type="tertiary", on_click=remove)
    if isinstance(table, str):
        return None
    show_notes(table.notes)
    return table
