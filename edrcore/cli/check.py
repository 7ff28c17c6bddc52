"""`edr check FILE NEW.csv --out DIR`: predict later files with a saved analysis, and say what state they are in."""

import argparse
from pathlib import Path

from edrcore.analysis import load
from edrcore.choices import READING
from edrcore.cli.fit import add_reading_flags
from edrcore.cli.output import check_writable, print_notes
from edrcore.monitoring.batches import PERIODS

BROKEN = 1


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    about = "predict later files with a saved analysis, and call each fine, drifted or broken"
    parser = subparsers.add_parser("check", help=about, description=f"{about.capitalize()}. Exits 1 if one is broken.")
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("saved", type=Path, metavar="FILE", help="from edr fit --save, or the app")
    add("new", type=Path, nargs="+", metavar="NEW", help="in order of time; any labels correct the batches that follow")
    add("--out", type=Path, required=True, metavar="DIR", help="for the predictions and the history")
    add("--by", metavar="COLUMN", help="a date, by which to cut the rows into batches")
    add("--period", choices=PERIODS, default="month", help="(default: %(default)s)")
    add("--labels", type=Path, action="append", default=[], metavar="FILE", help="late ones, with the rows' ids")
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    # Plotly would slow every other command's start.
    from edrcore.present.export.checks import check_files, worst
    from edrcore.present.export.folder import write_checks

    check_writable(args.out)
    reading = {name: getattr(args, name) for name in READING}
    checks = load(args.saved).history(args.new, by=args.by, period=args.period, labels=args.labels, **reading)
    files = check_files(checks)
    notes = write_checks(files, args.out, (args.saved, *args.new, *args.labels))
    print_notes([*(note for check in checks for note in check.notes), *notes])
    print(*checks, f"Wrote {', '.join(files)} in {args.out}", sep="\n")
    return BROKEN if worst(checks) == "broken" else 0
