import os

import pytest
from streamlit import net_util

from edrcore.cli import main
from edrcore.ui.runtime import serve


@pytest.fixture(autouse=True)
def _leave_this_process_as_it_is(monkeypatch):
    monkeypatch.setattr(net_util, "get_external_ip", net_util.get_external_ip)
    monkeypatch.setattr(serve.signal, "signal", lambda *_: None)


def test_edr_app_passes_flags_on_and_never_looks_up_its_public_address(monkeypatch):
    launched, requests = [], []
    monkeypatch.setattr(net_util, "_make_blocking_http_get", lambda url, timeout: requests.append(url))
    monkeypatch.setattr(serve.cli, "main", lambda args, prog_name: launched.append(args))
    assert main(["app", "--server.port", "8600"]) == 0
    assert launched == [["run", str(serve.app_file()), "--server.port", "8600"]]
    assert serve.app_file().exists()
    assert net_util.get_external_ip() is None
    assert requests == []


@pytest.mark.parametrize(
    ("flags", "hosts"),
    [
        ([], None),
        (["--server.address=localhost"], None),
        (["--server.address", "0.0.0.0"], "*"),
        (["--server.port", "8600", "--server.address=192.168.0.2"], "*"),
    ],
)
def test_serving_a_network_lifts_the_limit_on_host_names(monkeypatch, flags, hosts):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(serve.cli, "main", lambda args, prog_name: None)
    serve.serve(flags)
    assert os.environ.get("STREAMLIT_SERVER_ALLOWED_HOSTS") == hosts
