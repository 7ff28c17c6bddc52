"""A process that runs the app's background tasks. It lies outside `ui`, so that it need not import Streamlit.

Fits hold Python's lock, so threads would neither use a second core nor leave the pages responsive. The process is
loky's, as shipped with joblib: multiprocessing and pebble would run the server's main script again in each child.
Each worker is a pool of one, because loky fails every task in a pool when one process dies or is killed.
loky cannot report progress, stop a task gently or notice that the server was killed, so a pipe does those.
"""

import gc
import importlib
import io
import os
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from copy import copy
from dataclasses import is_dataclass
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from joblib.externals.loky.process_executor import ShutdownExecutorError
from threadpoolctl import threadpool_limits

from edrcore.errors import InputError
from edrcore.progress import Progress

Task = Callable[..., Any]
Report = Callable[[float], bool]  # is told the share done, and answers whether the task should go on

REPORT_EVERY = 0.1  # seconds
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class TaskError(Exception):
    """A task gave no result. The message is plain text for the visitor."""


class _Stopped(BaseException):
    """Not an Exception, so that a study which carries on past one method's failure still stops."""


class _Snapshot(cloudpickle.Pickler):
    """Copies each dataclass's attributes first, since a page's thread may add a cached property at any moment."""

    def reducer_override(self, value: Any) -> Any:
        if not is_dataclass(type(value)):
            return super().reducer_override(value)
        parts = value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
        return *parts[:2], *map(copy, parts[2:3]), *parts[3:]


class Worker:
    def __init__(self) -> None:
        self._pipe, far_end = Pipe()
        self._pool = ProcessPoolExecutor(1, initializer=_start, initargs=(far_end,), env=_ONE_THREAD)
        self._number = 0  # of the current task, so that a late order to stop cannot hit the next one
        self.lost = False

    def check(self) -> None:
        """Wait for the process to answer, and mark it as lost if it has died."""
        with suppress(TaskError):
            self._call(None, int)

    def run(self, task: Task, report: Report | None) -> tuple[Any, int]:
        """The task's result and its size in bytes. With `report`, the task is given `progress=`."""
        self._number += 1
        while self._pipe.poll():  # the last task's progress
            self._pipe.recv()
        _Snapshot(sent := io.BytesIO()).dump(task)
        progress = None if report is None else partial(_progress, self._number)
        result = self._call(report, _attempt, partial(_unpack_and_run, sent.getvalue()), progress)
        return pickle.loads(result), len(result)

    def _call(self, report: Report | None, *call: Any) -> Any:
        try:
            future, share = self._pool.submit(*call), 0.0
            while report is not None and not wait([future], REPORT_EVERY).done:
                while self._pipe.poll():
                    share = self._pipe.recv()
                if not report(share):
                    self._pipe.send(self._number)
            return future.result()
        except (BrokenProcessPool, ShutdownExecutorError, OSError):
            self.lost = True
            raise TaskError("The work was cut off, perhaps for lack of memory. Try fewer rows or columns.") from None
        except RuntimeError as error:
            if "interpreter shutdown" in str(error):
                raise SystemExit from None  # the server is ending, and so does the calling thread
            raise

    def kill(self) -> None:
        self.lost = True
        self._pool.shutdown(wait=False, kill_workers=True)


def run_here(task: Task, report: Report) -> tuple[Any, int]:
    """As `Worker.run`, in the calling thread. From then on this process computes with one thread, as workers do."""

    def progress(share: float) -> None:
        if not report(share):
            raise _Stopped

    threadpool_limits(1)
    result = _attempt(task, progress)
    return pickle.loads(result), len(result)


def _unpack_and_run(task: bytes, **options: Any) -> Any:
    return pickle.loads(task)(**options)


def _attempt(task: Task, progress: Progress | None) -> bytes:
    try:
        return pickle.dumps(task() if progress is None else task(progress=progress))
    except _Stopped:
        message = "Cancelled."
    except InputError as error:
        message = str(error)
    except Exception as error:
        traceback.print_exc()
        message = f"The work failed ({type(error).__name__}). Try other settings; the server's log has details."
    raise TaskError(message)


# The rest runs in the worker's process.

_server: Connection
_unwanted = 0  # the number of the last task that the server told to stop
_reported = 0.0


def _start(server: Connection) -> None:
    global _server
    _server = server
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    threading.Thread(target=_listen, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # pages first
    gc.disable()  # imports make many objects and little garbage, so no collection need search them
    importlib.import_module("edrcore.analysis")
    gc.freeze()
    gc.enable()


def _listen() -> None:
    """The pipe closes when the server ends, however it died."""
    global _unwanted
    with suppress(EOFError, OSError):
        while True:
            _unwanted = _server.recv()
    os._exit(0)


def _progress(number: int, share: float) -> None:
    global _reported
    if number == _unwanted:
        raise _Stopped
    if time.monotonic() - _reported > REPORT_EVERY:
        _reported = time.monotonic()
        _server.send(share)
