import os
import time
from functools import partial

import psutil
import pytest

from edrcore.errors import InputError
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.ui.runtime import jobs
from tests.ui import work


class Visitor:
    present = True

    def __call__(self):
        return self.present


@pytest.fixture(scope="module")
def queue():
    queue = jobs.JobQueue(2)
    yield queue
    queue.close()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def ended(job):
    assert job.ended.wait(60)
    return job


def running(gate):
    return gate.with_suffix(".running").exists()


def test_a_call_reports_progress_and_then_its_result(queue, tmp_path):
    job = queue.submit(Visitor(), partial(work.hold, tmp_path / "gate"))
    until(lambda: job.share == 0.5)
    assert job.result() is None
    (tmp_path / "gate").touch()
    assert ended(job).complete
    assert job.result() == "gate"


def test_workers_use_one_thread(queue):
    assert ended(queue.submit(Visitor(), work.blas_threads)).result() == {1}


def test_shared_work_is_done_once_and_private_work_is_not_kept(queue):
    def twice(key):
        return {ended(queue.submit(Visitor(), work.stamp, key=key)).result() for _ in range(2)}

    assert len(twice("shared")) == 1
    assert len(twice(None)) == 2


def test_the_cache_drops_the_least_recently_used(queue, monkeypatch):
    monkeypatch.setattr(jobs, "CACHE_BYTES", 2500)
    for key in "a", "b", "a", "c":
        ended(queue.submit(Visitor(), partial(work.echo, bytes(1000)), key=key))
    assert [key for key in "abc" if queue.join(Visitor(), key)] == ["a", "c"]


def test_shared_work_goes_on_until_the_last_visitor_has_gone(queue, tmp_path):
    gate, first, second = tmp_path / "gate", Visitor(), Visitor()
    job = queue.submit(first, partial(work.hold, gate), key=gate)
    assert queue.submit(second, partial(work.hold, gate), key=gate) is job
    until(lambda: running(gate))
    queue.leave(first, job)
    assert not job.ended.is_set()
    second.present = False  # a closed tab
    assert ended(job).abandoned
    until(lambda: not running(gate))
    assert queue.join(Visitor(), gate) is None


@pytest.mark.parametrize(
    ("task", "message"), [(work.refuse, "Too few rows. Give more."), (work.bug, "KeyError"), (work.crash, "cut off")]
)
def test_a_failure_touches_no_other_job(queue, tmp_path, task, message):
    other = queue.submit(Visitor(), partial(work.hold, tmp_path / "gate"))
    failed = ended(queue.submit(Visitor(), task, key=task))
    assert message in failed.error
    assert "secret" not in failed.error
    assert queue.join(Visitor(), task) is None
    (tmp_path / "gate").touch()
    assert ended(other).result() == "gate"


def test_a_study_gives_partial_results_and_leaves_room_for_quick_work(queue, tmp_path):
    gates = [tmp_path / name for name in "abc"]
    study = queue.submit(Visitor(), Plan([partial(work.hold, gate) for gate in gates], "".join), pace="slow")
    gates[0].touch()
    until(lambda: running(gates[1]))
    assert study.result() == "a"
    assert ended(queue.submit(Visitor(), partial(work.echo, 1))).result() == 1
    assert not running(gates[2])
    for gate in gates:
        gate.touch()
    assert ended(study).result() == "abc"


def test_quick_work_goes_first_and_knows_its_place(queue, tmp_path, monkeypatch):
    gates = [tmp_path / name for name in "ab"]
    for gate in gates:
        queue.submit(Visitor(), partial(work.hold, gate))
    until(lambda: all(map(running, gates)))
    slow, first, second = (queue.submit(Visitor(), work.stamp, pace=pace) for pace in ("slow", "quick", "quick"))
    assert [queue.n_ahead(job) for job in (first, second, slow)] == [0, 1, 2]
    monkeypatch.setattr(jobs, "MAX_JOBS", 5)
    with pytest.raises(InputError, match="too much work"):
        queue.submit(Visitor(), work.stamp)
    gates[0].touch()
    assert ended(first).result() < ended(second).result() < ended(slow).result()
    gates[1].touch()


def test_a_cancelled_task_that_will_not_stop_loses_its_worker(queue, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "GRACE", 0)
    visitor = Visitor()
    stuck = queue.submit(visitor, Plan([partial(work.hold, tmp_path / "gate")], list), pace="slow")
    until(lambda: running(tmp_path / "gate"))
    queue.leave(visitor, stuck)
    # Slow work has one place here, so this runs only once the stuck task has gone.
    assert ended(queue.submit(visitor, partial(work.echo, 1), pace="slow")).result() == 1


def test_an_idle_worker_that_dies_costs_no_job():
    queue = jobs.JobQueue(1)
    first = psutil.Process(ended(queue.submit(Visitor(), work.process_id)).result())
    time.sleep(0.2)  # until it is idle
    first.kill()
    job = ended(queue.submit(Visitor(), work.process_id))
    queue.close()
    assert job.complete
    assert job.result() != first.pid


def test_the_server_does_quick_shared_work_itself_while_no_worker_is_ready(monkeypatch):
    monkeypatch.setattr(jobs.JobQueue, "_drive", lambda *_: None)
    queue = jobs.JobQueue(2, stand_in=True)
    private, slow = queue.submit(Visitor(), work.stamp), queue.submit(Visitor(), work.stamp, key="slow", pace="slow")
    assert ended(queue.submit(Visitor(), work.process_id, key="quick")).result() == os.getpid()
    assert private.n_started == slow.n_started == 0
    queue.close()


def test_no_worker_starts_until_one_is_needed_or_all_is_quiet(monkeypatch):
    started = []
    monkeypatch.setattr(jobs.JobQueue, "_drive", lambda queue, place: started.append(queue))
    monkeypatch.setattr(jobs, "QUIET", 1000)
    queue = jobs.JobQueue(2, stand_in=True)
    for pace in ("quick", "light"):
        assert ended(queue.submit(Visitor(), work.process_id, key=pace, pace=pace)).result() == os.getpid()
    assert not started
    queue.submit(Visitor(), work.stamp)
    until(lambda: started == [queue])
    monkeypatch.setattr(jobs, "QUIET", 0.05)
    idle = jobs.JobQueue(2, stand_in=True)
    until(lambda: started == [queue, idle])
    queue.close()
    idle.close()


def test_a_worker_imports_neither_streamlit_nor_the_servers_main_script(queue):
    assert not {"streamlit", "plotly", "pytest"} & ended(queue.submit(Visitor(), work.modules)).result()


def test_work_is_sent_although_a_page_is_filling_its_cached_properties(queue):
    job = queue.submit(Visitor(), partial(work.echo, work.Lazy()))
    until(job.ended.is_set)
    assert (job.error, job.result().doubled) == (None, 4)
