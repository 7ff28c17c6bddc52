"""The `edr` command. Each subcommand is one module with an `add_parser`."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from threadpoolctl import threadpool_limits

from edrcore import __version__
from edrcore.cli import app, fit, study
from edrcore.errors import InputError


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation in someone's script would break when a later release adds a flag that shares it.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="edr", description="Learn under covariate shift, and see whether reweighting helped.")
    parser.add_argument("--version", action="version", version=f"edrcore {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for command in (app, fit, study):
        command.add_parser(subparsers)
    try:
        args, extra = parser.parse_known_args(argv)
        args.extra = extra
        if extra and args.command != "app":
            parser.error(f"unrecognised arguments: {' '.join(extra)}")
        # One thread is faster on matrices this small, and gives the same digits as the app.
        threadpool_limits(1)
        return args.run(args) or 0
    except (InputError, OSError) as error:
        print("edr:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
