"""The navigation, and what every page starts with."""

import logging

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from edrcore.analysis import Settings
from edrcore.data.datasets.sources import Source
from edrcore.errors import InputError
from edrcore.figures.style import TEST, TRAIN
from edrcore.ui.runtime.jobs import server_queue
from edrcore.ui.runtime.links import as_text, write_link
from edrcore.ui.runtime.state import current_problem, current_settings, current_source, follow_address, visit
from edrcore.ui.text import plain, show_error, show_warning

# Each page's path, which is also its file's name in pages/, with its title and icon. The first is the home page.
PAGES = {
    "Analyse": {
        "fit": ("Fit", "scatter_plot"),
        "data": ("Data", "table"),
        "diagnostics": ("Diagnostics", "stethoscope"),
        "compare": ("Compare", "leaderboard"),
        "validation": ("Validation", "rule"),
        "studies": ("Studies", "science"),
    },
    "Lessons": {
        "why_weight": ("Why weight?", "balance"),
        "high_dimensions": ("High dimensions", "deployed_code"),
        "find_projection": ("Find the projection", "explore"),
        "when_it_misleads": ("When it misleads", "report"),
        "method": ("Method", "function"),
    },
}
# Without one of our own, the browser would fetch each page's icon from the internet.
FAVICON = (
    f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="5" cy="11" r="4.5" fill="{TRAIN}"/>'
    f'<path d="M11 0l5 5-5 5-5-5z" fill="{TEST}"/></svg>'
)
# Less padding puts the picture on the first screen. On a server's first visit, Streamlit draws the sidebar before it
# is told the width. A table's own download would not neutralise formulas. A tab is empty while it loads, and the page
# would jump if it shrank.
STYLE = """<style>
[data-testid=stMainBlockContainer] {padding: 2.6rem min(3rem, 4vw) 4rem}
[data-testid=stSidebar][data-collapsed=false] {max-width: 220px}
[data-testid=stDataFrame] button[aria-label="Download as CSV"] {display: none}
[data-testid=stTabs] {min-height: 90vh}
</style>"""


def _file(page: str) -> str:
    return f"pages/{page}.py"


def _navigation() -> StreamlitPage:
    st.set_page_config(page_icon=FAVICON, layout="wide", initial_sidebar_state=220)
    groups = {
        group: [
            st.Page(_file(page), title=title, icon=f":material/{icon}:", url_path=page, default=page == "fit")
            for page, (title, icon) in pages.items()
        ]
        for group, pages in PAGES.items()
    }
    return st.navigation(groups, expanded=True)


def run() -> None:
    page = _navigation()
    st.session_state["routed_to"] = page.url_path
    try:
        page.run()
    except InputError as error:
        show_error(error)
    except Exception:
        if st.get_option("client.showErrorDetails") == "full" or st.get_option("global.appTest"):
            raise
        logging.getLogger(__name__).exception("A page failed")
        show_error("This page failed, which is a bug in edrcore. Your data and settings are kept; the log has details.")


def begin(title: str) -> None:
    """The first call of every page."""
    server_queue()
    path = st.session_state.pop("routed_to", None)
    if path is None:
        # Until st.navigation has been called once, Streamlit runs a file in pages/ by itself, without app.py.
        path = _navigation().url_path
    follow_address(path or "fit")
    st.html(STYLE)
    st.title(title, anchor=False)
    with st.container():
        for notice in visit().notices:
            show_warning(notice)


def link_to(page: str, label: str, icon: str | None = None, **parameters: object) -> None:
    """A link to another page, which keeps the data and the settings. `parameters` set that page's linked controls."""
    link = {name: as_text(value) for name, value in parameters.items()}
    shared = write_link(current_source(), current_settings()) if link else {}
    st.page_link(_file(page), label=label, icon=icon, query_params=shared | link)


def open_button(label: str, source: Source, settings: Settings, page: str = "fit", key: str | None = None) -> None:
    """A button that opens `page` on built-in data and settings."""
    if st.button(label, key=key, icon=":material/arrow_forward:"):
        st.switch_page(_file(page), query_params=write_link(source, settings))


def data_line() -> None:
    """One line on the current data, with the way to change it."""
    problem = current_problem()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{plain(current_source().title)}** · {len(problem.X):,} training rows, {len(problem.X_test):,} test "
            f"rows, {problem.X.shape[1]:,} features · predicting {plain(problem.target)}",
            width="content",
        )
        link_to("data", "Change data", ":material/table:")
