"""A worker process, and the server's handle on it. The two exchange pickles over the worker's standard streams.

Fits hold Python's lock, so threads would neither use a second core nor leave the pages responsive. multiprocessing
would run app.py again in each child, because Streamlit makes it `__main__`. This file is run by its path instead,
which also keeps Streamlit out of the workers.
"""

import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any

from edrcore.errors import InputError
from edrcore.progress import Progress

Task = Callable[..., Any]

REPORT_EVERY = 0.1  # seconds
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class TaskError(Exception):
    """A task gave no result. The message is plain text for the visitor."""


class Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._orders, self._replies = self._process.stdin, self._process.stdout
        self._killed = False

    @property
    def alive(self) -> bool:
        return not self._killed and self._process.poll() is None

    def wait_until_ready(self) -> None:
        with suppress(EOFError):  # a worker that cannot start fails its first task
            pickle.load(self._replies)

    def run(self, task: Task, report: Callable[[float], bool] | None) -> tuple[Any, int]:
        """The task's result and its size in bytes.

        With `report`, the task is given `progress=`. `report(share)` answers whether the task should go on.
        """
        order = pickle.dumps(task), report is not None
        try:
            _send(self._orders, order)
            while (reply := pickle.load(self._replies))[0] == "progress":
                if report is not None and not report(reply[1]):
                    _send(self._orders, None)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            raise TaskError("The work was cut off, perhaps for lack of memory. Try fewer rows or columns.") from None
        kind, content = reply
        if kind == "error":
            raise TaskError(content)
        return pickle.loads(content), len(content)

    def kill(self) -> None:
        self._killed = True
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for stream in (self._orders, self._replies):
            with suppress(OSError):
                stream.close()


def _send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream)
    stream.flush()


class _Stopped(BaseException):
    """Not an Exception, so that a study which carries on past one method's failure still stops."""


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the replies
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    orders: queue.SimpleQueue[tuple[bytes, bool]] = queue.SimpleQueue()
    stop = threading.Event()
    importlib.import_module("edrcore.analysis")
    threading.Thread(target=_listen, args=(orders, stop), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # pages first
    reported = 0.0

    def progress(share: float) -> None:
        nonlocal reported
        if stop.is_set():
            raise _Stopped
        if time.monotonic() - reported > REPORT_EVERY:
            reported = time.monotonic()
            _send(replies, ("progress", share))

    with suppress(BrokenPipeError):
        _send(replies, "ready")
        while True:
            _send(replies, _attempt(*orders.get(), progress))
    os._exit(0)


def _listen(orders: queue.SimpleQueue, stop: threading.Event) -> None:
    """An order of None stops the running task. The stream ends when the server does, however it died."""
    try:
        while True:
            _take(pickle.load(sys.stdin.buffer), orders, stop)
    finally:
        os._exit(0)


def _take(order: tuple[bytes, bool] | None, orders: queue.SimpleQueue, stop: threading.Event) -> None:
    if order is None:
        stop.set()
    else:
        stop.clear()
        orders.put(order)


def _attempt(pickled: bytes, reports: bool, progress: Progress) -> tuple[str, bytes | str]:
    try:
        task = pickle.loads(pickled)
        return "result", pickle.dumps((partial(task, progress=progress) if reports else task)())
    except _Stopped:
        return "error", "Cancelled."
    except InputError as error:
        return "error", str(error)
    except Exception as error:
        traceback.print_exc()
        return "error", f"The work failed ({type(error).__name__}). Try other settings; the server's log has details."


if __name__ == "__main__":
    _serve()
