import streamlit as st

from edrcore import ui
from edrcore.data.datasets.sources import ExampleSource
from edrcore.diagnostics.wording import BLIND_SPOT
from edrcore.figures.evidence import bias_panels, loss_panel, shift_panels, variance_panels
from edrcore.ui.panels.tradeoff import show_tradeoff, show_truth
from edrcore.ui.panels.verdict import current_report, show_panels, show_verdict

ui.begin("Can I trust it?")
ui.data_line()

analysis = ui.current_analysis()
if analysis is not None and (report := current_report(analysis)) is not None:
    show_verdict(analysis, report)
    show_panels(loss_panel(analysis, report))
    st.caption(f"**What this cannot see.** {BLIND_SPOT}")

    source = ui.current_source()
    topics = ["Shift", "Variance", "Bias", "Trade-off"] + ["Truth"] * isinstance(source, ExampleSource)
    # Only the open tab runs, since the last two start work of their own.
    shift, variance, bias, tradeoff, *truth = st.tabs(topics, key="evidence", on_change="rerun")
    if shift.open:
        with shift:
            show_panels(*shift_panels(report))
    if variance.open:
        with variance:
            spread, steadiness, heaviest = variance_panels(analysis, report)
            show_panels(spread, steadiness)
            show_panels(heaviest)
    if bias.open:
        with bias:
            show_panels(*bias_panels(report))
    if tradeoff.open:
        with tradeoff:
            show_tradeoff(analysis, report)
    if isinstance(source, ExampleSource) and truth[0].open:
        with truth[0]:
            show_truth(analysis, report, source)
