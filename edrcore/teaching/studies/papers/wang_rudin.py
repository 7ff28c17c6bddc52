"""Wang & Rudin's three experiments, with our default beside their methods."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.estimators import DEFAULT_LAM, DEFAULT_RESTARTS
from edrcore.methods.solver.search import SearchSettings
from edrcore.tables.datasets.sources import ExampleSource, ForSubgroup
from edrcore.tables.datasets.splits import InducedShift, Subgroup
from edrcore.tables.schema.encoding import Encoder
from edrcore.tables.schema.roles import Roles
from edrcore.teaching.studies.engine.grid import Part, StudyResults, grid_plan
from edrcore.teaching.studies.engine.methods import BASELINE, Lineup
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.replicates import Draws
from edrcore.teaching.studies.engine.trials import Design, Trial
from edrcore.teaching.studies.sweeps import DIMENSIONS, METHODS, by_dimension

SEARCH = SearchSettings(1, DEFAULT_LAM, DEFAULT_RESTARTS)
EXAMPLE_SIZES = (50, 100, 150, 200)
EXAMPLE_METHODS = (BASELINE, "ulsif", "sir", "rp", "jp", "default", "recipe")
SHIFT_ROWS = 200
SUBGROUP_SIZES = (100, 200, 500, 1000, 1500)
# Without the paper's tables, the studies use this bundled one, with its younger patients as the subgroup.
STAND_IN_TABLE = "diabetes"
STAND_IN_SUBGROUP = ForSubgroup("age", between=(19, 35))


def examples_plan(
    repeats: int = 50, seed: int = 0, sizes: Sequence[int] = EXAMPLE_SIZES, methods: tuple[str, ...] = EXAMPLE_METHODS
) -> Plan[Part, StudyResults]:
    """Tables 1 and 2, with each projection's mean absolute loading on X1 and on X2."""
    if min(sizes) < 15:
        raise InputError(f"A sample of {min(sizes)} rows is too small to set a third aside. Give at least 15.")
    designs = [
        Design(
            Draws(ExampleSource(str(example), n).draw, set_aside=True),
            Lineup(methods, SEARCH),
            seed,
            labels={"example": example, "n": n},
        )
        for example in (1, 2)
        for n in sorted(set(sizes))
    ]
    return grid_plan(designs, repeats, _mean_loadings)


def dimensions_plan(
    table: pd.DataFrame,
    roles: Roles,
    repeats: int = 50,
    seed: int = 0,
    *,
    dimensions: Sequence[int] = DIMENSIONS,
    n_train: int | None = None,
    position: float = 0.9,
    strength: float = 1.0,
) -> Plan[Part, StudyResults]:
    """Figure 4 for one table. The test sample is as large as the training one, or a third of the other rows."""
    if min(dimensions) < 1:
        raise InputError(f"K is {min(dimensions)}. Give whole numbers, 1 or more.")
    shift = InducedShift(table, roles)
    n_rows = len(shift.score)
    n_train = min(SHIFT_ROWS, n_rows // 2) if n_train is None else n_train
    n_test = max(min(n_train, (n_rows - n_train) // 3), 15)
    draw = partial(shift.draw, position=position, strength=strength, n_train=n_train, n_test=n_test)
    source = Draws(draw, set_aside=True)
    lineups = by_dimension(Lineup(METHODS, SEARCH), len(Encoder.fit(draw().X).names), dimensions)
    return grid_plan([Design(source, lineup, seed, labels={"k": k}) for k, lineup in lineups.items()], repeats)


def subgroup_plan(
    table: pd.DataFrame,
    roles: Roles,
    subgroup: ForSubgroup,
    repeats: int = 100,
    seed: int = 0,
    *,
    sizes: Sequence[int] | None = None,
) -> Plan[Part, StudyResults]:
    """Figure 5. Rows are sampled one by one, as in the paper, and then again by person if there is a `group_column`."""
    if sizes is None:
        half = len(table) // 2
        sizes = SUBGROUP_SIZES if half >= SUBGROUP_SIZES[-1] else (half // 4, half // 2, half)
    splits = {"by row": replace(subgroup, group_column=None)}
    if subgroup.group_column is not None:
        splits["by person"] = subgroup
        roles = replace(roles, id_column=subgroup.group_column)
    designs = []
    for split, definition in splits.items():
        rows = Subgroup(table, replace(roles, group_column=False), **vars(definition))
        for n in sorted(set(sizes)):
            rows.draw(n_train=n)  # a size that the table cannot give is refused before any work
            source, labels = Draws(partial(rows.draw, n_train=n)), {"split": split, "n": n}
            designs.append(Design(source, Lineup((*METHODS, "subgroup"), SEARCH), seed, labels=labels))
    return grid_plan(designs, repeats)


def _mean_loadings(trials: Sequence[Trial]) -> pd.DataFrame:
    loadings = [
        (method, *np.abs(outcome.projection[:2, 0]))
        for trial in trials
        for method, outcome in trial.outcomes.items()
        if outcome.projection is not None
    ]
    return pd.DataFrame(loadings, columns=["method", "loading_x1", "loading_x2"]).groupby("method").mean()
