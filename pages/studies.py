from edrcore import ui

ui.begin("Studies")
