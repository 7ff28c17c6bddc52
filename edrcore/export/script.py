"""reproduce.py: a short script that repeats the fit with the public names alone."""

from dataclasses import fields

import pandas as pd

from edrcore.analysis import Analysis
from edrcore.data.datasets.sources import ByColumn, ExampleSource, ForSubgroup, NamedTable, OneTable, Source
from edrcore.data.schema.roles import Roles

# Users' text enters only through `repr`, and never in the docstring or a comment.
TEMPLATE = '''\
"""Repeats the fit, prints the verdict and writes reproduced.csv. Usage: python reproduce.py [{usage}]"""

import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

import edrcore

threadpool_limits(1)  # more threads would change the last digits
paths = sys.argv[1:] or [Path(__file__).parent / name for name in {paths!r}]
{tables}
roles = edrcore.Roles({roles})
data = edrcore.{problem}

model = edrcore.{estimator}({settings})
model.fit(data.X, data.y, X_test=data.X_test, groups=data.groups)
data.X_test[[]].assign(prediction=model.predict(data.X_test)).to_csv("reproduced.csv", index=False)
print(edrcore.diagnose(model, data.X, data.y, X_test=data.X_test, groups=data.groups))
'''


def reproduction(analysis: Analysis, source: Source) -> tuple[str, dict[str, pd.DataFrame]]:
    """The script, and the built-in tables that it reads. The user's own files are never copied."""
    problem, included = analysis.problem, {}
    if isinstance(source, ExampleSource):
        included = {"train.csv": problem.X.join(problem.y), "test.csv": problem.X_test}
        tables = {name: NamedTable(f"{name}.csv", name, included[f"{name}.csv"]) for name in ("train", "test")}
        roles, call = Roles(problem.target, problem.task), "prepare(train, test, roles)"
    elif isinstance(source, OneTable):
        table, roles, split = source.table, source.roles, source.split
        if not table.private:
            included, table = {"table.csv": table.rows}, NamedTable("table.csv", table.key, table.rows)
        name = {ByColumn: "split_by_column", ForSubgroup: "split_subgroup"}.get(type(split), "induce_shift")
        seed = {"random_state": analysis.settings.random_state} if source.random else {}
        tables, call = {"table": table}, f"{name}(table, roles, {_keywords(vars(split) | seed)})"
    else:
        tables, roles, call = {"train": source.train, "test": source.test}, source.roles, "prepare(train, test, roles)"

    reads = (
        f"{name} = edrcore.read_table({', '.join(filter(None, [f'paths[{i}]', _keywords(dict(table.read_with))]))})"
        for i, (name, table) in enumerate(tables.items())
    )
    script = TEMPLATE.format(
        usage=" ".join(tables).upper(),
        paths=[table.path or table.name for table in tables.values()],
        tables="\n".join(reads),
        roles=_keywords({field.name: getattr(roles, field.name) for field in fields(roles)}),
        problem=call,
        estimator=type(analysis.estimator).__name__,
        settings=_keywords(analysis.estimator.get_params()),
    )
    return script, included


def _keywords(values: dict[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items() if value is not None and value != ())
