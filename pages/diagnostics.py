import streamlit as st

from edrcore import ui
from edrcore.analysis import Analysis
from edrcore.assess.wording import BLIND_SPOT
from edrcore.present.figures.errors import errors_details, errors_figure
from edrcore.present.figures.evidence import bias_panels, variance_panels
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.ui.panels.changes import show_changes_page
from edrcore.ui.panels.tradeoff import show_tradeoff, show_truth
from edrcore.ui.panels.verdict import labelling_link, measure_and_rule, show_panels, show_reasons, show_verdict


def reasons(analysis: Analysis) -> None:
    show_reasons(analysis.report)
    labelling_link(analysis.report)
    if not analysis.report.n_labels:
        st.markdown(f"**What this cannot see.** {BLIND_SPOT}")
    st.expander("More figures").markdown(ui.plain(errors_details(analysis.report)))


def variance(analysis: Analysis) -> None:
    spread, steadiness, heaviest = variance_panels(analysis)
    show_panels(spread, steadiness)
    show_panels(heaviest)


def truth(analysis: Analysis) -> None:
    if isinstance(source := ui.current_source(), ExampleSource):
        show_truth(analysis, analysis.report, source)
    else:
        st.markdown("The truth is known only for the made-up examples, from which fresh rows can be drawn.")
        ui.link_to("predictions", "Label test rows to measure the real error", ":material/edit_note:")


TABS = {
    "reasons": ("Reasons", reasons),
    "variance": ("Variance", variance),
    "bias": ("Bias", lambda analysis: show_panels(*bias_panels(analysis.report))),
    "tradeoff": ("Trade-off", lambda analysis: show_tradeoff(analysis, analysis.report)),
    "truth": ("Truth", truth),
}

if st.query_params.get("tab") == "shift":  # a link that users have been given
    show_changes_page()
    st.stop()

ui.begin("Can I trust it?")
ui.data_line()

if (analysis := ui.current_analysis()) is not None:
    words, picture = st.columns([2, 3], gap="medium")
    with words:
        show_verdict(analysis.report)
        measure_and_rule()
    with picture:
        ui.show_chart_of(errors_figure, analysis.report)
    ui.show_tabs(TABS, analysis)
