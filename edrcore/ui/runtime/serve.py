"""What `edr app` does: `streamlit run` on the app, with the workers started before anyone arrives."""

import argparse
import os
from contextlib import closing
from functools import cache
from pathlib import Path

from streamlit import net_util
from streamlit.web import cli

import edrcore
from edrcore.ui.runtime.jobs import server_queue
from edrcore.ui.runtime.kept import LOOPBACK


def app_file() -> Path:
    """The wheel's copy, or else the checkout's."""
    package = Path(edrcore.__file__).parent
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def _address(flags: list[str]) -> str:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--server.address", dest="address", default=os.getenv("STREAMLIT_SERVER_ADDRESS", LOOPBACK[0]))
    return parser.parse_known_args(flags)[0].address


def serve(flags: list[str]) -> None:
    # Serving a network, Streamlit would ask a host on the internet for this machine's address. No option stops that.
    net_util.get_external_ip = cache(lambda: None)
    if _address(flags) not in LOOPBACK:
        # config.toml admits only this machine's own names. A class arrives under names that cannot be known here.
        os.environ.setdefault("STREAMLIT_SERVER_ALLOWED_HOSTS", "*")
    with closing(server_queue()):  # or Python would wait for running tasks before it exits
        cli.main(["run", str(app_file()), *flags], prog_name="streamlit")
