import os

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

threadpool_limits(1)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _store_away_from_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EDR_STORE", str(tmp_path_factory.mktemp("store")))
        patch.delenv("EDR_KEEP_HOURS", raising=False)
        yield


def pytest_xdist_auto_num_workers():
    """One more than the cores, as page and browser tests spend much of their time waiting."""
    return min((os.cpu_count() or 1) + 1, 8)
