"""The verdict on the current fit, and the panels of evidence behind it."""

import streamlit as st

from edrcore.assess.report import Report
from edrcore.assess.verdict import Verdict
from edrcore.assess.wording import own_model
from edrcore.present.figures.evidence import Panel
from edrcore.ui.charts import show_chart
from edrcore.ui.shell import link_to
from edrcore.ui.text import plain, show_notes

LOOKS = {
    Verdict.REWEIGHT: ("success", ":material/check_circle:"),
    Verdict.NO_SHIFT: ("info", ":material/equal:"),
    Verdict.KEEP_UNWEIGHTED: ("info", ":material/balance:"),
    Verdict.UNRELIABLE: ("warning", ":material/help:"),
}


def show_verdict(report: Report, *, advise: bool = True) -> None:
    """The headline, the error with its assumption, and any objection. `advise` adds what to use."""
    found = report.labels
    look = Verdict.REWEIGHT if found is not None and found.rule_changed else report.verdict
    kind, icon = LOOKS[Verdict.UNRELIABLE if report.objection else look]
    text = f"**{plain(report.headline)}.** {plain(report.expectation)}"
    if report.objection:
        text += f" **{plain(report.objection)}**"
    if advise:
        own = own_model(report.evidence, report.use if found is None else found.adapted_from, report.metric)
        text += f" {plain(' '.join([report.advice, *own]))}"
    getattr(st, kind)(text, icon=icon)
    show_notes(report.evidence.model.label_notes)


def show_reasons(report: Report) -> None:
    """The reasons that `show_verdict` leaves out, and then the next step."""
    said = {report.expectation, *(note.text for note in report.evidence.model.label_notes)}
    st.markdown("\n".join(f"- {plain(reason)}" for reason in report.reasons if reason not in said))
    st.markdown(f"**Next:** {plain(report.next_step)}")
    labelling_link(report)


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
