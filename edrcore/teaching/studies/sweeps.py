"""One setting varied on one problem: the projection's dimension, the price of uneven weights, or the sample size."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import pandas as pd

from edrcore.methods.solver.search import LAM_GRID
from edrcore.tables.limits import MIN_TRAIN_ROWS
from edrcore.tables.note import Note
from edrcore.teaching.studies.engine.grid import by_method, failure_notes
from edrcore.teaching.studies.engine.methods import BASELINE, Batch, Lineup
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.scorers import OnFreshDraws, Run, Scorer
from edrcore.teaching.studies.engine.scoring import summarise

Swept = Literal["k", "lam", "n"]  # also the name of the results' first column
Part = tuple[float, Run]  # the setting's value, and what a task returned

METHODS = (BASELINE, "ulsif", "jp", "default")
DIMENSIONS = (1, 2, 3, 5, 8)


@dataclass(frozen=True, eq=False)
class Sweep:
    table: (
        pd.DataFrame
    )  # the setting, then the columns of `summarise` in the analysis's measure; empty until one is done
    basis: str  # what the errors were measured on
    notes: tuple[Note, ...]


def sweep_plan(scorer: Scorer, swept: Swept) -> Plan[Part, tuple[Part, ...]]:
    """The fits that `sweep` needs."""
    tasks = [
        [partial(_run, value, task) for task in scorer.tasks(lineup)]
        for value, lineup in _lineups(scorer, swept).items()
    ]
    # One draw gives a whole curve, whereas a point of the estimate needs all its folds.
    rounds = zip(*tasks, strict=True) if isinstance(scorer, OnFreshDraws) else tasks
    return Plan([task for each in rounds for task in each], tuple)


def sweep(scorer: Scorer, swept: Swept, parts: Sequence[Part]) -> Sweep:
    """From some or all of the parts of `sweep_plan`."""
    tables, basis = [], ""
    for value in sorted({value for value, _ in parts}):
        runs = [run for at, run in parts if at == value]
        errors, scored, rests_on = scorer.errors(runs)
        fits = {
            name: each
            for name, each in by_method([run for run in runs if isinstance(run, Batch)]).items()
            if name in scored
        }
        if BASELINE in fits and len(runs) >= (len(scorer.results.core.folds.masks) if scorer.is_estimate else 1):
            table, basis = summarise(errors, fits, [scorer.results.report.metric], BASELINE), rests_on
            table.insert(0, swept, value)
            tables.append(table)
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return Sweep(table, basis, (*scorer.notes, *failure_notes([run for _, run in parts], "K")))


def by_dimension(lineup: Lineup, n_features: int, dimensions: Iterable[int] = DIMENSIONS) -> dict[float, Lineup]:
    """A K above the number of encoded columns becomes that number."""
    fitting = sorted({min(k, n_features) for k in dimensions})
    return {k: replace(lineup, search=replace(lineup.search, n_components=k)) for k in fitting}


def _lineups(scorer: Scorer, swept: Swept) -> dict[float, Lineup]:
    problem, model = scorer.results.problem, scorer.results.core
    lineup = Lineup(METHODS if problem.in_subgroup is None else (*METHODS, "subgroup"), model.settings)
    if swept == "k":
        return by_dimension(lineup, len(model.projection))
    if swept == "lam":
        return {lam: replace(lineup, search=replace(lineup.search, lam=lam)) for lam in LAM_GRID}
    most = scorer.n_train
    sizes = [most // part for part in (8, 4, 2) if most // part >= MIN_TRAIN_ROWS]
    return {n: replace(lineup, n_train=n) for n in (*sizes, most)}


def _run(value: float, task: Callable[[], Run]) -> Part:
    return value, task()
