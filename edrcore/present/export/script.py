"""reproduce.py: a short script that repeats the fit with the public names alone."""

import os
from collections.abc import Collection, Mapping
from dataclasses import fields
from pathlib import Path, PureWindowsPath

from edrcore.choices import READING
from edrcore.present.export.contents import Contents
from edrcore.present.export.spreadsheet import inert, safe_csv
from edrcore.results import Results
from edrcore.tables.datasets.sources import ByColumn, ExampleSource, ForSubgroup, NamedTable, OneTable
from edrcore.tables.labels import written_classes
from edrcore.tables.names import quote
from edrcore.tables.schema.roles import Roles

# Users' text enters only through `repr`, and never in the docstring or a comment.
TEMPLATE = '''\
"""Repeats the fit, prints the verdict and writes reproduced.csv. Usage: python reproduce.py [{usage}]"""

import io
import sys
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from edrcore import {names}

threadpool_limits(1)  # more threads would change the last digits
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="backslashreplace")  # some consoles lack some letters

here = Path(__file__).resolve().parent
places = {places!r}
paths = sys.argv[1:] or [next((here / name for name in each if (here / name).is_file()), "") for each in places]
if len(paths) != len(places) or not all(Path(path).is_file() for path in paths):
    sys.exit({needs!r})

{tables}
roles = Roles({roles})
data = {problem}({problem_arguments})
analysis = analyse(data, {settings})
{labels}
columns = {{f"{{name}} prediction": analysis.predictions_of(name)["prediction"] for name in analysis.models}}
table = pd.DataFrame({{"prediction": analysis.predictions["prediction"], **columns}})
table{escape}.to_csv("reproduced.csv", index=False)
print(report := analysis.report)
'''
WITH_LABELS = """\

if not (sheet_path := here / {file!r}).is_file():
    sys.exit(f"This script needs the labels that came with it. Copy {{sheet_path.name}} into its folder.")
sheet = pd.read_csv(sheet_path, dtype=str, keep_default_na=False)
in_file = pd.RangeIndex(len(data.X_test) + len(data.empty_test_rows)).difference(data.empty_test_rows)
positions = in_file.get_indexer(sheet.iloc[:, 0].astype(int) - 1)
analysis = analysis.with_labels(sheet.iloc[:, -1]{convert}.set_axis(positions))
"""
_ROLES = {"train": "the training file", "test": "the test file", "table": "the file"}


def reproduction(contents: Contents, folder: Path | None, beside: Collection[str]) -> dict[str, bytes]:
    """The script, and the built-in tables that it reads. The user's own files are never copied.

    `beside` names the other files in the script's folder, which it must not take for the user's.
    """
    results, included = contents.results, {}
    if (source := results.source) is None:
        return {}
    problem = results.problem
    function, arguments = "prepare", "train, test, roles"
    if isinstance(source, ExampleSource):
        included = dict(zip(("train.csv", "test.csv"), problem.as_tables(), strict=True))
        tables = {name: NamedTable(f"{name}.csv", name, included[f"{name}.csv"]) for name in ("train", "test")}
        roles = Roles(problem.target, problem.task)
    elif isinstance(source, OneTable):
        table, roles, split = source.table, source.roles, source.split
        if not table.private:
            included, table = {"table.csv": table.rows}, NamedTable("table.csv", table.key, table.rows)
        function = {ByColumn: "split_by_column", ForSubgroup: "split_subgroup"}.get(type(split), "induce_shift")
        seed = {"random_state": results.settings.random_state} if source.random else {}
        tables, arguments = {"table": table}, f"table, roles, {_keywords(vars(split) | seed)}"
    else:
        tables, roles = {"train": source.train, "test": source.test}, source.roles

    reads = (
        f"{name} = read_table(paths[{i}]{_reading_options(table)})" for i, (name, table) in enumerate(tables.items())
    )
    usage = " ".join(tables).upper()
    names = _names_in_folder(tables, beside)
    needed = " and ".join(f"{_ROLES[role]} {quote(table.name, 255)}" for role, table in tables.items())
    script = TEMPLATE.format(
        usage=usage,
        names=", ".join(sorted(["Roles", "analyse", "read_table", function])),
        places=[
            list(dict.fromkeys(filter(None, [_route(folder, table.path), names[role]])))
            for role, table in tables.items()
        ],
        needs=f"This script needs {needed}. Copy {'them' if len(tables) > 1 else 'it'} into its folder as "
        f"{' and '.join(quote(name, 255) for name in names.values())}, or run: python reproduce.py {usage}",
        tables="\n".join(reads),
        roles=_keywords({field.name: getattr(roles, field.name) for field in fields(roles)}),
        problem=function,
        problem_arguments=arguments,
        settings=_keywords(vars(results.settings) | {"metric": results.report.metric}),
        labels="" if contents.labels is None else _adapting(results, contents.labels),
        escape=_replacing(_escaped_classes(results)),
    )
    return {"reproduce.py": script.encode()} | {name: safe_csv(frame) for name, frame in included.items()}


def _adapting(results: Results, labels_file: str) -> str:
    unescaped = {escaped: text for text, escaped in _escaped_classes(results).items()}
    convert = ".map(float)" if results.target.classes is None else _replacing(unescaped)
    return WITH_LABELS.format(file=labels_file, convert=convert)


def _reading_options(table: NamedTable) -> str:
    """Only known names become code, as a saved analysis may come from anyone."""
    return "".join(f", {name}={value!r}" for name, value in table.read_with if name in READING and value is not None)


def _route(folder: Path | None, path: str | None) -> str | None:
    """The path as seen from the folder, which holds when both move together. None if they are on two Windows drives."""
    try:
        return None if folder is None or path is None else Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:
        return None


def _escaped_classes(results: Results) -> dict[str, str]:
    """The classes that get an apostrophe in a CSV file, so that a spreadsheet cannot run them."""
    texts = [] if results.target.classes is None else written_classes(results.problem)
    return {text: inert(text) for text in texts if inert(text) != text}


def _replacing(texts: Mapping) -> str:
    return f".replace({texts!r})" if texts else ""


def _names_in_folder(tables: Mapping[str, NamedTable], beside: Collection[str]) -> dict[str, str]:
    """Each file's own name, with its role in front where one folder could not hold it beside the others."""
    names = {role: PureWindowsPath(table.name).name for role, table in tables.items()}  # splits at either slash
    taken = [name.casefold() for name in (*names.values(), *beside, "reproduced.csv")]
    return {role: name if taken.count(name.casefold()) == 1 else f"{role}-{name}" for role, name in names.items()}


def _keywords(values: dict[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items() if value is not None and value != ())
