"""One setting varied on one problem: the projection's dimension, the price of uneven weights, or the sample size."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from edrcore.analysis import Settings
from edrcore.data.limits import MIN_TRAIN_ROWS
from edrcore.data.problem import Problem
from edrcore.data.schema.encoding import Encoder
from edrcore.solver.search import LAM_GRID
from edrcore.studies.engine.grid import Part, Results, grid_plan
from edrcore.studies.engine.methods import BASELINE
from edrcore.studies.engine.plan import Plan
from edrcore.studies.engine.replicates import MAX_ROWS, N_FOLDS, Resamples, Source, size_notes, source_for
from edrcore.studies.engine.trials import Design

Swept = Literal["k", "lam", "n"]  # also the name of the results' first column

METHODS = (BASELINE, "ulsif", "jp", "default")
DIMENSIONS = (1, 2, 3, 5, 8)


def sweep_plan(
    swept: Swept, problem: Problem, settings: Settings, repeats: int, draw: Callable[[int], Problem] | None = None
) -> Plan[Part, Results]:
    """`draw` is as for `comparison_plan`."""
    source = source_for(problem, draw, settings.random_state)
    methods = METHODS if problem.in_subgroup is None else (*METHODS, "subgroup")
    if swept == "k":
        designs = dimension_designs(source, problem, methods, settings)
    elif swept == "lam":
        designs = [Design(source, methods, replace(settings, lam=lam), labels={"lam": lam}) for lam in LAM_GRID]
    else:
        most = min(len(problem.X), MAX_ROWS)
        if isinstance(source, Resamples):
            most -= most // N_FOLDS
        sizes = [most // part for part in (8, 4, 2, 1) if most // part >= MIN_TRAIN_ROWS]
        designs = [Design(source, methods, settings, n_train=n, labels={"n": n}) for n in sizes]
    return grid_plan(designs, repeats, notes=size_notes(problem))


def dimension_designs(
    source: Source,
    example: Problem,
    methods: tuple[str, ...],
    settings: Settings,
    dimensions: tuple[int, ...] = DIMENSIONS,
) -> list[Design]:
    """One design for each K. A K above the number of columns that `example` encodes to becomes that number."""
    width = len(Encoder.fit(example.X).names)
    fitting = sorted({min(k, width) for k in dimensions})
    return [Design(source, methods, replace(settings, n_components=k), labels={"k": k}) for k in fitting]
