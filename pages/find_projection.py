from edrcore import ui

ui.begin("Find the projection")
