"""What one visitor has chosen. It outlives page changes, and the address mirrors it."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from edrcore.assess.metrics import Metric
from edrcore.results import Settings
from edrcore.tables.datasets.sources import ExampleSource, Source
from edrcore.tables.problem import Problem, Task
from edrcore.ui.runtime.kept import Kept
from edrcore.ui.runtime.links import (
    SHARED_NAMES,
    applicable,
    read_link,
    read_measures,
    travels,
    write_link,
    write_measures,
)

NOT_IN_LINKS = (
    "Uploads and choices of columns do not travel in links, and none are kept for this browser, so built-in data is "
    "shown instead. Choose the data again on the Data page."
)


@dataclass(frozen=True)
class Data:
    """Names a problem: equal exactly when the problems are."""

    source: Source
    seed: int | None  # None if the rows do not depend on it


@dataclass(frozen=True)
class Own:
    """The browser's latest data that no link can carry, and the link that holds the settings used on it."""

    source: Source
    link: dict[str, str]


OWN: Kept[Own | None] = Kept("data and settings", Own | None, lambda: None)


@dataclass(eq=False)
class Visit:
    source: Source = field(default_factory=ExampleSource)
    settings: Settings = field(default_factory=Settings)
    own: Source | None = None  # the last data that no link can carry, for which `example=own` stands
    page: str = ""
    page_links: dict[str, dict[str, str]] = field(default_factory=dict)  # each page's own parameters
    address: dict[str, str] | None = None  # the link as it was last read or written
    overwritten: list[dict[str, str] | None] = field(default_factory=list)  # the latest addresses before that one
    link: dict[str, str] | None = None  # the same, as this app would write it
    notices: list[str] = field(default_factory=list)  # about the link; they stay until the visitor moves on
    touched: str | None = None  # the key of the control that was last changed on this page
    drawn: tuple[Data, Problem] | None = None
    measures: dict[Task, Metric] = field(default_factory=dict)


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]


def current_source() -> Source:
    return visit().source


def current_settings() -> Settings:
    return visit().settings


def current_data() -> Data:
    return _data_of(current_source())


def _data_of(source: Source) -> Data:
    return Data(source, current_settings().random_state if source.random else None)


def _draw(source: Source) -> Problem:
    here, data = visit(), _data_of(source)
    if here.drawn is None or here.drawn[0] != data:
        here.drawn = data, source.draw(here.settings.random_state)
    return here.drawn[1]


def current_problem() -> Problem:
    return _draw(current_source())


def set_source(source: Source) -> None:
    """Raises InputError, and changes nothing, if the source gives no problem.

    Uploads start on the flexible learner, and built-in data on the linear one, as in the paper.
    """
    _draw(source)
    if source.private != current_source().private:
        visit().settings = applicable(replace(current_settings(), learner="flexible" if source.private else "linear"))
    if source != current_source():
        visit().settings = replace(current_settings(), threshold=None, flagged_class=None)
    visit().source = source
    if not travels(source):
        visit().own = source
    write_address()


def change_settings(**changes: Any) -> None:
    visit().settings = applicable(replace(current_settings(), **changes))
    write_address()


def change_measure(task: Task, metric: Metric) -> None:
    visit().measures[task] = metric
    write_address()


def page_link() -> dict[str, str]:
    return visit().page_links.setdefault(visit().page, {})


def shared_link() -> dict[str, str]:
    return write_link(current_source(), current_settings()) | write_measures(visit().measures)


def current_link() -> dict[str, str]:
    return shared_link() | page_link()


def write_address() -> None:
    """Each write is an entry in the browser's history, so only a change is written."""
    here, link = visit(), current_link()
    if here.source is here.own:
        OWN.set(Own(here.source, shared_link()))
    if link != here.link:
        here.overwritten = [*here.overwritten[-20:], here.address]
        here.address = here.link = link
        st.query_params.from_dict(link)


def _is_outdated(link: dict[str, str]) -> bool:
    """Until a busy server's new address reaches the browser, its polls bring the old one, and would undo the change."""
    context = get_script_run_ctx()
    return link in visit().overwritten and not (context and context.is_history_navigation)


def follow_address(page: str) -> None:
    """Take on a link that this visit did not write. An empty one, as from the navigation, changes nothing.

    A visit that starts from an empty one takes up the browser's own data where it was left.
    """
    here, address = visit(), st.query_params.to_dict()
    link = own.link if not address and not here.page and (own := OWN.get()) else address
    if page != here.page:
        here.page, here.address, here.notices, here.touched = page, None, [], None
        here.overwritten = []
    faulty = False
    if link and link != here.address and not _is_outdated(link):
        here.address, here.notices = link, []
        source, here.settings = read_link(link, here.notices)
        here.measures = read_measures(link, here.notices)
        if source is None and here.own is None:
            if (own := OWN.get()) is None:
                here.notices.append(NOT_IN_LINKS)
            else:
                here.own = own.source
        here.source = source or here.own or here.source
        here.page_links[page] = {name: text for name, text in address.items() if name not in SHARED_NAMES}
        faulty = bool(here.notices)
    here.link = None if faulty else current_link()
    if not address:
        here.address = here.link
    write_address()
