from edrcore import ui

ui.begin("Diagnostics")
