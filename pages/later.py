from edrcore import ui
from edrcore.ui.panels.later import show_later_files

ui.begin("Does it still hold for later files?")
ui.data_line()
if (analysis := ui.current_analysis()) is not None:
    show_later_files(analysis)
