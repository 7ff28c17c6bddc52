"""`edr study NAME --out DIR`: the flags of each of the papers' experiments."""

import argparse
from pathlib import Path
from typing import get_args

from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.problem import Task


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    about = "reproduce one of the papers' experiments"
    parser = subparsers.add_parser("study", help=about, description=f"{about.capitalize()}.")
    parser.set_defaults(run=_run)
    studies = parser.add_subparsers(dest="study", metavar="NAME", required=True)

    examples = _add_study(studies, "examples", "Wang & Rudin's Tables 1 and 2, on their two synthetic examples", 50)
    _add_sizes(examples, "50 100 150 200")

    dimensions = _add_study(studies, "dimensions", "their Figure 4: error against K, under an induced shift", 50)
    _add_table(dimensions)
    dimensions.add_argument("--k", type=int, nargs="+", help="the dimensions to try (default: 1 2 3 5 8)")
    dimensions.add_argument("--size", type=int, metavar="N", help="training rows (default: 200, or half the table)")
    dimensions.add_argument("--position", type=float, default=0.9, help="of the shift, from 0 to 1 (default: 0.9)")
    dimensions.add_argument("--strength", type=float, default=1.0, help="of the shift; 0 is none (default: 1)")

    subgroup = _add_study(studies, "subgroup", "their Figure 5: a model for a subgroup, against sample size", 100)
    _add_table(subgroup)
    subgroup.add_argument(
        "--subgroup",
        metavar="COLUMN=WHICH",
        help="a list of values, as in region=north,east, or a range, as in age=18..24 (default: age_18_24=1)",
    )
    subgroup.add_argument(
        "--id",
        metavar="COLUMN",
        help="who each row is; the study then runs again with each person's rows on one side (default: ID, if present)",
    )
    _add_sizes(subgroup, "100 200 500 1000 1500, or up to half of a smaller table")

    _add_study(studies, "cv-shift", "Kouw & Loog: the ridge penalty that validation chooses under shift", 400)


def _add_study(studies: argparse._SubParsersAction, name: str, about: str, repeats: int) -> argparse.ArgumentParser:
    parser = studies.add_parser(name, help=about, description=f"Reproduce {about}.")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for results.csv and figure.html")
    parser.add_argument("--repeats", type=int, default=repeats, metavar="N", help=f"(default: {repeats})")
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, default=-1, metavar="N", help="processes (default: -1, one for each core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster; needs the dask extra")
    return parser


def _add_table(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("table", nargs="?", metavar="TABLE", help="CSV or .xlsx (default: scikit-learn's diabetes)")
    which.add_argument("--bundled", choices=list(BUNDLED), help="one of scikit-learn's tables, in place of a file")
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict (default: the last)")
    parser.add_argument("--task", choices=get_args(Task), help="(default: told from the target)")
    parser.add_argument("--features", nargs="+", metavar="COLUMN", help="(default: every number and category)")


def _add_sizes(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--sizes", type=int, nargs="+", metavar="N", help=f"training rows (default: {default})")


def _run(args: argparse.Namespace) -> None:
    from edrcore.cli.study_run import run  # Plotly and the studies would slow every other command's start

    run(args)
