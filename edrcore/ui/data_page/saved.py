"""Opening a saved analysis: its tables become uploads, with its choices, its settings and its labels."""

from dataclasses import replace
from io import BytesIO

import pandas as pd
import streamlit as st

from edrcore.analysis import Analysis, load
from edrcore.errors import InputError
from edrcore.tables.datasets.sources import NamedTable, OneTable, TwoTables
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.written import ids_as_written, skipped_rows, with_empty_rows
from edrcore.ui.data_page.choices import Choices
from edrcore.ui.data_page.draft import CHOICES, UPLOADS, draft
from edrcore.ui.labelling.store import keep_labels, labels_for
from edrcore.ui.runtime.opened import OPENED, Opened, opened_analysis
from edrcore.ui.runtime.state import change_measure, change_settings, current_data, set_source
from edrcore.ui.shell import button_to, link_to
from edrcore.ui.text import plain
from edrcore.ui.uploads import Upload, file_box


def saved_panel() -> None:
    file_box("An .edr file, from Save the analysis or from edr fit --save", "saved", _open)
    if (analysis := opened_analysis()) is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            button_to("fit", "See the fit", ":material/arrow_forward:", primary=True)
            st.markdown(f"Opened: {plain(analysis.title)}, with the model as it was saved.")
            link_to("later", "Check a later file", ":material/event_repeat:")
    st.caption(
        "It takes the place of the files that you uploaded before. Changing its data or its settings fits a new model."
    )


def _open(file: Upload) -> None:
    analysis, entered = load(BytesIO(file.content)), draft()
    saved = analysis.source if isinstance(analysis.source, TwoTables | OneTable) else _as_two_tables(analysis)
    uploads = {slot: _upload(table) for slot, table in vars(saved).items() if isinstance(table, NamedTable)}
    if refused := [each.table for each in uploads.values() if isinstance(each.table, str)]:
        raise InputError(refused[0])
    source = replace(saved, **{slot: each.table for slot, each in uploads.items()})  # type: ignore[arg-type]
    set_source(source)
    change_settings(**vars(analysis.settings))
    change_measure(analysis.problem.task, analysis.report.metric)
    UPLOADS.get().update(uploads)
    CHOICES.get().setdefault("one file" if isinstance(source, OneTable) else "two files", Choices()).adopt(source)
    entered.seen = source
    OPENED.set(opened := Opened(file.content, source))
    vars(opened)["analysis"] = analysis
    if analysis.labels is not None:
        earlier = labels_for(analysis.problem, current_data())
        keep_labels(earlier.with_given(analysis.labels), analysis.problem, current_data())


def _as_two_tables(analysis: Analysis) -> TwoTables:
    problem, (train, test) = analysis.problem, analysis.problem.as_tables()
    tables = NamedTable("train.csv", "", train), NamedTable("test.csv", "", test)
    return TwoTables(*tables, Roles(problem.target, problem.task))


def _upload(table: NamedTable) -> Upload:
    cells = pd.DataFrame({name: ids_as_written(table.rows, name) for name in table.rows.columns})
    return Upload(table.name, with_empty_rows(cells, skipped_rows(table.rows)).to_csv(index=False).encode())
