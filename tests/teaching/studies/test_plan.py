from functools import partial

import pytest
from joblib import parallel_config

from edrcore.teaching.studies.engine.plan import Plan


@pytest.mark.parametrize("backend", ["sequential", "threading", "multiprocessing"])
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_plan_combines_its_parts_in_order_and_reports_progress(backend):
    seen = []
    plan = Plan([partial(pow, 2, power) for power in range(3)], list)
    with parallel_config(backend, n_jobs=2):
        assert plan.run(lambda done, total: seen.append((done, total))) == [1, 2, 4]
    assert seen == [(1, 3), (2, 3), (3, 3)]
