"""`edr fit TRAIN TEST --target COLUMN --out DIR`: the app's fit, verdict and download, from the terminal."""

import argparse
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from edrcore.analysis import Settings, analyse
from edrcore.answer import answer_for
from edrcore.cli.output import check_writable, print_notes, write_files
from edrcore.core.target import RegressionLoss
from edrcore.data.datasets.sources import NamedTable, TwoTables, reading_notes
from edrcore.data.names import listing, number, quote
from edrcore.data.problem import Note, Task
from edrcore.data.reading.table import read_table_with_notes
from edrcore.data.schema.columns import COLUMN_TYPES
from edrcore.data.schema.roles import Roles
from edrcore.errors import InputError
from edrcore.evaluation.metrics import LABELS
from edrcore.learners.recipe import Refit
from edrcore.progress import Progress
from edrcore.solver.search import Starts

READ_OPTIONS = ("separator", "decimal", "header", "sheet", "encoding")


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    about = "predict a test file from a training file, and judge the result"
    parser = subparsers.add_parser("fit", help=about, description=f"{about.capitalize()}.")
    parser.set_defaults(run=run, **vars(Settings()))
    parser.add_argument("train", type=Path, metavar="TRAIN", help="labelled rows: CSV or .xlsx")
    parser.add_argument("test", type=Path, metavar="TEST", help="rows to predict; any labels are used for scoring only")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the predictions and the report")
    parser.add_argument("--full-workbook", action="store_true", help="put even a large table in results.xlsx (slow)")

    add = parser.add_argument_group("columns").add_argument
    add("--task", choices=get_args(Task), help="(default: told from the target)")
    add("--features", nargs="+", metavar="COLUMN", help="(default: every number and category)")
    add("--id", metavar="COLUMN", help="copied to the output (default: the first identifier)")
    add("--type", action="append", default=[], metavar="COLUMN=TYPE", help=f"one of: {', '.join(COLUMN_TYPES)}")
    add("--group", metavar="COLUMN", help="a person or a site, whose rows stay together in every validation split")
    add("--own-predictions", metavar="COLUMN", help="your own model's held-out predictions, in both files")
    about_codes = "a number that stands for a missing value, such as -999; repeat the flag for more"
    add("--gap-code", action="append", default=[], type=finite_number, metavar="NUMBER", help=about_codes)

    add = parser.add_argument_group("model").add_argument
    default = "(default: %(default)s)"
    add("--k", dest="n_components", type=int, metavar="K", help=f"dimensions kept {default}")
    add("--lam", type=number_or_cv, help=f"lambda, the price of uneven weights, or cv to choose it {default}")
    add("--restarts", dest="n_restarts", type=int, metavar="N", help=f"descents {default}")
    add("--refit", choices=get_args(Refit), help=f"the final model; projected is the paper's {default}")
    add("--loss", choices=get_args(RegressionLoss), help=f"for regression {default}")
    add("--starts", choices=get_args(Starts), help=f"random is the paper's {default}")
    add("--seed", dest="random_state", type=int, metavar="N", help=default)

    add = parser.add_argument_group("reading both files, each worked out unless given").add_argument
    add("--separator", help="comma, semicolon, tab, bar, space or one character")
    add("--decimal", help="point or comma")
    add("--header", type=int, metavar="LINE", help="the line of column names, from 1; 0 if there is none")
    add("--sheet", metavar="NAME", help="in an .xlsx file")
    add("--encoding", metavar="NAME", help="such as cp1250 or shift_jis; UTF-8, UTF-16 and Windows-1252 need none")


def number_or_cv(text: str) -> float | str:
    try:
        return text if text == "cv" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{quote(text)} is neither a number nor cv") from None


def finite_number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return value
    raise argparse.ArgumentTypeError(f"{quote(text)} is not a number")


def run(args: argparse.Namespace) -> None:
    from edrcore.export.bundle import result_files  # Plotly would slow every other command's start
    from edrcore.export.summary import foreign_files

    settings = Settings(**{field.name: getattr(args, field.name) for field in fields(Settings)})
    roles = _roles(args)
    check_writable(args.out)
    source = TwoTables(_read(args.train, args), _read(args.test, args), roles)
    problem = source.draw(settings.random_state)

    with _bar("Fitting") as progress:
        analysis = analyse(problem, settings, progress)
    with _bar("Checking") as progress:
        answer = answer_for(analysis, progress)
    report = answer.report
    files = result_files(answer, source, full_workbook=args.full_workbook)
    inputs = {args.train.resolve(), args.test.resolve()}
    if clashes := [name for name in files if (args.out / name).resolve() in inputs]:
        raise InputError(f"The output would overwrite your input {quote(clashes[0])}. Choose another --out.")
    foreign = foreign_files(args.out, files)
    write_files(args.out, files)
    print_notes([*reading_notes(source), *analysis.notes])
    if foreign:
        replaced = f"Replaced {listing(foreign, len(foreign))}, which edr fit did not write, or someone changed since."
        print_notes([Note(replaced, warning=True)])
    print(f"Verdict: {report.verdict}\n{report}")
    for score in analysis.scores[:1]:
        errors = f"{number(score.final)} against {number(score.unweighted)} unweighted"
        print(f"{LABELS[score.metric]} on the {score.n_rows:,} labelled test rows: {errors}.")
    print(f"Wrote {', '.join(files)} in {args.out}")


def _roles(args: argparse.Namespace) -> Roles:
    if untyped := [text for text in args.type if "=" not in text]:
        raise InputError(f"--type {quote(untyped[0])} is not COLUMN=TYPE. Write it as zip=category.")
    return Roles(
        args.target,
        args.task,
        args.features,
        args.id,
        types=tuple(text.rsplit("=", 1) for text in args.type),
        group_column=args.group,
        prediction_column=args.own_predictions,
        gap_codes=args.gap_code,
    )


def _read(path: Path, args: argparse.Namespace) -> NamedTable:
    options = {name: getattr(args, name) for name in READ_OPTIONS}
    try:
        rows, notes = read_table_with_notes(path, **options)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    name = os.fsencode(path.name).decode(errors="replace")  # a file's name need not be valid Unicode
    route = _route(args.out, path)
    return NamedTable(name, str(path), rows, read_with=tuple(options.items()), path=route, notes=notes)


def _route(folder: Path, path: Path) -> str | None:
    """The path as seen from the folder, which holds when both move together. None if they are on two Windows drives."""
    try:
        return Path(os.path.relpath(path.expanduser().resolve(), folder.resolve())).as_posix()
    except ValueError:
        return None


@contextmanager
def _bar(label: str) -> Iterator[Progress]:
    """Drawn at the first report, so that input refused before any work gets its one line alone."""
    bars: list[tqdm] = []

    def progress(share: float) -> None:
        if not bars:
            bars.append(tqdm(total=100, desc=label, bar_format="{desc:9}{percentage:3.0f}% |{bar:30}| {elapsed}"))
        bars[0].update(int(100 * share) - bars[0].n)

    try:
        yield progress
        progress(1)
    finally:
        for bar in bars:
            bar.close()
