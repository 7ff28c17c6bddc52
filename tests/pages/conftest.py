import time
from pathlib import Path

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from edrcore.ui.runtime import jobs

APP = Path(__file__).parents[2] / "app.py"


def texts(*groups):
    return " ".join(element.value for group in groups for element in group)


def alerts(app):
    return texts(app.success, app.info, app.warning, app.error)


def downloads(app):
    return [button.label for button in app.get("download_button")]


def upload(app, box, content, name="file.csv"):
    """`box` is the name that the page gave to `file_box`."""
    (found,) = (each for each in app.file_uploader if each.key.startswith(f"{box} file "))
    found.set_value([(name, content, "")] if found.proto.multiple_files else (name, content, "")).run()
    assert not app.exception
    return app


def _is_working(app, label):
    return any(str(button.key).startswith(f"cancel {label}") for button in app.button)


def _settle(app, timeout=120, label=""):
    deadline = time.monotonic() + timeout
    app.run()
    while not app.exception and _is_working(app, label):
        slots = {name: app.session_state[name] for name in app.session_state if name.startswith(f"slot {label}")}
        jobs = [slot.job for slot in slots.values() if slot.job and not slot.cancelled]
        assert all(job.ended.wait(deadline - time.monotonic()) for job in jobs), "the background work did not end"
        app.run()
    assert not app.exception
    return app


@pytest.fixture
def settle():
    """`settle(app)` reruns whenever background work ends, as a browser's polls would, until there is none."""
    return _settle


@pytest.fixture
def visit(monkeypatch):
    """`visit("compare", example="2")` is a new visitor who follows that link. AppTest has no server for `st.App`."""
    monkeypatch.setattr(st, "App", lambda main, **_: main())
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    monkeypatch.setattr(jobs, "MAX_CORES", 1)  # each worker takes seconds to start
    # Each AppTest would search every installed package for components, which takes longer than most pages do.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)

    def visit(page="fit", **link):
        app = AppTest.from_file(APP, default_timeout=60)
        app.query_params.update({name: str(value) for name, value in link.items()})
        return app.switch_page(f"pages/{page}.py")

    return visit


@pytest.fixture
def open_page(visit):
    """The same, once the page has its results."""
    return lambda page="fit", **link: _settle(visit(page, **link))
