import streamlit as st

from edrcore import ui
from edrcore.ui.data_page.draft import upload_button
from edrcore.ui.panels import fit_results
from edrcore.ui.panels.settings_panel import settings_panel
from edrcore.ui.panels.verdict import current_report, show_verdict

ui.begin("Fit a model for the test population")
heading = st.container()

# The results come first so that a phone opens on the picture.
results, controls = st.columns([3, 1], gap="medium")
with controls:
    upload_button()
    download = st.container()
    settings_panel()

with results:
    fit = ui.current_fit()
    analysis, stale = fit.latest, fit.stale
    source = fit.data.source if fit.data else ui.current_source()
    with heading:
        ui.data_line(source, None if analysis is None else analysis.problem)
    report = None
    with st.container():
        if stale:
            ui.show_stale(source)
    with st.container():
        if analysis is not None and (report := current_report(analysis, fit.data)) is not None:
            verdict, link = st.columns([3, 1], vertical_alignment="center")
            with verdict:
                show_verdict(analysis, report, brief=True)
            with link:
                ui.link_to("diagnostics", "Why, and what to do", ":material/stethoscope:")
    if analysis is not None:
        fit_results.show_headline(analysis, report)
        fit_results.show_projection(analysis)
        fit_results.show_form(analysis)
        ui.show_notes(note for note in analysis.notes if note.warning)

with download:
    fit_results.show_downloads(analysis, report, source, stale)

if analysis is not None:
    ui.end_first_screen()
    fit_results.show_details(analysis)
    if analysis.scores:
        fit_results.show_scores(analysis)
    fit_results.show_predictions(analysis)
    if remarks := [note for note in analysis.notes if not note.warning]:
        st.subheader("What was done to the data", anchor=False)
        ui.show_notes(remarks)
