"""Running a study from the command line: its plan, its workers and its files."""

import argparse
import html
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from joblib import parallel_config
from tqdm import tqdm

from edrcore.assess.metrics import LABELS, Metric
from edrcore.cli.output import check_writable, print_notes
from edrcore.errors import InputError
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.export.swap import sole_writer, swap_files
from edrcore.present.figures.cv_shift import study_figure
from edrcore.present.figures.sweeps import examples_figure, subgroup_figure, sweep_figure
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.sources import ForSubgroup
from edrcore.tables.names import find_columns, quote
from edrcore.tables.note import Note
from edrcore.tables.reading.table import read_table_with_notes
from edrcore.tables.schema.roles import Roles
from edrcore.teaching.studies.engine.grid import StudyResults, check_repeats
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.papers import wang_rudin
from edrcore.teaching.studies.papers.cv_shift import CvShiftResult, cv_shift_plan
from edrcore.teaching.studies.papers.runs import result_tables
from edrcore.teaching.studies.sweeps import DIMENSIONS

CONNECT_SECONDS = 10
# The buttons are listed because Plotly's own set has one that uploads the chart to its cloud.
TOOLBAR = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}


@dataclass(frozen=True, eq=False)
class Output:
    tables: dict[str, pd.DataFrame]  # by file name
    heading: str
    figure: go.Figure
    summary: pd.DataFrame  # for the terminal
    measure: str  # what the summary's numbers are


Study = tuple[Plan, Callable[[Any], Output]]


def run(args: argparse.Namespace) -> None:
    check_repeats(args.repeats, args.seed)
    plan, present = STUDIES[args.study](args)
    check_writable(args.out)
    with _workers(args.jobs, args.scheduler), tqdm(total=len(plan.tasks), desc=args.study, unit="task") as bar:
        result = plan.run(lambda done, total: bar.update())
    if isinstance(result, StudyResults):
        if result.table.empty:
            raise InputError(result.notes[0].text)
        print_notes(result.notes)
    output = present(result)
    files = {name: safe_csv(table) for name, table in output.tables.items()}
    files["figure.html"] = _page(output).encode()
    with sole_writer(args.out):
        swap_files(args.out, files, [name for name in files if os.path.lexists(args.out / name)], {})
    print(f"{output.measure}:\n{output.summary.to_string(float_format='{:.4g}'.format)}")
    print(f"Wrote {', '.join(files)} in {args.out}")


def _examples(args: argparse.Namespace) -> Study:
    def present(results: StudyResults) -> Output:
        return _output(results, "Wang & Rudin, Tables 1 and 2", examples_figure(results), "absolute", ["example", "n"])

    return wang_rudin.examples_plan(args.repeats, args.seed, args.sizes or wang_rudin.EXAMPLE_SIZES), present


def _dimensions(args: argparse.Namespace) -> Study:
    def present(results: StudyResults) -> Output:
        metric = results.headline
        return _output(results, "Wang & Rudin, Figure 4", sweep_figure(results, "k", metric), metric, ["k"])

    shift = {"n_train": args.size, "position": args.position, "strength": args.strength}
    plan = wang_rudin.dimensions_plan(*_table(args), args.repeats, args.seed, dimensions=args.k or DIMENSIONS, **shift)
    return plan, present


def _subgroup(args: argparse.Namespace) -> Study:
    def present(results: StudyResults) -> Output:
        metric: Metric = "auc" if results.table["metric"].eq("auc").any() else results.headline
        return _output(results, "Wang & Rudin, Figure 5", subgroup_figure(results, metric), metric, ["split", "n"])

    table, roles = _table(args)
    has_marker, has_id = (at is not None for at in find_columns(["age_18_24", "ID"], table.columns))
    if args.subgroup is not None or has_marker:
        subgroup = _parse_subgroup(args.subgroup or "age_18_24=1")
    elif args.table is None and args.bundled in (None, wang_rudin.STAND_IN_TABLE):
        subgroup = wang_rudin.STAND_IN_SUBGROUP
    else:
        raise InputError("Say which rows are the subgroup, as in --subgroup region=north or --subgroup age=18..24.")
    subgroup = replace(subgroup, group_column=args.id or ("ID" if has_id else None))
    return wang_rudin.subgroup_plan(table, roles, subgroup, args.repeats, args.seed, sizes=args.sizes), present


def _cv_shift(args: argparse.Namespace) -> Study:
    def present(result: CvShiftResult) -> Output:
        summary = result.table.pivot_table("mean_lambda", "selector", "target_sd", sort=False)
        return Output(result_tables(result), "Kouw & Loog", study_figure(result), summary, "Mean chosen ridge penalty")

    return cv_shift_plan(args.repeats, random_state=args.seed), present


STUDIES = {"examples": _examples, "dimensions": _dimensions, "subgroup": _subgroup, "cv-shift": _cv_shift}


def _output(results: StudyResults, heading: str, figure: go.Figure, metric: Metric, levels: list[str]) -> Output:
    summary = results.table[results.table["metric"] == metric].pivot_table("loss", levels, "method", sort=False)
    return Output(result_tables(results), heading, figure, summary, LABELS[metric])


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


def _page(output: Output) -> str:
    """Plotly's script is included, so that the page works offline."""
    figure = output.figure.update_layout(template="plotly_white")
    chart = figure.to_html(full_html=False, include_plotlyjs=True, div_id="figure", config=TOOLBAR)
    heading = html.escape(output.heading)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{heading}</title>'
        f'<body style="font-family: sans-serif; max-width: 70rem; margin: auto"><h2>{heading}</h2>{chart}</body></html>'
    )
