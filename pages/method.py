from edrcore import ui

ui.begin("Method")
