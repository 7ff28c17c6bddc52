"""The verdict on the current fit, and the panels of evidence behind it."""

from functools import partial

import streamlit as st

from edrcore.analysis import Analysis, diagnose_analysis
from edrcore.diagnostics.report import Report
from edrcore.diagnostics.verdict import Verdict
from edrcore.figures.evidence import Panel
from edrcore.ui.charts import show_chart
from edrcore.ui.runtime.state import Data
from edrcore.ui.runtime.waiting import background
from edrcore.ui.text import plain

LOOKS = {
    Verdict.REWEIGHT: ("success", ":material/check_circle:"),
    Verdict.NO_SHIFT: ("info", ":material/equal:"),
    Verdict.KEEP_UNWEIGHTED: ("info", ":material/balance:"),
    Verdict.UNRELIABLE: ("warning", ":material/help:"),
}


def current_report(analysis: Analysis, data: Data | None = None) -> Report | None:
    """The report on a fit of `data`, or else of the current data. While it is None, its progress is shown here."""
    # Not quick: in a class, everyone's picture comes before anyone's verdict.
    check = partial(diagnose_analysis, analysis)
    return background("Checking the fit", analysis.settings, check, quick=False, data=data).value


def show_verdict(analysis: Analysis, report: Report, *, brief: bool = False) -> None:
    objection = report.objection
    kind, icon = LOOKS[Verdict.UNRELIABLE if objection else report.verdict]
    reasons = "\n".join(f"- {plain(reason)}" for reason in report.reasons)
    details = "" if brief else f"\n\n{reasons}\n\n**Next:** {plain(report.next_step)}"
    if report.verdict in (Verdict.NO_SHIFT, Verdict.KEEP_UNWEIGHTED):
        details += f" The unweighted predictions are in *Download everything*{'' if brief else ', on the Fit page'}."
    getattr(st, kind)(f"**{report.headline}.** {objection}{details}", icon=icon)


def show_panels(*panels: Panel) -> None:
    for column, panel in zip(st.columns(len(panels), gap="large"), panels, strict=True):
        with column:
            st.subheader(panel.title, anchor=False)
            st.markdown(plain(panel.reading))
            if panel.figure is not None:
                show_chart(panel.figure, panel.title)
            if panel.table is not None:
                st.dataframe(panel.table, hide_index=True, width="content")
