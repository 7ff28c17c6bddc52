from edrcore import ui

ui.begin("Fit")
ui.data_line()
ui.seed_input()
if analysis := ui.current_analysis():
    ui.show_notes(analysis.notes)
