"""A study: some methods fitted and scored in each of several conditions, and gathered into one table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from edrcore.assess.metrics import Metric
from edrcore.tables.names import counted
from edrcore.tables.note import Note
from edrcore.teaching.studies.engine.draws import Repeats
from edrcore.teaching.studies.engine.methods import BASELINE, Lineup, Run, by_method, label
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.scorers import FitTask, Scorer

Part = tuple[int, Run]  # a condition's position, and what one of its tasks returned

COLUMNS = ["metric", "method", "repeats", "loss", "loss_sd", "difference", "low", "high", "ess", "ess_share"]


class Condition(NamedTuple):
    labels: Mapping[str, object]  # name it in the table, such as {"k": 2}
    scorer: Scorer
    lineup: Lineup


@dataclass(frozen=True, eq=False)
class StudyResults:
    table: pd.DataFrame  # empty while nothing can be scored
    notes: tuple[Note, ...] = ()
    more: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # further tables, by their file's stem


def study_plan(conditions: Sequence[Condition]) -> Plan[Part, tuple[Part, ...]]:
    """Every condition's first draw comes first, so that a whole curve appears early. An estimate needs all folds."""
    tasks = [
        (0 if scorer.is_estimate else turn, partial(_run, at, task))
        for at, (_, scorer, lineup) in enumerate(conditions)
        for turn, task in enumerate(scorer.tasks(lineup))
    ]
    return Plan([task for _, task in sorted(tasks, key=lambda each: each[0])], tuple)


def runs_at(position: int, parts: Sequence[Part]) -> list[Run]:
    return [run for at, run in parts if at == position]


def tabulate(
    conditions: Sequence[Condition], parts: Sequence[Part], metrics: Iterable[Metric], baseline: str = BASELINE
) -> StudyResults:
    """A row for each condition, metric and method that some or all of the parts can score."""
    rows: list[dict] = []
    for at, (labels, scorer, _) in enumerate(conditions):
        scores, fits = scorer.scores(runs := runs_at(at, parts)), by_method(runs)
        for metric in metrics if baseline in fits and baseline in scores.keys else ():
            for method, figures in scores.table(metric, baseline).filter(list(fits), axis=0).to_dict("index").items():
                errors, name = scores.errors, str(method)
                each = errors.each_error(name, metric) if isinstance(errors, Repeats) else pd.Series([np.nan])
                ess, share = np.mean([(fit.ess, fit.ess / len(fit.weights)) for fit in fits[name]], axis=0)
                spread = {"repeats": len(each), "loss_sd": each.std(), "ess": ess, "ess_share": share}
                rows.append({**labels, "metric": metric, "method": name, **figures, **spread})
    return StudyResults(pd.DataFrame(rows, columns=[*conditions[0].labels, *COLUMNS]), failure_notes(parts, "K"))


def failure_notes(parts: Sequence[Part], n_components: int | str) -> tuple[Note, ...]:
    failures = Counter(failure for _, run in parts for failure in run.failures.items())
    return tuple(
        Note(f"{label(method, n_components)} failed in {n} of {counted(len(parts), 'run')}: {reason}", warning=True)
        for (method, reason), n in failures.items()
    )


def _run(position: int, task: FitTask) -> Part:
    return position, task()
