"""A real server and a real browser, for tests and benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))
EDR_APP = (sys.executable, "-c", "import sys, edrcore.cli; sys.exit(edrcore.cli.main())", "app")
QUIET = "gpu", "quic", "background-networking", "component-update", "sync"


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen


@contextmanager
def serve(command=STREAMLIT_RUN, cwd=ROOT, checkout=ROOT, port=None, store=None):
    """`checkout` is the folder from which the server imports edrcore. A restart gives the same `port` and `store`."""
    port = port or free_port()
    flags = [f"--server.port={port}", "--server.headless=true"]
    with TemporaryDirectory() as fresh:
        env = {"PYTHONPATH": str(checkout), "EDR_STORE": str(store or fresh)}
        with listening([*command, *flags], port, cwd, **env) as process:
            yield Server(f"http://127.0.0.1:{port}", process)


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
    flags.append("--host-resolver-rules=MAP *.example.org 127.0.0.1")  # public names for the proxy's test
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def picture(page):
    return page.locator(".js-plotly-plot").first


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()


def idle(page):
    """Wait until the page's script has run to its end. Background work may go on."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def upload(page, at, name, content):
    page.locator("input[type=file]").nth(at).set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
    expect(page.get_by_text(re.compile(rf"{name}\s+has \d+ rows"))).to_be_visible()
