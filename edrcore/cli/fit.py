"""`edr fit TRAIN TEST --target COLUMN --out DIR`: the app's fit, verdict and download, from the terminal."""

import argparse
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from edrcore.analysis import Analysis, assessed, fit
from edrcore.assess.metrics import METRICS, metric_for
from edrcore.choices import DEFAULT_LEARNER, FLAGS, READING, ROLES, SETTINGS, named, settings_from, source_from
from edrcore.cli.labels_file import read_labels_file
from edrcore.cli.output import check_writable, print_notes
from edrcore.errors import InputError
from edrcore.methods.registry import LEARNERS, Refit, inapplicable
from edrcore.methods.solver.search import Starts
from edrcore.methods.target import RegressionLoss
from edrcore.present.export.contents import PREDICTIONS, TO_LABEL
from edrcore.progress import Progress
from edrcore.results import Settings
from edrcore.tables.names import quote
from edrcore.tables.problem import Task
from edrcore.tables.schema.columns import COLUMN_TYPES


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    about = "predict a test file from a training file, and judge the result"
    parser = subparsers.add_parser("fit", help=about, description=f"{about.capitalize()}.")
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("train", type=Path, metavar="TRAIN", help="labelled rows: CSV, .xlsx, .xls or Parquet")
    add("test", type=Path, metavar="TEST", help="rows to predict; any labels score the models, and fit none")
    add("--target", required=True, metavar="COLUMN", help="the column to predict")
    add("--out", type=Path, required=True, metavar="DIR", help="for the predictions and the report")
    add("--labels", type=Path, metavar="FILE", help=f"{TO_LABEL} filled in: measures the error and corrects the model")
    numbers, classes = (", ".join(METRICS[task]) for task in get_args(Task))
    add("--metric", metavar="NAME", help=f"{numbers}; for classes {classes} (default: the first)")
    add("--save", type=Path, metavar="FILE", help="the whole analysis, data included, for edr check")
    add("--same-rule", action="store_true", help="narrower ranges, if you know that y given x has not changed")
    add("--full-workbook", action="store_true", help="put even a large table in results.xlsx (slow)")

    add = parser.add_argument_group("columns").add_argument
    add("--task", choices=get_args(Task), help="(default: told from the target)")
    add("--features", nargs="+", metavar="COLUMN", help="(default: every number and category)")
    add("--id", metavar="COLUMN", help="copied to the output (default: the first identifier)")
    add("--type", action="append", default=[], metavar="COLUMN=TYPE", help=f"one of: {', '.join(COLUMN_TYPES)}")
    add("--group", metavar="COLUMN", help="a person or a site, whose rows stay together in every validation split")
    add("--no-group", dest="group", action="store_false", default=None, help="even if an id repeats")
    add("--weight", metavar="COLUMN", help="survey weights, in either file or in both")
    add("--own-predictions", metavar="COLUMN", help="your own model's held-out predictions, in both files")
    add("--own-class", metavar="CLASS", help="whose probability those are (default: told from the training labels)")
    about_codes = "a number that stands for a missing value, such as -999; repeat the flag for more"
    add("--gap-code", action="append", default=[], type=finite_number, metavar="NUMBER", help=about_codes)

    add = parser.add_argument_group("model").add_argument
    default = {name: f"(default: {value})" for name, value in vars(Settings(learner=DEFAULT_LEARNER)).items()}
    add("--learner", choices=list(LEARNERS), help=f"linear is quicker, and has coefficients {default['learner']}")
    add("--loss", choices=get_args(RegressionLoss), help=f"absolute predicts the median {default['loss']}")
    about_bounds = "that a number cannot cross; none for an open end (default: those that the data show)"
    add("--bounds", nargs=2, type=number_or_none, metavar=("LOW", "HIGH"), help=about_bounds)
    add("--k", type=int, metavar="K", help=f"dimensions kept {default['n_components']}")
    add("--lam", type=number_or_cv, help=f"lambda, the penalty on uneven weights, or cv to choose it {default['lam']}")
    add("--restarts", type=int, metavar="N", help=f"descents {default['n_restarts']}")
    add("--refit", choices=get_args(Refit), help=f"implies linear; projected is the paper's {default['refit']}")
    add("--starts", choices=get_args(Starts), help=f"random is the paper's {default['starts']}")
    add("--seed", type=int, metavar="N", help=default["random_state"])

    group = parser.add_argument_group("flagging one class")
    group.add_argument("--event", metavar="CLASS", help="(default: 1, yes or true, or else the rarest)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--threshold", dest="chance", type=finite_number, metavar="CHANCE", help="flag the rows from this chance up")
    add("--sensitivity", type=finite_number, metavar="SHARE", help="flag enough rows to catch this share of the class")
    add("--costs", nargs=2, type=finite_number, metavar=("MISS", "ALARM"), help="of a missed case and of a false alarm")

    add_reading_flags(parser)


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the files, each worked out unless given").add_argument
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


