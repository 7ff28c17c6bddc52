"""The table into which a visitor types labels."""

from pathlib import Path

import pandas as pd
import streamlit as st

from edrcore.data.labels import SheetColumns, written_classes
from edrcore.data.schema.values import label
from edrcore.ui.labelling.desk import Desk, sheet_of

MAX_FEATURES = 40  # shown; the sheet has them all
HEIGHT = 283  # a header and seven rows
HOLD_CLICK = f"<script>{Path(__file__).with_name('hold_click.js').read_text()}</script>"


def label_table(desk: Desk) -> None:
    labels, problem = desk.labels, desk.problem
    names, key = SheetColumns.of(problem), f"labels {labels.edition}"
    sheet = sheet_of(labels, problem, whole=False)
    texts = ["" if pd.isna(cell) else _text(cell) for cell in sheet[names.target].astype(object)]
    shown = [labels.typed.get(row, text) or None for row, text in zip(labels.rows, texts, strict=True)]
    # The label comes right after what names the row, so that it is in view however many features there are.
    keys, features = [name for name in (names.row, names.id) if name is not None], names.features[:MAX_FEATURES]
    table = sheet[[*keys, *features]].set_axis([f"shown {at}" for at in range(len(keys) + len(features))], axis=1)
    columns = {
        at: st.column_config.Column(name, disabled=True) for at, name in zip(table, (*keys, *features), strict=True)
    }
    table.insert(len(keys), "label", pd.Series(shown, dtype="str"))
    if problem.task == "regression":
        columns["label"] = st.column_config.TextColumn(names.target, width=110, alignment="right")
    else:
        columns["label"] = st.column_config.SelectboxColumn(names.target, width=130, options=written_classes(problem))

    def take_edits() -> None:
        edits = st.session_state[key]["edited_rows"]
        desk.type_in(
            {labels.rows[int(at)]: str(cells["label"] or "") for at, cells in edits.items() if "label" in cells}
        )

    st.data_editor(
        table, key=key, on_change=take_edits, column_config=columns, hide_index=True, height=HEIGHT, placeholder=""
    )


def guard_open_cell() -> None:
    st.html(HOLD_CLICK, unsafe_allow_javascript=True)


def _text(cell: object) -> str:
    """For display only: the label itself keeps all its digits."""
    if isinstance(cell, float):
        return label(round(cell, 2) if abs(cell) >= 1000 else float(f"{cell:.5g}"))
    return str(cell)
