from functools import partial

from edrcore.studies.engine.plan import Plan


def test_a_plan_combines_its_parts_in_order_and_reports_progress():
    seen = []
    plan = Plan([partial(pow, 2, power) for power in range(3)], list)
    assert plan.run(lambda done, total: seen.append((done, total))) == [1, 2, 4]
    assert seen == [(1, 3), (2, 3), (3, 3)]
