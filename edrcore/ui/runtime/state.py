"""What one visitor has chosen. It outlives page changes, and the address mirrors it."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from edrcore.analysis import Settings
from edrcore.data.datasets.sources import ExampleSource, Source
from edrcore.data.problem import Problem
from edrcore.ui.runtime.links import SHARED_NAMES, read_link, travels, write_link

NOT_IN_LINKS = (
    "Uploads and choices of columns do not travel in links, or outlast a reload, so built-in data is shown instead. "
    "Choose the data again on the Data page."
)


@dataclass(eq=False)
class Visit:
    source: Source = field(default_factory=ExampleSource)
    settings: Settings = field(default_factory=Settings)
    page: str = ""
    page_links: dict[str, dict[str, str]] = field(default_factory=dict)  # each page's own parameters
    written: dict[str, str] | None = None  # the link as it was last put in the address
    notices: list[str] = field(default_factory=list)  # about the link; they stay until the visitor moves on
    touched: str | None = None  # the key of the control that was last changed on this page
    drawn: tuple[tuple[Source, int | None], Problem] | None = None


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]


def current_source() -> Source:
    return visit().source


def current_settings() -> Settings:
    return visit().settings


def data_key() -> tuple[Source, int | None]:
    """Equal exactly when the current problem is."""
    return _key_of(current_source())


def _key_of(source: Source) -> tuple[Source, int | None]:
    return source, current_settings().random_state if source.random else None


def _draw(source: Source) -> Problem:
    here, key = visit(), _key_of(source)
    if here.drawn is None or here.drawn[0] != key:
        here.drawn = key, source.draw(here.settings.random_state)
    return here.drawn[1]


def current_problem() -> Problem:
    return _draw(current_source())


def set_source(source: Source) -> None:
    """Raises InputError, and changes nothing, if the source gives no problem."""
    _draw(source)
    visit().source = source
    write_address()


def change_settings(**changes: Any) -> None:
    visit().settings = replace(current_settings(), **changes)
    write_address()


def page_link() -> dict[str, str]:
    return visit().page_links.setdefault(visit().page, {})


def write_address() -> None:
    here = visit()
    here.written = write_link(here.source, here.settings) | page_link()
    if st.query_params.to_dict() != here.written:
        st.query_params.from_dict(here.written)


def follow_address(page: str) -> None:
    """Take on a link that this visit did not write."""
    here, link = visit(), st.query_params.to_dict()
    if page != here.page:
        here.page, here.notices, here.touched = page, [], None
    if link and link != here.written:  # the navigation empties the link, which must not undo the visitor's choices
        here.notices = []
        source, here.settings = read_link(link, here.notices)
        if source is not None:
            here.source = source
        elif travels(here.source):
            here.notices.append(NOT_IN_LINKS)
        here.page_links[page] = {name: text for name, text in link.items() if name not in SHARED_NAMES}
    write_address()
