"""Several designs, each repeated, gathered into one table. Wang & Rudin's studies are all of this form."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from edrcore.assess.metrics import METRICS, Metric
from edrcore.errors import InputError
from edrcore.tables.names import counted
from edrcore.tables.note import Note
from edrcore.teaching.studies.engine.methods import BASELINE, LABELS, Batch, Outcome, label
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.scoring import Repeats, summarise
from edrcore.teaching.studies.engine.trials import Design, Trial

Part = tuple[int, Trial | str]  # a design's position, and what its `run` returned
ExtraColumns = Callable[[Sequence[Trial]], pd.DataFrame]  # indexed by method

STUDY_LEVEL = 0.95  # of the `low` and `high` columns of a study's results.csv


@dataclass(frozen=True, eq=False)
class StudyResults:
    table: pd.DataFrame  # the designs' labels, then the columns of `summarise`; empty if nothing could be fitted
    notes: tuple[Note, ...]

    @property
    def headline(self) -> Metric:
        return self.table["metric"].iloc[0]


def grid_plan(designs: Sequence[Design], repeats: int, extra: ExtraColumns | None = None) -> Plan[Part, StudyResults]:
    """The first repeat of every design comes first, so that a whole curve appears early."""
    check_repeats(repeats, designs[0].seed)
    tasks = [partial(_run, at, design, repeat) for repeat in range(repeats) for at, design in enumerate(designs)]
    return Plan(tasks, partial(_combine, designs, extra))


def check_repeats(repeats: int, seed: int) -> None:
    if repeats < 1:
        raise InputError(f"The number of repeats is {repeats}. Give 1 or more.")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number, 0 or more.")


def usable(runs: Iterable[object]) -> list[Trial]:
    return [run for run in runs if isinstance(run, Trial) and run.outcomes]


def by_method(batches: Sequence[Batch]) -> dict[str, list[Outcome]]:
    names = dict.fromkeys([*LABELS, *(name for batch in batches for name in batch.outcomes)])
    found = {name: [batch.outcomes[name] for batch in batches if name in batch.outcomes] for name in names}
    return {name: outcomes for name, outcomes in found.items() if outcomes}


def failure_notes(runs: Sequence[Batch | str], n_components: int | str) -> tuple[Note, ...]:
    failures: Counter[tuple[str, str]] = Counter()
    for run in runs:
        if isinstance(run, str):
            failures["Every method", run] += 1
        else:
            failures.update((label(method, n_components), reason) for method, reason in run.failures.items())
    return tuple(
        Note(f"{who} failed in {count} of {counted(len(runs), 'run')}: {reason}", warning=True)
        for (who, reason), count in failures.items()
    )


def _run(position: int, design: Design, repeat: int) -> Part:
    return position, design.run(repeat)


def _combine(designs: Sequence[Design], extra: ExtraColumns | None, parts: Sequence[Part]) -> StudyResults:
    tables = []
    for position, design in enumerate(designs):
        if trials := usable(run for at, run in parts if at == position):
            table = summarise(Repeats(trials, STUDY_LEVEL), by_method(trials), METRICS[trials[0].target.task], BASELINE)
            if extra is not None:
                table = table.join(extra(trials), on="method")
            tables.append(pd.DataFrame(design.labels, index=table.index).join(table))
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return StudyResults(table, failure_notes([run for _, run in parts], "K"))
