import os
import sys

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

# Threads that wait for a busy core are many times slower than one. The variables reach what is loaded or started later.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
threadpool_limits(1)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _store_away_from_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EDR_STORE", str(tmp_path_factory.mktemp("store")))
        patch.delenv("EDR_KEEP_HOURS", raising=False)
        yield


@pytest.fixture(autouse=True)
def _restore_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script there, and any process that a later test spawned would run it."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


def pytest_xdist_auto_num_workers():
    """Logical cores, where xdist would count physical ones."""
    return min(os.cpu_count() or 1, 8)
