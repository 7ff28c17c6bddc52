"""`edr fit TRAIN TEST --target COLUMN --out DIR`: the app's fit, verdict and download, from the terminal."""

import argparse
import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from edrcore.analysis import Settings, analyse
from edrcore.answer import Answer, answer_for, with_labels
from edrcore.cli.labels_file import read_labels_file
from edrcore.cli.output import as_argument, check_writable, file_name, print_notes
from edrcore.errors import InputError
from edrcore.evaluation.metrics import METRICS, metric_for
from edrcore.methods.learners.recipe import LINEAR_ONLY, LearnerName, Refit
from edrcore.methods.solver.search import Starts
from edrcore.methods.target import RegressionLoss
from edrcore.present.export.contents import TO_LABEL
from edrcore.present.export.statements import all_notes, real_error
from edrcore.present.export.tables import PREDICTION_FILES
from edrcore.progress import Progress
from edrcore.tables.datasets.sources import NamedTable, TwoTables
from edrcore.tables.names import quote
from edrcore.tables.problem import Task
from edrcore.tables.reading.table import read_table_with_notes
from edrcore.tables.schema.columns import COLUMN_TYPES
from edrcore.tables.schema.roles import Roles

READ_OPTIONS = ("separator", "decimal", "header", "sheet", "encoding")


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    about = "predict a test file from a training file, and judge the result"
    parser = subparsers.add_parser("fit", help=about, description=f"{about.capitalize()}.")
    parser.set_defaults(run=run, **vars(Settings()) | dict.fromkeys(LINEAR_ONLY))
    parser.add_argument("train", type=Path, metavar="TRAIN", help="labelled rows: CSV, .xlsx or .xls")
    parser.add_argument("test", type=Path, metavar="TEST", help="rows to predict; any labels are used for scoring only")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the predictions and the report")
    about_labels = f"{TO_LABEL} filled in, as CSV, .xlsx or .xls: measures the error and corrects the model"
    parser.add_argument("--labels", type=Path, metavar="FILE", help=about_labels)
    numbers, classes = (", ".join(METRICS[task]) for task in get_args(Task))
    about_metric = f"{numbers}; for classes {classes}, where auc is shown as 1 - AUC (default: the first)"
    parser.add_argument("--metric", metavar="NAME", help=about_metric)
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
    add("--learner", choices=get_args(LearnerName), help=f"flexible follows curves too, and takes longer {default}")
    add("--k", dest="n_components", type=int, metavar="K", help=f"dimensions kept {default}")
    add("--lam", type=number_or_cv, help=f"lambda, the penalty on uneven weights, or cv to choose it {default}")
    add("--restarts", dest="n_restarts", type=int, metavar="N", help=f"descents {default}")
    add("--refit", choices=get_args(Refit), help=f"if linear; projected is the paper's (default: {Settings.refit})")
    add("--loss", choices=get_args(RegressionLoss), help=f"for linear regression (default: {Settings.loss})")
    add("--starts", choices=get_args(Starts), help=f"random is the paper's {default}")
    add("--seed", dest="random_state", type=int, metavar="N", help=default)

    add = parser.add_argument_group("reading both files, each worked out unless given").add_argument
    add("--separator", help="comma, semicolon, tab, bar, space or one character")
    add("--decimal", help="point or comma")
    add("--header", type=int, metavar="LINE", help="the line of column names, from 1; 0 if there is none")
    add("--sheet", metavar="NAME", help="in an .xlsx or .xls file")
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
    # Doubts about the data come back as notes. A dependency's warning would give the user nothing to act on.
    with warnings.catch_warnings(record=True):
        _fit(args)


def _fit(args: argparse.Namespace) -> None:
    # Plotly would slow every other command's start.
    from edrcore.cli.results_folder import ResultsFolder
    from edrcore.present.export.bundle import result_files

    settings, roles = _settings(args), _roles(args)
    check_writable(args.out)
    source = TwoTables(_read(args.train, args), _read(args.test, args), roles)
    problem = source.draw(settings.random_state)
    metric = metric_for(problem.task, args.metric)
    labels, label_notes = (None, ()) if args.labels is None else read_labels_file(args.labels, args.test, problem)
    if metric == "auc" and labels is not None and labels.nunique() < 2:
        raise InputError("AUC needs labels of two classes, and these hold one. Label more rows, or use --metric brier.")

    with _bar("Fitting") as progress:
        analysis = analyse(problem, settings, progress)
    with _bar("Checking") as progress:
        answer = answer_for(analysis, progress).by(metric)
    if labels is not None:
        with _bar("Adapting") as progress:
            answer = with_labels(answer, labels, progress)

    inputs = tuple(path.expanduser() for path in (args.train, args.test, args.labels) if path is not None)
    folder = ResultsFolder(args.out, problem, inputs)
    files = result_files(
        answer, source, full_workbook=args.full_workbook, notes=label_notes, free_name=folder.free_name
    )
    folder_notes = folder.write(files)
    print_notes([*all_notes(answer, source, label_notes), *folder_notes])
    _print_answer(answer, args.out, args.out / folder.names[TO_LABEL])
    print(f"Wrote {', '.join(files)} in {args.out}")


def _print_answer(answer: Answer, out: Path, sheet: Path) -> None:
    report, problem = answer.report, answer.analysis.problem
    print(f"Verdict: {report.verdict}\n{report}")
    if scored := real_error(answer):
        print(scored)
    print(f"File to use: {out / PREDICTION_FILES[report.use]}")
    if answer.labels is None or len(answer.labels) < len(problem.X_test):
        target = quote(problem.target)
        print(f"To label rows, fill in {target} in {sheet.name}, and run again with --labels {as_argument(sheet)}")
    if answer.analysis.settings.learner == "linear":
        print("These models are linear. --learner flexible also follows curves, and usually predicts better.")


def _settings(args: argparse.Namespace) -> Settings:
    given = {field.name: value for field in fields(Settings) if (value := getattr(args, field.name)) is not None}
    for name in LINEAR_ONLY:
        if name in given and args.learner != "linear":
            raise InputError(f"--{name} applies to the linear learner only. Leave it out, or use --learner linear.")
    return Settings(**given)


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
    route = _route(args.out, path)
    return NamedTable(file_name(path), str(path), rows, read_with=tuple(options.items()), path=route, notes=notes)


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
