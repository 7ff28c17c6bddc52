"""Wang & Rudin's three experiments, with our default beside their methods."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from edrcore.assess.metrics import METRICS
from edrcore.errors import InputError
from edrcore.estimators import DEFAULT_LAM, DEFAULT_RESTARTS
from edrcore.methods.solver.search import SearchSettings
from edrcore.tables.datasets.sources import ExampleSource, ForSubgroup
from edrcore.tables.datasets.splits import InducedShift, Subgroup
from edrcore.tables.schema.encoding import Encoder
from edrcore.tables.schema.roles import Roles
from edrcore.teaching.studies.engine.draws import OnFreshDraws, Trial
from edrcore.teaching.studies.engine.methods import BASELINE, Lineup
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.study import Condition, Part, StudyResults, study_plan, tabulate
from edrcore.teaching.studies.sweeps import DIMENSIONS, METHODS, varied

LEVEL = 0.95  # of the `low` and `high` columns of a study's results.csv
SEARCH = SearchSettings(1, DEFAULT_LAM, DEFAULT_RESTARTS)
EXAMPLE_SIZES = (50, 100, 150, 200)
EXAMPLE_METHODS = (BASELINE, "ulsif", "sir", "rp", "jp", "default", "recipe")
SHIFT_ROWS = 200
SUBGROUP_SIZES = (100, 200, 500, 1000, 1500)
# The app's runs are smaller.
QUICK_REPEATS, QUICK_SIZES, QUICK_DIMENSIONS = 6, (50, 200), (1, 2, 3, 5)
# Without the paper's tables, the studies use this bundled one, with its younger patients as the subgroup.
STAND_IN_TABLE = "diabetes"
STAND_IN_SUBGROUP = ForSubgroup("age", between=(19, 35))


def examples_plan(repeats: int, seed: int, sizes: Sequence[int] = EXAMPLE_SIZES) -> Plan[Part, StudyResults]:
    """Tables 1 and 2, with each projection's mean absolute loading on X1 and on X2."""
    if min(sizes) < 15:
        raise InputError(f"A sample of {min(sizes)} rows is too small to set a third aside. Give at least 15.")
    conditions = []
    for example, n in product((1, 2), sorted(set(sizes))):
        draws = OnFreshDraws(ExampleSource(str(example), n).draw, repeats, seed, set_aside=True, level=LEVEL)
        conditions.append(Condition({"example": example, "n": n}, draws, Lineup(EXAMPLE_METHODS, SEARCH)))
    return Plan(study_plan(conditions).tasks, partial(_with_loadings, conditions))


def dimensions_plan(
    table: pd.DataFrame,
    roles: Roles,
    repeats: int,
    seed: int,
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
    draws, width = OnFreshDraws(draw, repeats, seed, set_aside=True, level=LEVEL), len(Encoder.fit(draw().X).names)
    fitting = sorted({min(k, width) for k in dimensions})
    conditions = [Condition({"k": k}, draws, varied(Lineup(METHODS, SEARCH), "k", k)) for k in fitting]
    return Plan(study_plan(conditions).tasks, partial(_in_every_metric, conditions))


def subgroup_plan(
    table: pd.DataFrame,
    roles: Roles,
    subgroup: ForSubgroup,
    repeats: int,
    seed: int,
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
    conditions = []
    for split, definition in splits.items():
        rows = Subgroup(table, replace(roles, group_column=False), **vars(definition))
        for n in sorted(set(sizes)):
            rows.draw(n_train=n)  # a size that the table cannot give is refused before any work
            draws = OnFreshDraws(partial(rows.draw, n_train=n), repeats, seed, level=LEVEL)
            conditions.append(Condition({"split": split, "n": n}, draws, Lineup((*METHODS, "subgroup"), SEARCH)))
    return Plan(study_plan(conditions).tasks, partial(_in_every_metric, conditions))


def _in_every_metric(conditions: Sequence[Condition], parts: Sequence[Part]) -> StudyResults:
    metrics = next((METRICS[batch.target.task] for _, batch in parts if isinstance(batch, Trial)), ())
    return tabulate(conditions, parts, metrics)


def _with_loadings(conditions: Sequence[Condition], parts: Sequence[Part]) -> StudyResults:
    rows = [
        (*conditions[at].labels.values(), method, *np.abs(fit.projection[:2, 0]))
        for at, batch in parts
        for method, fit in batch.fits.items()
        if fit.projection is not None
    ]
    keys, results = ["example", "n", "method"], _in_every_metric(conditions, parts)
    loadings = pd.DataFrame(rows, columns=[*keys, "loading_x1", "loading_x2"]).groupby(keys).mean()
    return replace(results, table=results.table.join(loadings, on=keys))
