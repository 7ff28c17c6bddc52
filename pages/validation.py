from edrcore import ui

ui.begin("Validation")
