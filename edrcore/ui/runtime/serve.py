"""What `edr app` does: `streamlit run` on the app, with the workers started before anyone arrives."""

from functools import cache
from pathlib import Path

from streamlit import net_util
from streamlit.web import cli

import edrcore
from edrcore.ui.runtime.jobs import server_queue


def app_file() -> Path:
    """The wheel's copy, or else the checkout's."""
    package = Path(edrcore.__file__).parent
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def serve(flags: list[str]) -> None:
    # Serving a network, Streamlit would ask a host on the internet for this machine's address. No option stops that.
    net_util.get_external_ip = cache(lambda: None)
    server_queue()
    cli.main(["run", str(app_file()), *flags], prog_name="streamlit")