def number_or_none(text: str) -> float | None:
    return None if text.lower().lstrip("+-") in ("none", "inf") else finite_number(text)


def finite_number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return value
    raise argparse.ArgumentTypeError(f"{quote(text)} is not a number")


def run(args: argparse.Namespace) -> None:
    choices = _choices(args)
    settings = settings_from(choices)
    if unusable := inapplicable(settings.learner, settings.refit, settings.loss):
        flag = "--refit" if "refit" in unusable else f"--loss {settings.loss}"
        raise InputError(f"{flag} applies to the linear learner only. Leave it out, or use --learner linear.")
    check_writable(args.out)
    if args.save is not None:
        check_writable(args.save.parent)
        if args.save.exists() and args.save.suffix != ".edr":
            raise InputError(f"--save would replace {quote(args.save, 200)}. Give a new name, or one ending in .edr.")
    source = source_from(args.train, args.test, args.target, choices)
    problem = source.draw(settings.random_state)
    metric = metric_for(problem.task, args.metric)
    labels, label_notes = (None, ()) if args.labels is None else read_labels_file(args.labels, args.test, problem)
    if metric == "auc" and labels is not None and labels.nunique() < 2:
        raise InputError("AUC needs labels of two classes, and these hold one. Label more rows, or use --metric brier.")

    with _bar("Fitting") as progress:
        fitted = fit(source, problem, settings, progress)
    with _bar("Checking") as progress:
        analysis = assessed(fitted, metric, progress)
    if labels is not None:
        with _bar("Adapting") as progress:
            analysis = analysis.with_labels(labels, progress)
    flagging = {name: getattr(args, name) for name in ("sensitivity", "costs", "event")}
    if any(choice is not None for choice in (args.chance, *flagging.values())):
        analysis = analysis.with_threshold(args.chance, **flagging)

    inputs = [] if args.labels is None else [args.labels.expanduser()]
    written = analysis.write(args.out, full_workbook=args.full_workbook, notes=label_notes, inputs=inputs)
    if args.save is not None:
        args.save.parent.mkdir(parents=True, exist_ok=True)
        analysis.save(args.save)
        print(f"Saved the analysis as {args.save}. It holds the data.")
    print_notes([*analysis.notes, *label_notes, *written.notes])
    _print_advice(analysis, written.to_label)
    print(f"Wrote {', '.join(written.files)} in {args.out}")


def _print_advice(analysis: Analysis, sheet: Path) -> None:
    from edrcore.present.export.folder import as_argument  # it loads Plotly, which would slow every command's start

    report, problem = analysis.report, analysis.problem
    overruled = report.labels is None and report.use != report.verdict.variant
    print(f"Verdict: {report.verdict}{', until the test labels overruled it' * overruled}")
    print(f"{report}\nWhat changed: {report.change}")
    print(f"File to use: {sheet.with_name(PREDICTIONS)}")
    if analysis.labels is None or len(analysis.labels) < len(problem.X_test):
        target = quote(problem.target)
        print(f"To label rows, fill in {target} in {sheet.name}, and run again with --labels {as_argument(sheet)}")


def _choices(args: argparse.Namespace) -> dict[str, object]:
    """As `analyse` takes them."""
    if untyped := [text for text in args.type if "=" not in text]:
        raise InputError(f"--type {quote(untyped[0])} is not COLUMN=TYPE. Write it as zip=category.")
    given = {name: value for name, value in vars(args).items() if name in (*FLAGS, *READING, *ROLES, *SETTINGS)}
    types = tuple(text.rsplit("=", 1) for text in args.type)
    return named(given | {"type": types, "bounds": args.bounds and tuple(args.bounds)})


@contextmanager
def _bar(label: str) -> Iterator[Progress]:
    """The delay leaves it undrawn until the first report, so that input refused before any work gets its line alone."""
    form = "{desc:9}{percentage:3.0f}% |{bar:30}| {elapsed}"
    with tqdm(total=100, desc=label, bar_format=form, delay=1e-6, mininterval=0) as bar:
        yield lambda share: bar.update(int(100 * share) - bar.n)
        bar.update(100 - bar.n)
