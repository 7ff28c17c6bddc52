from edrcore import ui

ui.begin("Data")
