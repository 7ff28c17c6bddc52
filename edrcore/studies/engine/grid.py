"""Several designs, each repeated, gathered into one table. Sweeps and Wang & Rudin's studies are all of this form."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from edrcore.data.names import counted
from edrcore.data.problem import Note
from edrcore.errors import InputError
from edrcore.evaluation.metrics import Metric
from edrcore.studies.engine.methods import label
from edrcore.studies.engine.plan import Plan
from edrcore.studies.engine.scoring import scoreboards, summarise
from edrcore.studies.engine.stand_in import stand_in
from edrcore.studies.engine.trials import Design, Trial

Part = tuple[int, Trial | str]  # a design's position, and what its `run` returned
ExtraColumns = Callable[[Sequence[Trial]], pd.DataFrame]  # indexed by method


@dataclass(frozen=True, eq=False)
class Results:
    table: pd.DataFrame  # the designs' labels, then the columns of `summarise`; empty if nothing could be fitted
    estimated: bool  # there were no test labels, so every loss is an estimate
    notes: tuple[Note, ...]

    @property
    def headline(self) -> Metric:
        return self.table["metric"].iloc[0]


def grid_plan(
    designs: Sequence[Design], repeats: int, extra: ExtraColumns | None = None, notes: tuple[Note, ...] = ()
) -> Plan[Part, Results]:
    """The first repeat of every design comes first, so that a whole curve appears early."""
    check_repeats(repeats, designs[0].settings.random_state)
    tasks = [partial(_run, at, design, repeat) for repeat in range(repeats) for at, design in enumerate(designs)]
    return Plan(tasks, partial(_combine, designs, extra, notes))


def check_repeats(repeats: int, seed: int) -> None:
    if repeats < 1:
        raise InputError(f"The number of repeats is {repeats}. Give 1 or more.")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number, 0 or more.")


def usable(runs: Iterable[object]) -> list[Trial]:
    return [run for run in runs if isinstance(run, Trial) and run.outcomes]


def failure_notes(runs: Sequence[Trial | str], n_components: int | str) -> tuple[Note, ...]:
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


def _combine(
    designs: Sequence[Design], extra: ExtraColumns | None, notes: tuple[Note, ...], parts: Sequence[Part]
) -> Results:
    runs = [run for _, run in parts]
    estimate = stand_in(designs[0], usable(runs))
    weights = None if estimate is None else estimate.weights
    tables = []
    for position, design in enumerate(designs):
        if trials := usable(run for at, run in parts if at == position):
            # Without the timings, a seed gives the same table on any number of workers.
            table = summarise(trials, scoreboards(trials, weights)).drop(columns="seconds")
            if extra is not None:
                table = table.join(extra(trials), on="method")
            tables.append(pd.DataFrame(design.labels, index=table.index).join(table))
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return Results(table, estimate is not None, (*notes, *failure_notes(runs, "K")))
