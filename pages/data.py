import streamlit as st

from edrcore import ui
from edrcore.ui.controls import bound
from edrcore.ui.data_page import panels as data_panels
from edrcore.ui.data_page.draft import draft
from edrcore.ui.data_page.saved import saved_panel

PANELS = {
    "two files": ("Upload two files", data_panels.two_files_panel),
    "one file": ("Upload one table", data_panels.one_file_panel),
    "saved": ("Open a saved analysis", saved_panel),
    "example": ("Example", data_panels.example_panel),
    "bundled": ("Real table", data_panels.bundled_panel),
}

ui.begin("Choose the data")
origin = bound(
    st.segmented_control,
    "Where the data comes from",
    "origin",
    draft().origin,
    draft().open_tab,
    options=list(PANELS),
    format_func=lambda name: PANELS[name][0],
    required=True,
    label_visibility="collapsed",
)
PANELS[origin][1]()
