import streamlit as st

from edrcore import ui
from edrcore.tables.names import counted
from edrcore.ui.fit_page import headline
from edrcore.ui.fit_page.details import show_details
from edrcore.ui.fit_page.settings import settings_panel
from edrcore.ui.fit_page.tuning import show_tuning
from edrcore.ui.panels.analysis import awaits_labels
from edrcore.ui.panels.downloads import show_downloads
from edrcore.ui.panels.verdict import labelling_link, show_verdict
from edrcore.ui.shell import button_to

ui.begin("Fit a model for the test population")
heading = st.container(horizontal=True, vertical_alignment="center")

# The results come first so that a phone opens on the verdict and the picture.
results, controls = st.columns([7, 2], gap="medium")
with controls:
    places = settings_panel()

with results:
    with st.container(key="verdict", gap="xsmall"):
        fit = ui.current_fit()
        fitted, analysis = fit.latest, None
        ui.show_stale(fit)
        if fitted is not None and (analysis := ui.current_analysis(fitted, fit.data)) is not None:
            show_verdict(analysis.report)
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                show_downloads(analysis, fit.stale or awaits_labels(analysis, fit.data))
                labelling_link(analysis.report)
                if n_warnings := sum(note.warning for note in analysis.notes):
                    st.badge(f"{counted(n_warnings, 'warning')} below", color="orange")
    with heading:
        ui.data_line(fit)
        if not ui.current_source().private:
            button_to("data", "Upload your two files", ":material/upload:", upload="two")
    if fitted is not None:
        headline.show_numbers(fitted, None if analysis is None else analysis.report)
        headline.show_pictures(fitted, analysis)
        ui.show_notes(note for note in (analysis or fitted).notes if note.warning)

if fitted is not None:
    show_tuning(fitted, analysis, places)
if analysis is not None:
    show_details(analysis, fit.data)
