"""Choosing each column's type and role, and previewing the tables."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from edrcore.tables.datasets.sources import NamedTable
from edrcore.tables.names import counted, name_key
from edrcore.tables.problem import Problem
from edrcore.tables.schema.columns import COLUMN_TYPES
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.values import label
from edrcore.ui.controls import bound
from edrcore.ui.data_page.choices import FIELDS, Choices, taken
from edrcore.ui.data_page.files import AUTOMATIC
from edrcore.ui.text import show_notes

PREVIEW_ROWS = 50
TASKS = {"regression": "Regression: a quantity", "classification": "Classification: classes"}


def role_inputs(table: NamedTable, choices: Choices, roles: Roles) -> None:
    names = list(table.rows.columns)

    def select(title: str, field: str, **options: Any) -> None:
        def store(new: Any) -> None:
            choices.change(choices.roles or roles, **{field: new})

        bound(st.selectbox, title, field, getattr(roles, field), store, **options)

    optional = partial(select, options=[name for name in names if name != roles.target], index=None)
    target, task, id_column = st.columns(3)
    with target:
        select("Target: the column to predict", "target", options=names)
    with task:
        select("Task", "task", options=list(TASKS), format_func=TASKS.get, index=None, placeholder=AUTOMATIC)
    with id_column:
        text = "Copied into the predictions, so that you can match them to your rows."
        optional("Id column", "id_column", placeholder=AUTOMATIC, help=text)
    group, predictions, _ = st.columns(3)
    with group:
        text = "A person's id, if one person has several rows. They then stay on one side of every split."
        optional(
            "Group column: rows that stay together", "group_column", placeholder="Each row stands alone", help=text
        )
    with predictions:
        text = (
            "A column of your own model's predictions, for both the training and the test rows. It is never a "
            "feature. For training rows they must be held out: made by a model that did not train on that row."
        )
        optional("Your own model's predictions", "prediction_column", placeholder="None", help=text)


def features_in_use(table: NamedTable, roles: Roles, problem: Problem | None) -> list[str]:
    if problem is not None:
        return list(problem.X.columns)
    if roles.features is not None:
        return list(roles.features)
    return [column.name for column in table.columns if column.role == "feature" and column.name not in taken(roles)]


def features_input(table: NamedTable, choices: Choices, roles: Roles, features: list[str]) -> None:
    def store(new: list[str]) -> None:
        changed = {name: name in new for name in set(new) ^ set(features)}
        choices.used = choices.used | changed if new else {}

    bound(
        st.multiselect,
        "Features",
        "features",
        features,
        store,
        options=[name for name in table.rows.columns if name not in taken(roles)],
        help="The columns that the model may use. Clear them all to go back to the automatic choice.",
    )


def notes_with_remedies(choices: Choices, roles: Roles, problem: Problem | None) -> None:
    """A number that is suspected of standing for a gap becomes one with a click, and another click undoes that."""

    def button(text: str, codes: list[float]) -> None:
        st.button(text, key=text, on_click=choices.change, args=(roles,), kwargs={"gap_codes": codes})

    notes = () if problem is None else problem.notes
    for code in dict.fromkeys(note.gap_code for note in notes if note.gap_code is not None):
        show_notes(note for note in notes if note.gap_code == code)
        button(f"Treat {label(code)} as a gap", [*roles.gap_codes, code])
    show_notes(note for note in notes if note.gap_code is None)
    for code in roles.gap_codes:
        button(f"Treat {label(code)} as a number again", [other for other in roles.gap_codes if other != code])


def columns_editor(
    table: NamedTable,
    test: NamedTable | None,
    choices: Choices,
    roles: Roles,
    features: list[str],
    problem: Problem | None,
) -> None:
    types, ids = dict(roles.types), None if problem is None else problem.train_ids
    role_of = ({} if ids is None else {ids.name: "id"}) | dict.fromkeys(features, "feature") | taken(roles)
    summary = pd.DataFrame(
        {
            "Column": column.name,
            "Type": types.get(column.name, column.type),
            "Role": role_of.get(column.name, "ignored"),
            "Distinct values": column.n_distinct,
            "Gaps": column.n_missing,
        }
        for column in table.columns
    )
    if test is not None:
        summary["In the test file"] = _in_test(list(summary["Column"]), test)
    # A new key for each state, since the editor would lay its old edits over the new table.
    key = f"columns {hash((table, roles, *choices.used.items()))}"

    def edited() -> None:
        for at, edits in st.session_state[key]["edited_rows"].items():
            name = summary["Column"][int(at)]
            if "Type" in edits:
                choices.change(choices.roles or roles, types=(*roles.types, (name, edits["Type"])))
            if "Role" in edits:
                choices.assign(choices.roles or roles, name, edits["Role"])

    st.data_editor(
        summary,
        key=key,
        on_change=edited,
        hide_index=True,
        disabled=[name for name in summary.columns if name not in ("Type", "Role")],
        column_config={
            "Type": st.column_config.SelectboxColumn(options=COLUMN_TYPES, required=True),
            "Role": st.column_config.SelectboxColumn(options=["feature", *FIELDS, "ignored"], required=True),
        },
    )


def _in_test(names: list[str], test: NamedTable) -> list[str]:
    found = {name_key(column.name): column for column in test.columns}
    return [
        f"{column.type}, {counted(column.n_missing, 'gap')}" if (column := found.get(name_key(name))) else "absent"
        for name in names
    ]


def preview(title: str, rows: pd.DataFrame) -> None:
    st.markdown(f"**{title}**" + f" (the first {PREVIEW_ROWS} of {len(rows):,})" * (len(rows) > PREVIEW_ROWS))
    st.dataframe(rows.head(PREVIEW_ROWS), hide_index=True, height=250, placeholder="")
