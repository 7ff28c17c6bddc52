"""The verdict on the current fit, and the panels of evidence behind it."""

import streamlit as st

from edrcore.assess.report import Report
from edrcore.methods.variants import UNWEIGHTED
from edrcore.present.figures.evidence import Panel
from edrcore.tables.problem import Task
from edrcore.ui.charts import show_chart
from edrcore.ui.panels.analysis import measure_choice, rule_choice
from edrcore.ui.shell import link_to
from edrcore.ui.text import plain, show_warning


def show_verdict(report: Report) -> None:
    """The error to expect and what to do, then what that rests on, and what the user must know first."""
    text = f"**{plain(report.headline)}.** {plain(' '.join([report.expectation, report.finding, report.objection]))}"
    if report.needs_care or report.objection or report.warnings:
        st.warning(text, icon=":material/help:")
    elif report.advised == UNWEIGHTED:
        st.info(text, icon=":material/balance:")
    else:
        st.success(text, icon=":material/check_circle:")
    for warning in report.warnings:
        show_warning(warning)
        if warning.endswith("choose a threshold."):
            link_to("predictions", "Choose a threshold", ":material/tune:", tab="threshold")


def show_reasons(report: Report) -> None:
    """The reasons that `show_verdict` leaves out, and then the next step."""
    st.markdown("\n".join(f"- {plain(reason)}" for reason in report.details))
    st.markdown(f"**Next:** {plain(report.next_step.removeprefix(report.advice))}")


def measure_and_rule(task: Task | None = None) -> None:
    """The two choices that change how a fit is read, and not the fit."""
    with st.container(horizontal=True, vertical_alignment="center"):
        measure_choice(task, label_visibility="collapsed", width=190)
        rule_choice()


def labelling_link(report: Report) -> None:
    link_to("predictions", "Label test rows" if report.labels is None else "Label more rows", ":material/edit_note:")


def show_panels(*panels: Panel) -> None:
    for column, panel in zip(st.columns(len(panels), gap="large"), panels, strict=True):
        with column:
            st.subheader(panel.title, anchor=False)
            st.markdown(plain(panel.reading))
            if panel.figure is not None:
                show_chart(panel.figure, panel.title)
            with st.expander("In the paper's terms") if panel.details else st.container():
                if panel.details:
                    st.markdown(plain(panel.details))
                if panel.table is not None:
                    st.dataframe(panel.table, hide_index=True, width="content")
