"""The list of rows into which a visitor types labels.

Each row has a plain text input. `st.data_editor` now and then drops a cell that is open while the page is redrawn, and
a select box drops its text on Tab and its value on Esc.
"""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from edrcore.errors import InputError
from edrcore.tables.labels import SheetColumns, written_classes
from edrcore.tables.schema.values import label
from edrcore.ui.labelling.desk import Desk, sheet_of
from edrcore.ui.text import show_error

PAGE = 30  # rows
MAX_COLUMNS = 8  # shown; the sheet has them all
MAX_OTHERS = 3  # of those, that are no features
LINE_END = "\u240a"  # an input holds one line, so the script puts this between the lines of a pasted column
SCRIPT = Path(__file__).with_name("inputs.js").read_text()


@dataclass
class _Box:
    """One row's input in this tab."""

    version: int = 0  # an input keeps its own text, so a paste, or a change from another tab, needs a new one
    text: str | None = None  # as this session last saw it


def label_inputs(desk: Desk) -> None:
    labels, problem = desk.labels, desk.problem
    names, sheet = SheetColumns.of(problem), sheet_of(labels, problem, whole=False)
    first = _first_shown(desk)
    classes = [] if problem.task == "regression" else written_classes(problem)
    columns = (*names.others[:MAX_OTHERS], *names.features)[:MAX_COLUMNS]
    if st.session_state.get("label boxes", ("", {}))[0] != labels.edition:
        st.session_state["label boxes"] = labels.edition, {}
    boxes, is_outdated = st.session_state["label boxes"][1], False
    received = {}

    with st.container(height=283, gap="xsmall", key="label-rows"):
        shown = sheet.iloc[first : first + PAGE].astype(object).to_dict("records")
        for row, cells in zip(labels.rows[first:], shown, strict=False):
            box, known = boxes.setdefault(row, _Box()), cells[names.target]
            text = labels.typed.get(row, str(known) if classes and pd.notna(known) else _text(known))
            name, key = f"{names.row.capitalize()} {cells[names.row]}", f"label {row} {labels.edition} {box.version}"
            received[f"label-{row}-{labels.edition}"] = text
            known_as = "" if names.id is None else f" · {names.id} {label(cells[names.id])}"
            details = ", ".join(f"{each}: {_text(cells[each]) or '–'}" for each in columns)
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                entered = st.text_input(
                    name,
                    text,
                    key=key,
                    on_change=partial(_take, desk, row, box, key),
                    placeholder=" / ".join(classes) or names.target,
                    autocomplete="off",
                    label_visibility="collapsed",
                    width=140,
                )
                st.text(f"{name}{known_as}\n{details}", width="stretch")
            if entered == text:
                box.text = text
            else:
                boxes[row], is_outdated = _Box(box.version + 1), True
        if is_outdated:
            st.rerun()
        arguments = json.dumps([classes, LINE_END, received]).replace("<", "\\u003c")
        st.html(f"<script>({SCRIPT})(...{arguments})</script>", unsafe_allow_javascript=True)
    with st.container():
        if refusal := st.session_state.get("refused paste", {}).get(labels):
            show_error(refusal)


def _take(desk: Desk, row: int, box: _Box, key: str) -> None:
    """Streamlit also calls this for an untouched input that has just been replaced, as in a double click on Undo."""
    if (text := st.session_state.get(key)) is None or box.text in (None, text):
        return
    try:
        if LINE_END in text:
            desk.paste(row, text.split(LINE_END))
        else:
            desk.type_in({row: text})
    except InputError as error:
        st.session_state["refused paste"] = {desk.labels: str(error)}  # shown until the labels change
    box.text = text


def _first_shown(desk: Desk) -> int:
    """A new list opens at its first row that has no label."""
    labels = desk.labels
    starts, key = range(0, len(labels.rows), PAGE), f"label page {labels.edition}"
    with st.container():
        if len(starts) == 1:
            return 0
        if key not in st.session_state:
            blank = next((at for at, row in enumerate(labels.rows) if row not in labels.values), 0)
            st.session_state[key] = starts[blank // PAGE]
        titles = {
            at: f"{at + 1} to {min(at + PAGE, len(labels.rows))} of the {len(labels.rows):,} rows" for at in starts
        }
        return st.selectbox("Rows shown", starts, format_func=titles.__getitem__, key=key, label_visibility="collapsed")


def _text(cell: object) -> str:
    """For display only: a label itself keeps all its digits."""
    if isinstance(cell, float) and not pd.isna(cell):
        return label(round(cell, 2) if abs(cell) >= 1000 else float(f"{cell:.5g}"))
    return "" if pd.isna([cell])[0] else str(cell)
