"""One queue of background work for the whole server. Nothing here knows about Streamlit."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any

from joblib import cpu_count

from edrcore.errors import InputError
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.ui.runtime.job import Job, Pace, Visitor
from edrcore.worker import Task, TaskError, Worker, run_here

MAX_CORES = 4  # each worker takes about 200 MB
MAX_JOBS = 300  # unfinished ones
CACHE_BYTES = 100 * 2**20  # as pickled
CACHE_JOBS = 500
GRACE = 5.0  # seconds that an unwanted task has to stop, before its worker is replaced
SWEEP_EVERY = 0.5
QUIET = 4.0  # seconds without a request, after which workers start although no work is waiting for one
CHECK_EVERY = 2.0  # whether an idle worker is alive


class JobQueue:
    """Quick jobs go first, and slow ones take turns task by task and always leave one worker free.

    Workers take seconds to import the library. Until all have, and with `stand_in`, a thread of this process does the
    light shared calls for which no worker is free. Private work never runs there: a large upload could end the server.
    """

    def __init__(self, n_workers: int, *, stand_in: bool = False) -> None:
        self._n_workers, self._has_stand_in = n_workers, stand_in
        self._changed = threading.Condition()
        self._unfinished: list[Job] = []
        self._finished: OrderedDict[Hashable, Job] = OrderedDict()  # shared jobs, least recently used first
        self._running: dict[Worker, Job] = {}
        self._ready: set[int] = set()  # the places whose first worker has started
        self._closed = False
        self._asked = time.monotonic()
        self._standing_in: Job | None = None  # the stand-in's latest
        _in_thread(self._drive_later if stand_in else self._drive, 0)
        _in_thread(self._sweep)
        if stand_in:
            _in_thread(self._stand_in)

    def join(self, visitor: Visitor, key: Hashable) -> Job | None:
        """The shared job under this key, if one is finished or on its way."""
        with self._changed:
            self._asked = time.monotonic()
            if key in self._finished:
                self._finished.move_to_end(key)
                return self._finished[key]
            for job in self._unfinished:
                if job.key is not None and job.key == key:
                    job.waiting.append(visitor)
                    return job
            return None

    def submit(self, visitor: Visitor, work: Task | Plan, *, key: Hashable | None = None, pace: Pace = "quick") -> Job:
        """A call is given `progress=`. Work with a `key` is done once for everyone who asks under that key."""
        with self._changed:
            if job := self.join(visitor, key):
                return job
            if len(self._unfinished) >= MAX_JOBS:
                raise InputError("The server has too much work waiting. Try again in a minute.")
            tasks, combine = (work.tasks, work.combine) if isinstance(work, Plan) else ([work], None)
            job = Job(tasks, combine, key, pace, [visitor])
            self._unfinished.append(job)
            if not tasks:
                self._end(job)
            self._changed.notify_all()
            return job

    def leave(self, visitor: Visitor, job: Job) -> None:
        """Stop waiting for a job. It goes on while anyone else waits for it."""
        with self._changed:
            if visitor in job.waiting:
                job.waiting.remove(visitor)
            if not job.waiting and not job.ended.is_set():
                job.abandoned = True
                self._end(job)

    def n_ahead(self, job: Job) -> int:
        """How many jobs will be served before this one is."""
        with self._changed:
            return sum(_place(other) < _place(job) for other in self._line())

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for worker in self._running:
                worker.kill()
            self._changed.notify_all()

    def _line(self) -> list[Job]:
        return [job for job in self._unfinished if job.n_started < len(job.tasks)]

    def _next(self) -> Job | None:
        n_slow = sum(not job.quick for job in self._running.values())
        allowed = (job for job in self._line() if job.quick or n_slow < self._n_workers - 1)
        return min(allowed, key=_place, default=None)

    def _drive(self, place: int) -> None:
        """Keep one worker fed, and replace it when it dies."""
        while not self._closed:
            worker = Worker()
            worker.check()
            if worker.lost:
                logging.getLogger(__name__).error("A worker could not start")
                time.sleep(CHECK_EVERY)
            elif place not in self._ready:
                with self._changed:
                    self._ready.add(place)
                    self._changed.notify_all()
                if place + 1 < self._n_workers:
                    _in_thread(self._drive_later, place + 1)
            while not (worker.lost or self._closed):
                self._feed(worker)
            worker.kill()

    def _drive_later(self, place: int) -> None:
        """Workers start one by one, and when all is quiet: their imports would double the first visitor's wait."""
        with self._changed:
            while not self._needs_worker() and (left := self._asked + QUIET - time.monotonic()) > 0:
                self._changed.wait(left)
        self._drive(place)

    def _needs_worker(self) -> bool:
        if not self._all_busy() or (job := self._next()) is None:
            return False
        is_free = self._has_stand_in and (self._standing_in is None or self._standing_in.ended.is_set())
        return not (is_free and job.is_light)

    def _all_busy(self) -> bool:
        return len(self._running) >= len(self._ready)

    def _feed(self, worker: Worker) -> None:
        with self._changed:
            if job := self._next():
                self._running[worker] = job
                index, task = job.start_task()
                self._changed.notify_all()
            else:
                self._changed.wait_for(lambda: self._closed or self._next(), CHECK_EVERY)
        if job is None:
            worker.check()  # it may have died while idle, which must not cost a job
            return
        self._run(job, index, partial(worker.run, task, job.report if job.combine is None else None))
        with self._changed:
            del self._running[worker]
            self._changed.notify_all()

    def _stand_in(self) -> None:
        def over() -> bool:
            return self._closed or len(self._ready) == self._n_workers

        def first() -> Job | None:
            calls = (job for job in self._line() if job.is_light)
            return min(calls, key=_place, default=None) if self._all_busy() else None

        while True:
            with self._changed:
                self._changed.wait_for(lambda: over() or first())
                if over() or (job := first()) is None:
                    return
                (index, task), self._standing_in = job.start_task(), job
                self._changed.notify_all()
            self._run(job, index, partial(run_here, task, job.report))

    def _run(self, job: Job, index: int, run: Callable[[], tuple[Any, int]]) -> None:
        part, n_bytes, error = None, 0, None
        try:
            part, n_bytes = run()
        except TaskError as failure:
            error = str(failure)
        except Exception:  # such as work that cannot be pickled; the queue must outlive it
            logging.getLogger(__name__).exception("A job could not be run")
            error = "The work could not be run. The server's log has details."
        with self._changed:
            if not job.ended.is_set():
                self._record(job, index, part, n_bytes, error)

    def _record(self, job: Job, index: int, part: Any, n_bytes: int, error: str | None) -> None:
        job.error = error
        if error is None:
            job.parts[index] = part
            job.n_bytes += n_bytes
            job.share = len(job.parts) / len(job.tasks)
        if error is not None or len(job.parts) == len(job.tasks):
            self._end(job)

    def _end(self, job: Job) -> None:
        self._unfinished.remove(job)
        job.tasks, job.waiting, job.turn = (), [], time.monotonic()
        job.ended.set()
        if job.complete and job.key is not None:
            kept = self._finished
            kept[job.key] = job
            while len(kept) > CACHE_JOBS or sum(each.n_bytes for each in kept.values()) > CACHE_BYTES:
                kept.popitem(last=False)

    def _sweep(self) -> None:
        while not self._closed:
            time.sleep(SWEEP_EVERY)
            self._drop_unwanted()

    def _drop_unwanted(self) -> None:
        with self._changed:
            for job in list(self._unfinished):
                for gone in [visitor for visitor in job.waiting if not visitor()]:
                    self.leave(gone, job)
            for worker, job in self._running.items():
                if job.ended.is_set() and time.monotonic() - job.turn > GRACE:
                    worker.kill()


def _place(job: Job) -> tuple[bool, float]:
    return not job.quick, job.turn


def _in_thread(function: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()


_starting = threading.Lock()


@cache
def _the_queue() -> JobQueue:
    return JobQueue(min(cpu_count(), MAX_CORES) + 1, stand_in=True)


def server_queue() -> JobQueue:
    with _starting:  # a whole class may arrive at once
        return _the_queue()
