"""The navigation, and what every page starts with."""

import json
import logging
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from edrcore.errors import InputError
from edrcore.present.figures.style import TEST, TRAIN
from edrcore.results import Fitted, Settings
from edrcore.tables.datasets.sources import Source
from edrcore.ui.controls import set_linked
from edrcore.ui.runtime.keeping import keep_work
from edrcore.ui.runtime.kept import browser
from edrcore.ui.runtime.links import SHARED_NAMES, as_text, write_link
from edrcore.ui.runtime.state import (
    current_link,
    current_problem,
    current_source,
    shared_link,
    visit,
)
from edrcore.ui.runtime.waiting import Outcome
from edrcore.ui.text import plain, show_error, show_warning

# Each page's path, which is also its file's name in pages/, with its title and icon. The home page is Fit.
PAGES = {
    "Your analysis": {
        "data": ("Data", "table"),
        "fit": ("Fit", "scatter_plot"),
        "predictions": ("Predictions", "edit_note"),
        "changes": ("What changed", "waterfall_chart"),
        "diagnostics": ("Diagnostics", "stethoscope"),
        "later": ("Later files", "event_repeat"),
        "compare": ("Compare", "leaderboard"),
    },
    "The lessons": {
        "why_weight": ("Why weight?", "balance"),
        "high_dimensions": ("High dimensions", "deployed_code"),
        "find_projection": ("Find the projection", "explore"),
        "when_it_misleads": ("When it misleads", "report"),
        "mix_or_rule": ("Mix or rule?", "call_split"),
        "label_worth": ("What is a label worth?", "label"),
    },
    "The papers": {
        "method": ("Method", "function"),
        "studies": ("Studies", "science"),
        "validation": ("Cross-validation under shift", "rule"),
    },
}
# Without one of our own, the browser would fetch each page's icon from the internet.
FAVICON = (
    f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="5" cy="11" r="4.5" fill="{TRAIN}"/>'
    f'<path d="M11 0l5 5-5 5-5-5z" fill="{TEST}"/></svg>'
)
PURPOSE = "Predict for rows that differ from your training rows, and learn whether to trust the result."
STYLE = f"<style>{Path(__file__).with_name('style.css').read_text()}</style>"
NEW_TABS = Path(__file__).with_name("new_tabs.js").read_text()


def _file(page: str) -> str:
    return f"pages/{page}.py"


def show_page() -> None:
    """The page that the address names, with the navigation and all else that every page has."""
    st.set_page_config(page_icon=FAVICON, layout="wide", initial_sidebar_state=220)
    groups = {
        group: [
            st.Page(_file(page), title=title, icon=f":material/{icon}:", url_path=page, default=page == "fit")
            for page, (title, icon) in pages.items()
        ]
        for group, pages in PAGES.items()
    }
    page = st.navigation(groups, expanded=True)
    st.html(STYLE)
    try:
        keep_work(page.url_path or "fit")
        _masthead()
        page.run()
        browser().save()
    except InputError as error:
        show_error(error)
    except Exception:
        if st.get_option("client.showErrorDetails") == "full" or st.get_option("global.appTest"):
            raise
        logging.getLogger(__name__).exception("A page failed")
        show_error("This page failed, which is a bug in edrcore. Your data and settings are kept; the log has details.")


def begin(title: str) -> None:
    """The first call of every page. Those of the analysis point to the next, once there is a fit."""
    steps = PAGES["Your analysis"]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False)
        if after := dict(pairwise(list(steps)[1:])).get(visit().page):
            link_to(after, f"Next: {steps[after][0]}", ":material/arrow_forward:")
    with st.container():
        for notice in visit().notices:
            show_warning(notice)


def _masthead() -> None:
    """The product's name, and the scripts that complete links and the empty address which the navigation leaves.

    Filling in the address through `st.query_params` would add a second entry to the browser's history.
    """
    link = json.dumps(f"?{urlencode(current_link())}")
    script = f"if (!location.search) history.replaceState(null, '', {link});\n({NEW_TABS})({sorted(SHARED_NAMES)})"
    st.html(
        f'<p id="masthead" data-page="{visit().page}"><b>edrcore</b> {PURPOSE}</p><script>{script}</script>',
        unsafe_allow_javascript=True,
    )


def link_to(page: str, label: str, icon: str | None = None, **parameters: object) -> None:
    """A link to another page, which keeps the data and the settings. `parameters` set that page's linked controls."""
    if page == visit().page and parameters:  # a link back to a recent address would be taken for a late poll
        st.button(label, icon=icon, type="tertiary", on_click=set_linked, kwargs=parameters)
        return
    link = {name: as_text(value) for name, value in parameters.items()}
    shared = shared_link() if link else {}
    st.page_link(_file(page), label=label, icon=icon, query_params=shared | link)


def button_to(page: str, label: str, icon: str, *, primary: bool = False, **parameters: object) -> None:
    """A link that looks like a button. A real one, with `st.switch_page`, leaves a false history entry."""
    with st.container(key=f"link-button-{'primary-' * primary}{label}", width="content"):
        link_to(page, label, icon, **parameters)


def open_button(label: str, source: Source, settings: Settings) -> None:
    """A link that opens the Fit page on built-in data and settings."""
    with st.container(key=f"link-button-{label}", width="content"):
        link = write_link(source, settings)
        st.page_link(_file("fit"), label=label, icon=":material/arrow_forward:", query_params=link)


def data_line(fit: Outcome[Fitted] | None = None) -> None:
    """One line on the data, with the way to change it. A stale fit keeps its own data's name."""
    if fit is not None and fit.latest is not None and fit.data is not None:
        source, problem = fit.data.source, fit.latest.problem
    else:
        source, problem = current_source(), current_problem()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{plain(source.title)}** · {len(problem.X):,} training rows, {len(problem.X_test):,} test "
            f"rows, {problem.X.shape[1]:,} features · predicting {plain(problem.target)}",
            width="content",
        )
        link_to("data", "Change data", ":material/table:")


def show_stale(fit: Outcome[Fitted]) -> None:
    """Say so if the result below is not the one that was last asked for."""
    place = st.container()
    if not fit.stale or fit.data is None:
        return
    source, text = fit.data.source, f", not for {plain(current_source().title)}"
    if source.title == current_source().title:
        text = " with earlier " + ("settings" if source == current_source() else "choices of rows or columns")
    place.warning(f"Stale: this is the last result, for {plain(source.title)}{text}.", icon=":material/history:")
