from edrcore import ui

ui.begin("High dimensions")
