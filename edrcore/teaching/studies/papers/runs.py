"""The quick run of each study that the app shows, with the `edr study` command that repeats it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd

from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.sources import bundled_table
from edrcore.teaching.studies.engine.grid import StudyResults
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.papers import wang_rudin
from edrcore.teaching.studies.papers.cv_shift import QUICK_REPEATS, CvShiftResult, cv_shift_plan

REPEATS = 6
SIZES = (50, 200)
DIMENSIONS = (1, 2, 3, 5)


@dataclass(frozen=True, eq=False)
class QuickRun:
    plan: Callable[[], Plan]
    command: str


def examples(seed: int) -> QuickRun:
    plan = partial(wang_rudin.examples_plan, REPEATS, seed, SIZES)
    return QuickRun(plan, _command(REPEATS, seed, "examples", "--sizes", *SIZES))


def dimensions(seed: int, table: str) -> QuickRun:
    rows, roles = bundled_table(table).rows, BUNDLED[table].roles
    plan = partial(wang_rudin.dimensions_plan, rows, roles, REPEATS, seed, dimensions=DIMENSIONS)
    return QuickRun(plan, _command(REPEATS, seed, "dimensions", "--bundled", table, "--k", *DIMENSIONS))


def subgroup(seed: int) -> QuickRun:
    table = wang_rudin.STAND_IN_TABLE
    rows, roles = bundled_table(table).rows, BUNDLED[table].roles
    plan = partial(wang_rudin.subgroup_plan, rows, roles, wang_rudin.STAND_IN_SUBGROUP, REPEATS, seed)
    return QuickRun(plan, _command(REPEATS, seed, "subgroup", "--bundled", table))


def cv_shift(seed: int) -> QuickRun:
    return QuickRun(partial(cv_shift_plan, QUICK_REPEATS, random_state=seed), _command(QUICK_REPEATS, seed, "cv-shift"))


def result_tables(result: StudyResults | CvShiftResult) -> dict[str, pd.DataFrame]:
    """A study's numbers, by the name of their file."""
    if isinstance(result, CvShiftResult):
        return {"results.csv": result.table, "wrong_model.csv": result.wrong_model_table}
    return {"results.csv": result.table}


def _command(repeats: int, seed: int, *words: object) -> str:
    return f"edr study {' '.join(map(str, words))} --repeats {repeats} --seed {seed} --out results"
