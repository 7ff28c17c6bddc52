from edrcore import ui

ui.begin("Why weight?")
