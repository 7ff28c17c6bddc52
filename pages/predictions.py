import streamlit as st

from edrcore import ui
from edrcore.ui.labelling import results
from edrcore.ui.labelling.panel import labelling_panel, phone_link
from edrcore.ui.panels.downloads import show_downloads
from edrcore.ui.panels.verdict import show_verdict

ui.begin("Predictions for the test rows")
heading = st.container()
fit = ui.current_fit()
analysis, source = fit.latest, fit.data.source if fit.data else ui.current_source()
with heading:
    ui.data_line(source, None if analysis is None else analysis.problem)
with st.container():
    if fit.stale:
        ui.show_stale(source)

if analysis is not None and fit.data is not None:
    left, right = st.columns([6, 5], gap="medium")
    with right:
        labelling_panel(analysis, fit.data)
    with left:
        if (answer := ui.current_answer(analysis, fit.data)) is not None:
            with st.container():
                show_verdict(answer.report)
            with st.container(horizontal=True, vertical_alignment="center"):
                show_downloads(answer, source, fit.stale)
                ui.measure_choice(analysis.problem.task, label_visibility="collapsed", width=190)
            with st.container():
                phone_link("Label some rows", "labels", "arrow_downward")
                if answer.labels is not None:
                    results.show_findings(answer)
            results.show_rows(answer)
            ui.link_to("diagnostics", "See the evidence for the verdict", ":material/stethoscope:")
