"""Choosing each column's type and role, and previewing the tables."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from edrcore.tables.datasets.sources import NamedTable
from edrcore.tables.names import name_key, quote
from edrcore.tables.problem import Problem
from edrcore.tables.schema.columns import COLUMN_TYPES
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.values import label
from edrcore.ui.controls import bound, optional_select
from edrcore.ui.data_page.choices import FIELDS, Choices, taken
from edrcore.ui.text import show_notes, show_warning

PREVIEW_ROWS = 50
TASKS = {"regression": "Regression: a quantity", "classification": "Classification: classes"}


def role_inputs(
    table: NamedTable, test: NamedTable | None, choices: Choices, roles: Roles, problem: Problem | None
) -> None:
    def change(field: str, new: Any) -> None:
        choices.change(roles, **{field: new})

    def optional(title: str, field: str, titles: dict[str, str], **options: Any) -> None:
        optional_select(title, field, getattr(roles, field), partial(change, field), titles, **options)

    names = list(table.rows.columns)
    others, known = {name: name for name in names if name != roles.target}, set(map(name_key, names))
    test_only = [name for name in ([] if test is None else test.rows.columns) if name_key(name) not in known]
    in_either = others | {name: f"{name} (test file)" for name in test_only}
    target, task, id_column = st.columns(3)
    with target:
        title = "Target: the column to predict"
        bound(st.selectbox, title, "target", roles.target, partial(change, "target"), options=names)
    with task:
        optional("Task", "task", TASKS)
    with id_column:
        text = "Copied into the predictions, so that you can match them to your rows."
        optional("Id column", "id_column", in_either, help=text)
    group, weights, predictions = st.columns(3)
    with weights:
        text = "How many of the population each row stands for. The column may be in either file, or in both."
        optional("Survey weights", "weight_column", in_either, unset="None", help=text)
    with group:
        in_use = choices.default_group if roles.group_column is None else roles.group_column
        optional_select(
            "Group column: rows that stay together",
            "group_column",
            in_use if in_use and in_use in others else None,
            lambda name: change("group_column", name or False),
            others,
            "None: each row stands alone",
            help="A person's id, if one person has several rows. They then stay on one side of every split.",
        )
    with predictions:
        text = (
            "A column of your own model's predictions, for both the training and the test rows. It is never a "
            "feature. For training rows they must be held out: made by a model that did not train on that row."
        )
        optional("Your own model's predictions", "prediction_column", others, unset="None", help=text)
    if problem is not None and problem.own_class is not None:
        with predictions:
            classes = {label(each): problem.written_classes.get(each, label(each)) for each in problem.y.unique()}
            bound(
                st.selectbox,
                "They are the probability of",
                "prediction_class",
                label(problem.own_class),
                partial(change, "prediction_class"),
                options=sorted(classes),
                format_func=classes.get,
                help="Until you choose, it is the class whose training rows get the higher probabilities.",
            )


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
    """A number that is suspected of meaning missing becomes so with a click, and another click undoes that."""

    def button(text: str, codes: tuple[float, ...]) -> None:
        st.button(text, key=text, on_click=lambda: setattr(choices, "chosen", replace(roles, gap_codes=codes)))

    notes = () if problem is None else problem.notes
    for code in dict.fromkeys(note.gap_code for note in notes if note.gap_code is not None):
        show_notes(note for note in notes if note.gap_code == code)
        button(f"Treat {label(code)} as missing", (*roles.gap_codes, code))
    show_notes(note for note in notes if note.gap_code is None)
    for code in roles.gap_codes:
        button(f"Treat {label(code)} as a number again", tuple(other for other in roles.gap_codes if other != code))


def columns_editor(
    table: NamedTable,
    test: NamedTable | None,
    choices: Choices,
    roles: Roles,
    features: list[str],
    problem: Problem | None,
) -> None:
    types = dict(roles.types)
    found = {} if problem is None else {"id": problem.train_ids, "group": problem.groups}
    role_of = {str(column.name): role for role, column in found.items() if column is not None}
    role_of |= dict.fromkeys(features, "feature") | taken(roles)
    summary = pd.DataFrame(
        {
            "Column": column.name,
            "Type": types.get(column.name, column.type),
            "Role": role_of.get(column.name, "ignored"),
            "Distinct values": column.n_distinct,
            "Missing": column.n_missing,
        }
        for column in table.columns
    )
    if test is not None:
        summary["In the test file"] = _in_test(list(summary["Column"]), test)

    def key() -> str:
        return f"columns {hash(table)} {st.session_state.setdefault('columns version', 0)}"

    def unmet_edits() -> list[tuple[pd.Series, Any, Any]]:
        edits = st.session_state.get(key(), {}).get("edited_rows", {})
        cells = [(summary.iloc[int(at)], *edit) for at, row in edits.items() for edit in row.items()]
        return [(row, field, value) for row, field, value in cells if row[field] != value]

    def edited() -> None:
        now = roles
        for row, field, value in unmet_edits():
            if field == "Type":
                now = choices.change(now, types=(*now.types, (row["Column"], value)))
            else:
                now = choices.assign(now, row["Column"], value)
        st.session_state["columns edited"] = True

    # A new key takes the editor back to its top, so it gets one only where an edit would hide the real state.
    was_edited = st.session_state.pop("columns edited", False)
    with st.container():
        if unmet := unmet_edits():
            st.session_state["columns version"] += 1
        for row, _, asked in unmet if was_edited and problem is not None else ():
            show_warning(_refusal(row, asked))
    st.data_editor(
        summary,
        key=key(),
        on_change=edited,
        hide_index=True,
        disabled=[name for name in summary.columns if name not in ("Type", "Role")],
        column_config={
            "Type": st.column_config.SelectboxColumn(options=COLUMN_TYPES, required=True),
            "Role": st.column_config.SelectboxColumn(options=["feature", *FIELDS, "ignored"], required=True),
        },
    )


def _refusal(row: pd.Series, asked: str) -> str:
    """Why a column did not get the role that was asked for."""
    name = quote(row["Column"])
    if row["Role"] == "target":
        return f"{name} stays the target, since there must be one. Make another column the target first."
    if row["Role"] == "id":
        return f"{name} is no feature, and only labels the predictions. Choose another id column to replace it."
    if row["Type"] in ("constant", "empty"):
        return f"{name} is {row['Type']} in the training rows, so no model can learn from it."
    return f"{name} cannot have the role {quote(asked)} together with the other choices. The notes above say why."


def _in_test(names: list[str], test: NamedTable) -> list[str]:
    found = {name_key(column.name): column for column in test.columns}
    return [
        f"{column.type}, {column.n_missing:,} missing" if (column := found.get(name_key(name))) else "absent"
        for name in names
    ]


def preview(title: str, rows: pd.DataFrame) -> None:
    st.markdown(f"**{title}**" + f" (the first {PREVIEW_ROWS} of {len(rows):,})" * (len(rows) > PREVIEW_ROWS))
    st.dataframe(rows.head(PREVIEW_ROWS), hide_index=True, height=250, placeholder="")
