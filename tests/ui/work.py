"""Tasks for the queue's tests. Workers import them from here, and files tell the tests what they are doing."""

import os
import sys
import time
from dataclasses import dataclass
from functools import cached_property

from edrcore.errors import InputError


@dataclass
class Lazy:
    """Its cached property is filled while it is being pickled, as a page's thread may do to a fit."""

    def __post_init__(self):
        self.first, self.second = _Interruption(self), 2

    @cached_property
    def doubled(self):
        return 2 * self.second


@dataclass
class _Interruption:
    owner: Lazy

    def __reduce__(self):
        return int, (self.owner.doubled,)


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
