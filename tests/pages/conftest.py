import time
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

APP = Path(__file__).parents[2] / "app.py"


def _settle(app, timeout=120, label=""):
    deadline = time.monotonic() + timeout
    app.run()
    while not app.exception and any(str(button.key).startswith(f"cancel {label}") for button in app.button):
        assert time.monotonic() < deadline, "the page's background work did not end"
        time.sleep(0.3)
        app.run()
    assert not app.exception
    return app


@pytest.fixture
def settle():
    """`settle(app)` reruns until background work has ended, as a browser's polls would."""
    return _settle


@pytest.fixture
def open_page():
    """`open_page("compare", example="2")` is a new visitor who follows that link and waits for the results."""

    def open_page(page="fit", **link):
        app = AppTest.from_file(APP, default_timeout=60)
        app.query_params.update({name: str(value) for name, value in link.items()})
        return _settle(app.switch_page(f"pages/{page}.py"))

    return open_page
