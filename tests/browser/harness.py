"""A real server and a real browser, for tests and benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))
EDR_APP = (sys.executable, "-c", "import sys, edrcore.cli; sys.exit(edrcore.cli.main())", "app")
QUIET = "gpu", "quic", "background-networking", "component-update", "sync"
SERVER_ENV = {}


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen
    store: Path


@contextmanager
def serve(command=STREAMLIT_RUN, cwd=ROOT, port=None, store=None):
    """A restart gives the same `port` and `store`."""
    port = port or free_port()
    flags = [f"--server.port={port}", "--server.headless=true"]
    with TemporaryDirectory() as fresh:
        env = {"PYTHONPATH": str(ROOT), "EDR_STORE": str(store or fresh), **SERVER_ENV}
        with listening([*command, *flags], port, cwd, **env) as process:
            yield Server(f"http://127.0.0.1:{port}", process, Path(store or fresh))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def listening(command, port, cwd, **env):
    """The command's process, once it listens on the port."""
    process = subprocess.Popen(command, cwd=cwd, env=os.environ | env, stdout=sys.__stderr__)
    try:
        deadline = time.monotonic() + 120
        while not _listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The server did not start.")
            time.sleep(0.05)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(20)
        finally:
            process.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def launch_chromium(playwright):
    """The system's Chromium, or else Playwright's own."""
    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
    # The proxy's test needs a public name. No other resolves, so that a page can reach nothing off this machine.
    flags.append("--host-resolver-rules=MAP *.example.org 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def picture(page):
    return page.locator(".js-plotly-plot").first


def label_boxes(page):
    """Once all are there: they appear in any order, so until then the second may not be the second row's."""
    boxes = page.locator(".st-key-label-rows input")
    expect(boxes).to_have_count(30)
    return boxes


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()


def idle(page):
    """Wait until the page's script has run to its end. Background work may go on."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def n_entries(page):
    idle(page)
    return page.evaluate("history.length")


def follow(page, link):
    """As Back or Forward would. Loading the app again costs a browser several times what drawing a page does."""
    idle(page)
    script = """link => {
        document.querySelector("#masthead").className = "old"
        history.pushState(null, "", link)
        dispatchEvent(new PopStateEvent("popstate"))
    }"""
    page.evaluate(script, link)
    expect(page.locator("#masthead:not(.old)")).to_be_attached()


def upload(page, files, first_box=0):
    """Gives one file to each box without waiting in between, and then waits for them all to be read."""
    expect(page.locator("input[type=file]")).to_have_count(2)  # they appear in any order
    for at, (name, content) in enumerate(files.items(), first_box):
        file = {"name": name, "mimeType": "text/csv", "buffer": content}
        page.locator("input[type=file]").nth(at).set_input_files(file)
    for name in files:
        expect(page.get_by_text(re.compile(rf"{name}\s+has \d+ rows"))).to_be_visible()


def upload_pair(page, train, test):
    """Two frames, on the Data page."""
    upload(page, {"train.csv": train.to_csv(index=False).encode(), "test.csv": test.to_csv(index=False).encode()})
    expect(page.get_by_text("Ready:")).to_be_visible()


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def opens_a_session(url, name):
    """Whether the app, when called by this name, accepts the connection that every page needs."""
    headers = {"Host": name, "Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers | {"Sec-WebSocket-Key": "A" * 22 + "=="})
        return {101: True, 403: False}[connection.getresponse().status]
