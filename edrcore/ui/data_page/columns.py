"""Choosing each column's type and role, and previewing the tables."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from edrcore.data.datasets.sources import NamedTable
from edrcore.data.names import counted, name_key
from edrcore.data.problem import Problem
from edrcore.data.schema.columns import COLUMN_TYPES
from edrcore.data.schema.roles import Roles
from edrcore.ui.controls import bound
from edrcore.ui.data_page.draft import Choices
from edrcore.ui.data_page.files import AUTOMATIC

PREVIEW_ROWS = 50
TARGET_NAMES = ("target", "label", "y", "class", "outcome")
TASKS = {"regression": "Regression: a quantity", "classification": "Classification: classes"}


def guess_roles(train: NamedTable, test: NamedTable | None = None) -> Roles:
    """The target is a column that the test table lacks, or one named like a target, or the last that could be one."""
    names = [column.name for column in train.columns if column.role == "feature"] or list(train.rows.columns)
    in_test = set() if test is None else set(map(name_key, test.rows.columns))
    names = [name for name in names if name_key(name) not in in_test] or names
    return Roles(next((name for name in names if name_key(name) in TARGET_NAMES), names[-1]))


def _change(choices: Choices, roles: Roles, **changes: Any) -> None:
    """The newest choice wins where a column would have two roles."""
    roles = replace(roles, **changes)
    if "target" in changes:
        roles = replace(roles, task=None, id_column=None if roles.id_column == roles.target else roles.id_column)
    if roles.features is not None:
        taken = {roles.target, changes.get("id_column")}
        roles = replace(roles, features=tuple(name for name in roles.features if name not in taken) or None)
    choices.roles = roles


def role_inputs(table: NamedTable, choices: Choices, guess: Roles) -> Roles:
    roles = choices.roles or guess
    names = list(table.rows.columns)

    def select(label: str, field: str, **options: Any) -> None:
        bound(
            st.selectbox,
            label,
            field,
            getattr(roles, field),
            lambda new: _change(choices, roles, **{field: new}),
            **options,
        )

    target, task, id_column = st.columns(3)
    with target:
        select("Target: the column to predict", "target", options=names)
    with task:
        select("Task", "task", options=list(TASKS), format_func=TASKS.get, index=None, placeholder=AUTOMATIC)
    with id_column:
        others = [name for name in names if name != roles.target]
        text = "Copied into the predictions, so that you can match them to your rows."
        select("Id column", "id_column", options=others, index=None, placeholder=AUTOMATIC, help=text)
    return roles


def _features(table: NamedTable, roles: Roles, problem: Problem | None) -> list[str]:
    if roles.features is not None:
        return list(roles.features)
    if problem is not None:
        return list(problem.X.columns)
    taken = roles.target, roles.id_column
    return [column.name for column in table.columns if column.role == "feature" and column.name not in taken]


def features_input(table: NamedTable, choices: Choices, roles: Roles, problem: Problem | None) -> None:
    bound(
        st.multiselect,
        "Features",
        "features",
        _features(table, roles, problem),
        lambda new: _change(choices, roles, features=tuple(new)),
        options=[name for name in table.rows.columns if name != roles.target],
        help="The columns that the model may use. Clear them all to go back to the automatic choice.",
    )


def columns_editor(
    table: NamedTable, test: NamedTable | None, choices: Choices, roles: Roles, problem: Problem | None
) -> None:
    features, types = _features(table, roles, problem), dict(roles.types)
    ids = None if problem is None else problem.train_ids
    role_of = {roles.id_column if ids is None else ids.name: "id"} | dict.fromkeys(features, "feature")
    role_of[roles.target] = "target"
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
    key = f"columns {hash((table, roles))}"

    def edited() -> None:
        for at, edits in st.session_state[key]["edited_rows"].items():
            name = summary["Column"][int(at)]
            _change(choices, choices.roles or roles, **_edit(name, edits, roles, features))

    st.data_editor(
        summary,
        key=key,
        on_change=edited,
        hide_index=True,
        disabled=[name for name in summary.columns if name not in ("Type", "Role")],
        column_config={
            "Type": st.column_config.SelectboxColumn(options=COLUMN_TYPES, required=True),
            "Role": st.column_config.SelectboxColumn(options=["feature", "target", "id", "ignored"], required=True),
        },
    )


def _edit(name: str, edits: dict[str, str], roles: Roles, features: list[str]) -> dict[str, Any]:
    """One row's edits as changes to the roles. The target gives up its role only to another column."""
    changes: dict[str, Any] = {}
    if "Type" in edits:
        changes["types"] = (*roles.types, (name, edits["Type"]))
    if (role := edits.get("Role")) is None or name == roles.target:
        return changes
    if role in ("target", "id"):
        return changes | {"target" if role == "target" else "id_column": name}
    others = [feature for feature in features if feature != name]
    id_column = None if roles.id_column == name else roles.id_column
    return changes | {"features": [*others, name] if role == "feature" else others, "id_column": id_column}


def _in_test(names: list[str], test: NamedTable) -> list[str]:
    found = {name_key(column.name): column for column in test.columns}
    return [
        f"{column.type}, {counted(column.n_missing, 'gap')}" if (column := found.get(name_key(name))) else "absent"
        for name in names
    ]


def preview(title: str, rows: pd.DataFrame) -> None:
    st.markdown(f"**{title}**" + f" (the first {PREVIEW_ROWS} of {len(rows):,})" * (len(rows) > PREVIEW_ROWS))
    st.dataframe(rows.head(PREVIEW_ROWS), hide_index=True, height=250, placeholder="")
