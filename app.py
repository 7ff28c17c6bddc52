"""The app: `streamlit run app.py`. Each page is a file in pages/."""

import streamlit as st
from starlette.middleware import Middleware

from edrcore.ui.runtime.serve import lifespan, with_page_headers
from edrcore.ui.shell import show_page


def main() -> None:
    """Streamlit looks for the pages beside the file that defines this function."""
    show_page()


app = st.App(main, lifespan=lifespan, middleware=[Middleware(with_page_headers)])
