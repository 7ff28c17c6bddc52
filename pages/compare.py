from edrcore import ui

ui.begin("Compare")
