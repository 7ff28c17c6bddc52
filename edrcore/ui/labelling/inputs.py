"""The list of rows into which a visitor types labels.

Each row has an ordinary input. `st.data_editor` now and then drops a cell that is open while the page is redrawn.
"""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from edrcore.tables.labels import SheetColumns, written_classes
from edrcore.tables.schema.values import label
from edrcore.ui.labelling.desk import Desk, sheet_of

PAGE = 30  # rows
MAX_FEATURES = 6  # shown; the sheet has them all
HOLD_CLICK = f"<script>{Path(__file__).with_name('hold_click.js').read_text()}</script>"


def label_inputs(desk: Desk) -> None:
    labels, problem = desk.labels, desk.problem
    names, sheet = SheetColumns.of(problem), sheet_of(labels, problem, whole=False)
    first = _first_shown(desk)
    classes = None if problem.task == "regression" else written_classes(problem)

    def take(row: int, key: str) -> None:
        desk.type_in({row: st.session_state[key] or ""})

    with st.container(height=283, gap="xsmall", key="label-rows"):
        shown = sheet.iloc[first : first + PAGE].astype(object).to_dict("records")
        for row, cells in zip(labels.rows[first:], shown, strict=False):
            key, text = f"label {row} {labels.edition}", labels.typed.get(row, _text(cells[names.target]))
            if (in_box := st.session_state.get(key)) and in_box != text:
                take(row, key)  # the next rerun cut the callback short
            elif not in_box and text and (classes is None or text in classes):
                st.session_state[key] = text
            name = f"{names.row.capitalize()} {cells[names.row]}"
            known_as = "" if names.id is None else f" · {names.id} {label(cells[names.id])}"
            features = ", ".join(f"{each}: {_text(cells[each]) or '–'}" for each in names.features[:MAX_FEATURES])
            options = {"key": key, "on_change": partial(take, row, key), "label_visibility": "collapsed", "width": 140}
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                if classes is None:
                    st.text_input(name, placeholder=names.target, autocomplete="off", **options)  # type: ignore[call-overload]
                else:
                    st.selectbox(name, classes, index=None, placeholder=names.target, **options)  # type: ignore[call-overload]
                st.text(f"{name}{known_as}\n{features}", width="stretch")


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


def hold_clicks_while_typing() -> None:
    st.html(HOLD_CLICK, unsafe_allow_javascript=True)


def _text(cell: object) -> str:
    """For display only: a label itself keeps all its digits."""
    if isinstance(cell, float) and not pd.isna(cell):
        return label(round(cell, 2) if abs(cell) >= 1000 else float(f"{cell:.5g}"))
    return "" if pd.isna([cell])[0] else str(cell)
