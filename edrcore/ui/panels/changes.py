"""What changed between the tables, what that costs, and where."""

import streamlit as st

from edrcore.analysis import Analysis
from edrcore.assess.metrics import LABELS
from edrcore.assess.segments import column_names
from edrcore.present.figures.change import columns_panel, mean_title, segments_panel, steps_figure, steps_reading
from edrcore.present.figures.evidence import shift_panels
from edrcore.ui.charts import show_chart
from edrcore.ui.controls import show_tabs
from edrcore.ui.panels.analysis import current_analysis
from edrcore.ui.panels.verdict import labelling_link, measure_and_rule, show_panels
from edrcore.ui.shell import begin, data_line
from edrcore.ui.text import plain


def show_changes_page() -> None:
    begin("What changed?")
    data_line()
    if (analysis := current_analysis()) is None:
        return
    report, change, target = analysis.report, analysis.report.change, analysis.problem.target
    st.info(plain(change), icon=":material/waterfall_chart:")
    error, mean = st.columns(2, gap="large")
    with error:
        show_chart(steps_figure(change.error, LABELS[change.metric]), "error steps")
    with mean:
        show_chart(steps_figure(change.mean, mean_title(change, target)), "mean steps")
    st.caption(plain(steps_reading(change)))
    with st.container(horizontal=True, vertical_alignment="center"):
        measure_and_rule()
        labelling_link(report)
    tabs = {
        "columns": ("By column", lambda _: show_panels(columns_panel(change))),
        "segments": ("By segment", _segments),
        "shift": ("How far the columns moved", lambda _: show_panels(*shift_panels(report))),
    }
    show_tabs(tabs, analysis, "view")


def _segments(analysis: Analysis) -> None:
    """The column is not kept in the link, since its name is the user's."""
    report = analysis.report
    names = list(dict.fromkeys([*report.change.telling_columns, *column_names(report.assessment)]))
    column = st.selectbox("Column", names, key="segment column", width=320)
    panel = segments_panel(report, column, analysis.problem.target)
    st.markdown(plain(panel.reading))
    st.dataframe(panel.table, hide_index=True)
