import streamlit as st

from edrcore import ui
from edrcore.tables.names import counted
from edrcore.ui.data_page.draft import upload_button
from edrcore.ui.fit_page import details, headline
from edrcore.ui.fit_page.replies import show_replies
from edrcore.ui.fit_page.settings import settings_panel
from edrcore.ui.panels.analysis import awaits_labels
from edrcore.ui.panels.downloads import show_downloads
from edrcore.ui.panels.verdict import labelling_link, show_reasons, show_verdict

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
        source = fit.data.source if fit.data else ui.current_source()
        with st.container():
            if fit.stale:
                ui.show_stale(source)
        if fitted is not None and (analysis := ui.current_analysis(fitted, fit.data)) is not None:
            show_verdict(analysis.report)
            with st.container(horizontal=True, vertical_alignment="center"):
                show_downloads(analysis, fit.stale or awaits_labels(analysis, fit.data))
                labelling_link(analysis.report)
                ui.link_to("changes", "What changed?", ":material/waterfall_chart:")
                ui.link_to("diagnostics", "Can I trust it?", ":material/stethoscope:")
                if n_warnings := sum(note.warning for note in (analysis or fitted).notes):
                    st.badge(f"{counted(n_warnings, 'warning')} below", icon=":material/warning:", color="orange")
    with heading:
        ui.data_line(source, None if fitted is None else fitted.problem)
        upload_button()
    if fitted is not None:
        headline.show_numbers(fitted, None if analysis is None else analysis.report)
        headline.show_pictures(fitted, analysis)
        ui.show_notes(note for note in (analysis or fitted).notes if note.warning)

show_replies(fit, analysis, places)
if fitted is not None:
    ui.end_first_screen()
    with st.container():
        if analysis is not None:
            st.subheader("Why this verdict", anchor=False)
            show_reasons(analysis.report)
    details.show_search(fitted)
    details.show_model(fitted, analysis, fit.data)
    if analysis is not None and analysis.scores is not None:
        details.show_scores(analysis, analysis.scores)
    if remarks := [note for note in (analysis or fitted).notes if not note.warning]:
        st.subheader("What was done to the data", anchor=False)
        ui.show_notes(remarks)
