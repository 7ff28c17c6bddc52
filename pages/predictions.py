import streamlit as st

from edrcore import ui
from edrcore.ui.labelling import results
from edrcore.ui.labelling.panel import labelling_panel, phone_link
from edrcore.ui.panels.analysis import awaits_labels
from edrcore.ui.panels.downloads import show_downloads
from edrcore.ui.panels.figures_to_hand_over import show_decision, show_totals
from edrcore.ui.panels.verdict import show_verdict

ui.begin("Predictions for the test rows")
heading = st.container()
fit = ui.current_fit()
fitted, source = fit.latest, fit.data.source if fit.data else ui.current_source()
with heading:
    ui.data_line(source, None if fitted is None else fitted.problem)
with st.container():
    if fit.stale:
        ui.show_stale(source)

if fitted is not None and fit.data is not None:
    left, right = st.columns([6, 5], gap="medium")
    with right:
        labelling_panel(fitted, fit.data)
    with left:
        if (analysis := ui.current_analysis(fitted, fit.data)) is not None:
            with st.container():
                show_verdict(analysis.report)
            with st.container(horizontal=True, vertical_alignment="center"):
                show_downloads(analysis, fit.stale or awaits_labels(analysis, fit.data))
                ui.measure_choice(fitted.problem.task, label_visibility="collapsed", width=190)
            with st.container():
                phone_link("Label some rows", "labels", "arrow_downward")
                if analysis.labels is not None:
                    results.show_findings(analysis)
            results.show_rows(analysis)
            show_totals(analysis)
            if fitted.problem.task != "regression":
                show_decision(analysis)
            ui.rule_choice()
            ui.link_to("diagnostics", "See the evidence for the verdict", ":material/stethoscope:")
