from edrcore import ui

ui.begin("When it misleads")
