"""The server round the pages: how `edr app` starts it, what it does between visits, and what it sends with a page."""

import argparse
import asyncio
import os
import signal
import sys
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import cache
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import net_util
from streamlit.web import cli
from streamlit.web.server.server_util import get_display_address, get_url

import edrcore
from edrcore.ui.runtime.disk import sweep
from edrcore.ui.runtime.jobs import server_queue
from edrcore.ui.runtime.kept import LOOPBACK, cookie_name, secret_in, serves_others
from edrcore.ui.runtime.visitors import end_abandoned_sessions

TIDY_EVERY = 10.0  # seconds
PLOTLY = next(Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js")).name


def app_file() -> Path:
    """The wheel's copy, or else the checkout's."""
    package = Path(edrcore.__file__).parent
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def serve(flags: list[str]) -> None:
    # Serving a network, Streamlit would ask a host on the internet for this machine's address. No option stops that.
    net_util.get_external_ip = cache(lambda: None)
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--server.address", dest="address", default=os.getenv("STREAMLIT_SERVER_ADDRESS", LOOPBACK[0]))
    if parser.parse_known_args(flags)[0].address not in LOOPBACK:
        # config.toml admits only this machine's own names. A class arrives under names that cannot be known here.
        os.environ.setdefault("STREAMLIT_SERVER_ALLOWED_HOSTS", "*")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # or the workers' locks are reported as leaked
    cli.main(["run", str(app_file()), *flags], prog_name="streamlit")


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """The workers start before anyone arrives, and are killed at the end, or Python would wait for their tasks."""
    if not st.get_option("server.headless"):  # Streamlit opens a browser only for a plain script
        address = get_url(get_display_address(st.get_option("server.address")))
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)
    tidying = asyncio.create_task(_keep_tidy())
    with closing(server_queue()):
        yield
    tidying.cancel()


async def _keep_tidy() -> None:
    while True:
        await asyncio.to_thread(sweep)
        end_abandoned_sessions()
        await asyncio.sleep(TIDY_EVERY)


def with_page_headers(app: ASGIApp) -> ASGIApp:
    """Send each page with the cookie that claims the browser's work, and with the advice to fetch Plotly at once.

    Streamlit would ask for Plotly, which is twice its own size, only when the first chart arrives.
    """

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                preload = f"<./static/js/{PLOTLY}>; rel=modulepreload"
                message["headers"] = [*message["headers"], (b"set-cookie", _cookie(scope)), (b"link", preload.encode())]
            await send(message)

        is_page = scope.get("method") == "GET" and "text/html" in Request(scope).headers.get("accept", "")
        await app(scope, receive, send_with_headers if is_page else send)

    return wrapped


def _cookie(scope: Scope) -> bytes:
    """A strict one would not come with a link from another site, and would then be replaced."""
    cookie = f"{cookie_name()}={secret_in(Request(scope).cookies)}; Path=/; HttpOnly; SameSite=Lax"
    lifetime = "" if serves_others() else "; Max-Age=34560000"  # the 400 days that browsers allow
    return (cookie + lifetime + "; Secure" * (scope["scheme"] == "https")).encode()
