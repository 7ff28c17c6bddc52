"""The `edr` command. Each subcommand is one module with an `add_parser`.

Nothing slow is imported before `main` runs, so that Ctrl-C is handled from the first moment.
"""

import argparse
import atexit
import gc
import io
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NoReturn

from edrcore import __version__
from edrcore.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation in someone's script would break when a later release adds a flag that shares it.
        super().__init__(allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d|-inf")  # older Pythons take -1e30 for a flag

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # some consoles lack some letters
        return _run(argv)
    except (InputError, OSError) as error:
        print("edr:", *str(error).splitlines(), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _run(argv: Sequence[str] | None) -> int:
    with _starting_up():
        from threadpoolctl import threadpool_limits

        from edrcore.cli import app, check, fit, study

    parser = _Parser(prog="edr", description="Learn under covariate shift, and see whether reweighting helped.")
    parser.add_argument("--version", action="version", version=f"edrcore {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for command in (app, fit, check, study):
        command.add_parser(subparsers)
    args, extra = parser.parse_known_args(argv)
    args.extra = extra
    if extra and args.command != "app":
        parser.error(f"unrecognised arguments: {' '.join(extra)}")
    # One thread is faster on matrices this small, and gives the same digits as the app.
    threadpool_limits(1)
    # Doubts about the data come back as notes. A dependency's warning would give the user nothing to act on.
    with nullcontext() if args.command == "app" else warnings.catch_warnings(record=True):
        return args.run(args) or 0


@contextmanager
def _starting_up() -> Iterator[None]:
    """For the imports of a process that runs one command. A program that has loaded the library is left alone."""
    if "edrcore.analysis" in sys.modules or threading.current_thread() is not threading.main_thread():
        yield
        return
    # Arrow's own allocator holds on to what it frees, which NumPy then cannot use.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # A compiled module turns an interrupt into an ImportError, and there is nothing to clean up yet.
    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    # Imports make many objects and little garbage. Searching them again and again would take a fifth of a small fit.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)  # nor need Python search the results for garbage as it ends
        if handler is signal.default_int_handler:
            signal.signal(signal.SIGINT, handler)
