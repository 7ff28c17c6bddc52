"""Every method on one problem, side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from edrcore.analysis import Settings
from edrcore.core.coding import Coding
from edrcore.data.names import counted
from edrcore.data.problem import Note, Problem
from edrcore.evaluation.metrics import Metric
from edrcore.learners.ridge import Line
from edrcore.studies.engine.grid import check_repeats, failure_notes, usable
from edrcore.studies.engine.methods import LABELS, label
from edrcore.studies.engine.plan import Plan
from edrcore.studies.engine.replicates import Draws, size_notes, source_for, thinned
from edrcore.studies.engine.scoring import Scoreboard, scoreboards, summarise
from edrcore.studies.engine.stand_in import stand_in
from edrcore.studies.engine.trials import Design, Trial, fit_all

DEFAULT_REPEATS = 10


@dataclass(frozen=True, eq=False)
class Fitted:
    """Each method fitted once to the problem as it was given."""

    coding: Coding
    models: dict[str, Line]
    weights: pd.DataFrame  # one column for each method; indexed like the problem's `X`

    def coefficients(self) -> pd.DataFrame:
        """In the user's units, with one column for each method. Three classes or more have a row each per feature."""
        columns = {}
        for method, model in self.models.items():
            slopes, intercepts = self.coding.in_user_units(model.coef)
            terms, classes = [*self.coding.encoder.names, "(intercept)"], self.coding.target.classes
            if classes is not None and len(classes) > 2:
                terms = [f"{term}, for {name}" for name in classes for term in terms]
            columns[method] = pd.Series(np.column_stack([slopes, intercepts]).ravel(), terms)
        return pd.DataFrame(columns)


@dataclass(frozen=True, eq=False)
class Comparison:
    table: pd.DataFrame  # see `summarise`; empty until a repeat has succeeded
    boards: dict[Metric, Scoreboard]
    fitted: Fitted | None
    estimated: bool  # there are no test labels, so every loss is an estimate
    n_components: int
    basis: str  # what was repeated, and what it was scored on
    notes: tuple[Note, ...]
    far_share: float = 0.0  # of the test rows, about which an estimate knows little

    def label(self, method: str) -> str:
        return label(method, self.n_components)

    def ranking(self, metric: Metric) -> pd.DataFrame:
        """The table's rows for one metric, indexed by method, the best first."""
        return self.table[self.table["metric"] == metric].set_index("method").sort_values("difference", kind="stable")


def comparison_plan(
    problem: Problem, settings: Settings, repeats: int = DEFAULT_REPEATS, draw: Callable[[int], Problem] | None = None
) -> Plan[Trial | Fitted | str, Comparison]:
    """`draw(seed)` makes a fresh problem like this one. Without it, the training rows are resampled."""
    seed = settings.random_state
    check_repeats(repeats, seed)
    left_out = {"recipe"} if problem.in_subgroup is not None else {"recipe", "subgroup"}
    design = Design(source_for(problem, draw, seed), tuple(name for name in LABELS if name not in left_out), settings)
    tasks: list[Callable[[], Trial | Fitted | str]] = [partial(design.run, repeat) for repeat in range(repeats)]
    tasks.insert(2, partial(_fit_whole, thinned(problem, seed), design.methods, settings))  # after the first interval
    return Plan(tasks, partial(_combine, design, size_notes(problem)))


def _fit_whole(problem: Problem, methods: tuple[str, ...], settings: Settings) -> Fitted:
    coding, fits, _ = fit_all(problem, methods, settings)
    return Fitted(
        coding,
        {method: fit.predictor for method, fit in fits.items()},
        pd.DataFrame({method: fit.weights for method, fit in fits.items()}, index=problem.X.index),
    )


def _combine(design: Design, notes: tuple[Note, ...], parts: Sequence[Trial | Fitted | str]) -> Comparison:
    trials, k = usable(parts), design.settings.n_components
    estimate = stand_in(design, trials)
    weights = None if estimate is None else estimate.weights
    boards = scoreboards(trials, weights) if trials else {}
    if isinstance(design.source, Draws):
        basis = f"{counted(len(trials), 'fresh draw')} of the data, scored with their test labels."
    else:
        scored = "the test labels" if weights is None else "the other fifth, weighted to resemble the test rows"
        basis = f"{counted(len(trials), 'resample')}, each fitted on four fifths of the training rows and scored on "
        basis += f"{scored}."
    return Comparison(
        table=summarise(trials, boards),
        boards=boards,
        fitted=next((part for part in parts if isinstance(part, Fitted)), None),
        estimated=weights is not None,
        n_components=k,
        basis=basis,
        notes=(*notes, *failure_notes([part for part in parts if not isinstance(part, Fitted)], k)),
        far_share=0.0 if estimate is None else estimate.far_share,
    )
