"""Tasks for the queue's tests. Workers import them from here, and files tell the tests what they are doing."""

import os
import sys
import time

from edrcore.errors import InputError


def echo(value, progress=None):
    return value


def stamp(progress=None):
    return time.monotonic_ns()


def hold(gate, progress=None):
    """Work until the file `gate` exists. `gate.running` exists meanwhile."""
    running = gate.with_suffix(".running")
    running.write_text(str(os.getpid()))
    try:
        while not gate.exists():
            if progress is not None:
                progress(0.5)
            time.sleep(0.01)
    finally:
        running.unlink()
    return gate.name


def hold_instead(gate, _, progress=None):
    return hold(gate, progress)


def refuse(progress=None):
    raise InputError("Too few rows. Give more.")


def bug(progress=None):
    raise KeyError("secret")


def crash(progress=None):
    os._exit(1)


def blas_threads(progress=None):
    from threadpoolctl import threadpool_info

    return {pool["num_threads"] for pool in threadpool_info()}


def process_id(progress=None):
    return os.getpid()


def modules(progress=None):
    return set(sys.modules)
