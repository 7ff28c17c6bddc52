"""Running a study from the command line: its plan, its workers and its files."""

import argparse
import html
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from joblib import parallel_config
from tqdm import tqdm

from edrcore.assess.metrics import LOSS_LABELS
from edrcore.cli.output import check_writable, print_notes
from edrcore.errors import InputError
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.export.swap import sole_writer, swap_files
from edrcore.present.figures.chart import toolbar
from edrcore.present.figures.cv_shift import study_figure
from edrcore.present.figures.sweeps import examples_figure, subgroup_figure, subgroup_metric, sweep_figure
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.sources import ForSubgroup
from edrcore.tables.names import find_columns, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.table import read_table_with_notes
from edrcore.tables.schema.roles import Roles
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.study import StudyResults
from edrcore.teaching.studies.papers import wang_rudin
from edrcore.teaching.studies.papers.cv_shift import cv_shift_plan
from edrcore.teaching.studies.sweeps import DIMENSIONS

CONNECT_SECONDS = 10
# Each study's heading and figure.
OUTPUTS = {
    "examples": ("Wang & Rudin, Tables 1 and 2", examples_figure),
    "dimensions": ("Wang & Rudin, Figure 4", lambda results: sweep_figure(results.table, "k")),
    "subgroup": ("Wang & Rudin, Figure 5", subgroup_figure),
    "cv-shift": ("Kouw & Loog", study_figure),
}


def run(args: argparse.Namespace) -> None:
    plan = _plan(args)
    check_writable(args.out)
    with _workers(args.jobs, args.scheduler), tqdm(total=len(plan.tasks), desc=args.study, unit="task") as bar:
        results = plan.run(lambda done, total: bar.update())
    if results.table.empty:
        raise InputError(results.notes[0].text)
    print_notes(results.notes)
    heading, draw = OUTPUTS[args.study]
    files = {f"{name}.csv": safe_csv(table) for name, table in {"results": results.table, **results.more}.items()}
    files["figure.html"] = _page(heading, draw(results)).encode()
    with sole_writer(args.out):
        swap_files(args.out, files, [name for name in files if os.path.lexists(args.out / name)], {})
    measure, summary = _summary(args.study, results)
    print(f"{measure}:\n{summary.to_string(float_format='{:.4g}'.format)}")
    print(f"Wrote {', '.join(files)} in {args.out}")


def _plan(args: argparse.Namespace) -> Plan[Any, StudyResults]:
    if args.repeats < 1:
        raise InputError(f"The number of repeats is {args.repeats}. Give 1 or more.")
    if args.seed < 0:
        raise InputError(f"The seed is {args.seed}. Give a whole number, 0 or more.")
    if args.study == "cv-shift":
        return cv_shift_plan(args.repeats, args.seed)
    if args.study == "examples":
        return wang_rudin.examples_plan(args.repeats, args.seed, args.sizes or wang_rudin.EXAMPLE_SIZES)
    table, roles = _table(args)
    if args.study == "subgroup":
        return wang_rudin.subgroup_plan(table, roles, _subgroup(args, table), args.repeats, args.seed, sizes=args.sizes)
    shift = {"n_train": args.size, "position": args.position, "strength": args.strength}
    return wang_rudin.dimensions_plan(table, roles, args.repeats, args.seed, dimensions=args.k or DIMENSIONS, **shift)


def _summary(study: str, results: StudyResults) -> tuple[str, pd.DataFrame]:
    """For the terminal: what the numbers are, and the numbers."""
    table = results.table
    if study == "cv-shift":
        return "Mean chosen ridge penalty", table.pivot_table("mean_lambda", "selector", "target_sd", sort=False)
    metric = subgroup_metric(results) if study == "subgroup" else table["metric"].iloc[0]
    conditions = list(table.loc[:, :"metric"].columns[:-1])
    return LOSS_LABELS[metric], table[table["metric"] == metric].pivot_table("loss", conditions, "method", sort=False)


def _subgroup(args: argparse.Namespace, table: pd.DataFrame) -> ForSubgroup:
    has_marker, has_id = (at is not None for at in find_columns(["age_18_24", "ID"], table.columns))
    if args.subgroup is not None or has_marker:
        subgroup = _parse_subgroup(args.subgroup or "age_18_24=1")
    elif args.table is None and args.bundled in (None, wang_rudin.STAND_IN_TABLE):
        subgroup = wang_rudin.STAND_IN_SUBGROUP
    else:
        raise InputError("Say which rows are the subgroup, as in --subgroup region=north or --subgroup age=18..24.")
    return replace(subgroup, group_column=args.id or ("ID" if has_id else None))


def _table(args: argparse.Namespace) -> tuple[pd.DataFrame, Roles]:
    if args.bundled is not None:
        table = BUNDLED[args.bundled].load()
    elif args.table is None:
        table = BUNDLED[wang_rudin.STAND_IN_TABLE].load()
        print_notes([Note(f"No table was given, so scikit-learn's {wang_rudin.STAND_IN_TABLE} is used.")])
    else:
        table, notes = read_table_with_notes(args.table)
        print_notes(notes)
    if args.target is None:
        print_notes([Note(f"Predicting the last column, {quote(table.columns[-1])}. Choose another with --target.")])
    return table, Roles(args.target or table.columns[-1], args.task, args.features)


def _parse_subgroup(text: str) -> ForSubgroup:
    column, _, which = text.partition("=")
    if not column or not which:
        raise InputError(f"--subgroup {quote(text)} is not COLUMN=WHICH. Write it as region=north or age=18..24.")
    if ends := re.fullmatch(r"(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)", which):
        return ForSubgroup(column, between=(float(ends[1]), float(ends[2])))
    return ForSubgroup(column, values=tuple(which.split(",")))


@contextmanager
def _workers(jobs: int, scheduler: str | None) -> Iterator[None]:
    if jobs == 0:
        raise InputError("--jobs is 0. Give 1 or more, or -1 for one process on each core.")
    if scheduler is None:
        with parallel_config("loky", n_jobs=jobs, inner_max_num_threads=1):
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. Install the dask extra from the checkout (pip install ".[dask]"), '
            'or pip install "dask[distributed]".'
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, RuntimeError):
        raise InputError(
            f"No Dask scheduler answered at {quote(scheduler)}. Check that it is running at tcp://HOST:PORT."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError("The Dask scheduler has no workers. Start some with `dask worker ADDRESS`.") from None
        with parallel_config("dask"):
            yield


def _page(heading: str, figure: go.Figure) -> str:
    """Plotly's script is included, so that the page works offline."""
    figure.update_layout(template="plotly_white")
    chart = figure.to_html(full_html=False, include_plotlyjs=True, div_id="figure", config=toolbar(figure))
    heading = html.escape(heading)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{heading}</title>'
        f'<body style="font-family: sans-serif; max-width: 70rem; margin: auto"><h2>{heading}</h2>{chart}</body></html>'
    )
