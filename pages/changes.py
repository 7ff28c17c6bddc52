from edrcore.ui.panels.changes import show_changes_page

show_changes_page()
