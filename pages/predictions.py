import streamlit as st

from edrcore import ui
from edrcore.ui.labelling import results
from edrcore.ui.labelling.panel import labelling_panel, phone_link
from edrcore.ui.panels.analysis import awaits_labels
from edrcore.ui.panels.downloads import show_downloads
from edrcore.ui.panels.figures_to_hand_over import show_decision, show_totals
from edrcore.ui.panels.verdict import measure_and_rule, show_verdict

ui.begin("Predictions for the test rows")
heading = st.container()
fit = ui.current_fit()
with heading:
    ui.data_line(fit)
ui.show_stale(fit)

if (fitted := fit.latest) is not None and fit.data is not None:
    left, right = st.columns([6, 5], gap="medium")
    with right:
        labelling_panel(fitted, fit.data)
    with left:
        if (analysis := ui.current_analysis(fitted, fit.data)) is not None:
            with st.container():
                show_verdict(analysis.report)
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                show_downloads(analysis, fit.stale or awaits_labels(analysis, fit.data))
            measure_and_rule(fitted.problem.task)
            phone_link("Label some rows", "labels", "arrow_downward")
            tabs = {} if analysis.labels is None else {"labels": ("What the labels show", results.show_findings)}
            tabs["rows"] = "Each row", results.show_rows
            if fitted.problem.task == "regression":
                tabs["totals"] = "Mean and total", show_totals
            else:
                tabs |= {"totals": ("Shares and counts", show_totals), "threshold": ("Threshold", show_decision)}
            ui.show_tabs(tabs, analysis)
