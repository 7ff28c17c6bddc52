"""The Data page's panel for each origin of data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from edrcore.errors import InputError
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.examples import EXAMPLES
from edrcore.tables.datasets.sources import NamedTable, OneTable, Source, TwoTables, bundled_table
from edrcore.tables.problem import Problem
from edrcore.tables.schema.roles import Roles
from edrcore.ui.controls import bound, limits, seed_input
from edrcore.ui.data_page.choices import guess_roles, sign_of_swap
from edrcore.ui.data_page.columns import (
    columns_editor,
    features_in_use,
    features_input,
    notes_with_remedies,
    preview,
    role_inputs,
)
from edrcore.ui.data_page.draft import UPLOADS, draft
from edrcore.ui.data_page.files import LIMITS, file_input, sample_downloads
from edrcore.ui.data_page.splits import split_inputs
from edrcore.ui.runtime.links import SAMPLE, travels
from edrcore.ui.runtime.state import current_problem, current_settings, current_source, set_source
from edrcore.ui.shell import button_to
from edrcore.ui.text import plain, show_error, show_notes, show_warning


def example_panel() -> None:
    entered = draft()

    def field(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        def store(new: Any) -> None:
            entered.example = replace(entered.example, **{name: new})

        bound(widget, label, name, getattr(entered.example, name), store, **options)

    name, size, noise, seed = st.columns([2, 1, 1, 1])
    with name:
        field(st.selectbox, "Example", "name", options=list(EXAMPLES), format_func=lambda key: EXAMPLES[key].title)
    with size:
        field(st.number_input, "Size", "size", step=50, help="Rows in each table.", **limits(SAMPLE["size"]))
    with noise:
        text = "The standard deviation of the noise added to y."
        field(st.slider, "Noise", "noise", step=0.01, help=text, **limits(SAMPLE["noise"]))
    with seed:
        seed_input()
    st.caption("Made-up data after Wang and Rudin: y depends on X1 and X2, and ten more features say nothing about it.")
    if problem := _use(entered.example):
        show_notes(problem.notes)
        _previews(*_labelled(problem))


def bundled_panel() -> None:
    entered = draft()
    bound(
        st.selectbox,
        "Table",
        "bundled",
        entered.bundled,
        lambda key: setattr(entered, "bundled", key),
        options=list(BUNDLED),
        format_func=lambda key: BUNDLED[key].title,
    )
    st.caption(f"From {BUNDLED[entered.bundled].credit}.")
    _tables(bundled_table(entered.bundled), None, BUNDLED[entered.bundled].roles)


def two_files_panel() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        train = file_input("train", "Training file: rows whose target is known")
    with right:
        test = file_input("test", "Test file: rows to predict. Any labels only score the models")
    if train is not None and test is not None:
        with st.container():
            if sign := sign_of_swap(train, test):
                show_warning(f"The files may be swapped: {sign}.")
                st.button("Swap the files", key="swap", icon=":material/swap_horiz:", on_click=_swap_files)
        _tables(train, test, guess_roles(train, test))
    else:
        st.caption(LIMITS)
        _still_using()
        sample_downloads()


def _swap_files() -> None:
    uploads = UPLOADS.get()
    uploads["train"], uploads["test"] = uploads["test"], uploads["train"]


def one_file_panel() -> None:
    table = file_input("table", "One table, to be divided into training and test rows")
    if table is not None:
        _tables(table, None, guess_roles(table))
    else:
        st.caption(LIMITS)
        _still_using()


def _tables(table: NamedTable, test: NamedTable | None, guess: Roles) -> None:
    choices = draft().choices_for(table)
    roles = choices.roles(guess, list(table.rows.columns), [] if test is None else list(test.rows.columns))
    place_of_roles = st.container()  # they show what the rows decide, so they are drawn once that is known
    source: OneTable | TwoTables | None = None
    if test is not None:
        source = TwoTables(table, test, choices.with_features(roles, table, None))
    elif (split := split_inputs(table, choices, roles.target)) is not None:
        source = OneTable(table, choices.with_features(roles, table, split), split)
    if (problem := None if source is None else _use(source)) and source:
        choices.learn_defaults(source.roles, problem)
    with place_of_roles:
        role_inputs(table, test, choices, roles, problem)
    if source is None:
        _still_using()
        return
    features = features_in_use(table, source.roles, problem)
    features_input(table, choices, roles, features)
    with st.container():
        notes_with_remedies(choices, roles, problem)
    st.subheader("Columns", anchor=False)
    st.caption("Double-click a type or a role to change it.")
    columns_editor(table, test, choices, roles, features, problem)
    if test is not None:
        _previews(table.rows, test.rows)
    elif problem is not None:
        _previews(*_labelled(problem))
    else:
        preview("Rows", table.rows)


def _use(source: Source) -> Problem | None:
    """Make `source` the current data, unless the visitor is only looking at it, or say why it cannot be."""
    with st.container():
        try:
            with st.spinner("Preparing the data…"):
                if is_offered := draft().is_only_offered(source):
                    problem = source.draw(current_settings().random_state)
                else:
                    set_source(source)
                    draft().seen, problem = source, current_problem()
        except InputError as error:
            show_error(error)
            _still_using()
            return None
        what = (
            f"{problem.task} of {plain(problem.target)}, with {len(problem.X):,} training rows and "
            f"{len(problem.X_test):,} test rows."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if is_offered:
                st.button("Use this data", key="use", type="primary", on_click=draft().stop_looking)
                st.markdown(f"This is a {what}")
            else:
                button_to("fit", "See the fit", ":material/arrow_forward:", primary=True)
                st.markdown(f"Ready: {what}")
        if is_offered:
            _still_using()
        elif not source.private and not travels(source):
            st.caption("These choices of columns do not travel in links.")
    return problem


def _still_using() -> None:
    st.caption(f"The other pages still use {plain(current_source().title)}.")


def _labelled(problem: Problem) -> tuple[pd.DataFrame, pd.DataFrame]:
    return pd.concat([problem.y, problem.X], axis=1), pd.concat([problem.y_test, problem.X_test], axis=1)


def _previews(train: pd.DataFrame, test: pd.DataFrame) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        preview("Training rows", train)
    with right:
        preview("Test rows", test)
