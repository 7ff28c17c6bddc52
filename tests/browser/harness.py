"""A real server and a real browser, for tests and benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))
EDR_APP = (sys.executable, "-c", "import sys, edrcore.cli; sys.exit(edrcore.cli.main())", "app")
QUIET = "gpu", "quic", "background-networking", "component-update", "sync"


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen


@contextmanager
def serve(command=STREAMLIT_RUN, cwd=ROOT):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = [f"--server.port={port}", "--server.headless=true"]
    process = subprocess.Popen([*command, *flags], cwd=cwd, stdout=sys.__stderr__)
    try:
        deadline = time.monotonic() + 120
        while not _listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The server did not start.")
            time.sleep(0.05)
        yield Server(f"http://127.0.0.1:{port}", process)
    finally:
        process.kill()
        process.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def launch_chromium(playwright):
    """The system's Chromium, or else Playwright's own."""
    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
