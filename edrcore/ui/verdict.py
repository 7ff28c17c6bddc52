"""The verdict on the current fit, and the panels of evidence behind it."""

from functools import partial

import streamlit as st

from edrcore.analysis import Analysis, diagnose_analysis
from edrcore.diagnostics.report import Report
from edrcore.diagnostics.verdict import Verdict
from edrcore.figures.evidence import Panel
from edrcore.ui.charts import show_chart
from edrcore.ui.text import plain
from edrcore.ui.waiting import background

MAX_TABLE_HEIGHT = 390
LOOKS = {
    Verdict.REWEIGHT: ("success", ":material/check_circle:"),
    Verdict.NO_SHIFT: ("info", ":material/equal:"),
    Verdict.KEEP_UNWEIGHTED: ("info", ":material/balance:"),
    Verdict.UNRELIABLE: ("warning", ":material/help:"),
}


def current_report(analysis: Analysis) -> Report | None:
    """The report on the current fit. While it is None, its progress is shown here."""
    return background("Checking the fit", analysis.settings, partial(diagnose_analysis, analysis)).value


def show_verdict(report: Report, *, with_reasons: bool) -> None:
    kind, icon = LOOKS[report.verdict]
    if with_reasons:
        reasons = "\n".join(f"- {plain(reason)}" for reason in report.reasons)
        text = f"**{report.headline}.**\n\n{reasons}\n\n**Next:** {plain(report.next_step)}"
    else:
        text = f"**{report.headline}.** {plain(report.next_step)}"
    getattr(st, kind)(text, icon=icon)


def show_panels(*panels: Panel) -> None:
    for column, panel in zip(st.columns(len(panels), gap="large"), panels, strict=True):
        with column:
            st.subheader(panel.title, anchor=False)
            st.markdown(plain(panel.reading))
            if panel.figure is not None:
                show_chart(panel.figure, panel.title)
            if panel.table is not None:
                st.dataframe(panel.table, hide_index=True, height=min(MAX_TABLE_HEIGHT, 38 + 35 * len(panel.table)))
