"""The outer search: restarts from several starts, and the choice of λ."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from joblib import Parallel, delayed

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.methods.sample import Sample
from edrcore.methods.solver.descent import Restart, run_heat, run_restart
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.objective import Objective, ScoredProjection
from edrcore.methods.solver.starts import Start, random_starts, screened_starts
from edrcore.methods.solver.subspaces import SAME_SPAN, similarity
from edrcore.methods.weights.ulsif import fit_ulsif
from edrcore.progress import Progress, part_of, silent

Starts = Literal["screened", "random"]

LAM_GRID = (0.01, 0.03, 0.1, 0.3, 1.0)
# Steps allowed after each tuning. Screened starts begin near an answer; the paper's random ones have far to go.
SCHEDULES = {"screened": (4, 8), "random": (10, 20, 30)}
HEAT_STEPS = 2
STARTS_PER_LEADER = 4
FAR_BEHIND = 1.6  # times the best start's objective
MAX_GROWN = 3
QUICK_RESTARTS = 2
MAX_SEARCH_ROWS = 4000  # of each table


@dataclass(frozen=True)
class SearchSettings:
    n_components: int
    lam: float
    n_restarts: int
    starts: Starts = "screened"
    n_jobs: int | None = None

    def quick(self) -> "SearchSettings":
        """For searches that run many times over, as in validation."""
        n_restarts = min(self.n_restarts, QUICK_RESTARTS) if self.starts == "screened" else self.n_restarts
        return replace(self, n_restarts=n_restarts, n_jobs=None)


@dataclass(frozen=True, eq=False)
class Search:
    restarts: tuple[Restart, ...]
    winner: int
    best: ScoredProjection
    objective: Objective

    def ratio(self, found: ScoredProjection) -> Callable[[Floats], Floats]:
        """The density ratio on a projection, as a function of encoded rows."""
        train, test = (rows @ found.projection for rows in (self.objective.sample.train, self.objective.sample.test))
        ratio = fit_ulsif(train, test, test[self.objective.centre_rows], found.tuning.sigma, found.tuning.gamma)
        return lambda rows: ratio(rows @ found.projection)


def search(sample: Sample, settings: SearchSettings, rng: np.random.Generator, progress: Progress = silent) -> Search:
    if settings.n_components == sample.train.shape[1]:
        rng = np.random.default_rng(0)  # there is one projection, so the seed has no reason to move its weights
    objective = Objective.build(sample, settings.n_components, settings.lam, rng)
    starts = _starts(objective, settings, rng, progress)
    screened = settings.starts == "screened"
    if screened and len(starts) > 1:
        restarts = _race(objective, starts, settings.n_jobs, progress)
    else:
        run = partial(run_restart, objective, schedule=SCHEDULES[settings.starts], prefer_sparse=screened)
        restarts = _run_all([partial(run, start) for start in starts], settings.n_jobs, progress)
    finished = {i: restart.result for i, restart in enumerate(restarts) if restart.result is not None}
    if not finished:
        raise InputError(f"Every restart failed ({restarts[0].error}). Check the features for extreme values.")
    winner = min(finished, key=lambda i: finished[i].criterion if screened else finished[i].value)
    return Search(tuple(restarts), winner, finished[winner], objective)


def _race(objective: Objective, starts: list[Start], n_jobs: int | None, progress: Progress) -> list[Restart]:
    """The starts, which come best first, take a few steps each, and only the leaders go on."""
    to_beat = FAR_BEHIND * starts[0].screened
    heats = [
        partial(run_heat, objective, start, HEAT_STEPS * _is_new(start, starts[:i]), start.screened > to_beat)
        for i, start in enumerate(starts)
    ]
    restarts = _run_all(heats, n_jobs, part_of(progress, 0, 0.5))
    standing = sorted((heat.objectives[-1], i) for i, heat in enumerate(restarts) if heat.result is not None)
    leaders = [i for _, i in standing[: math.ceil(len(starts) / STARTS_PER_LEADER)]]
    finals = [partial(run_restart, objective, starts[i], SCHEDULES["screened"], True, restarts[i]) for i in leaders]
    for i, final in zip(leaders, _run_all(finals, n_jobs, part_of(progress, 0.5, 1)), strict=True):
        restarts[i] = final
    return restarts


def _is_new(start: Start, better: list[Start]) -> bool:
    """False if it would just retrace a better start's steps."""
    return all(similarity(start.projection, other.projection) < SAME_SPAN for other in better)


def _run_all(runs: Sequence[Callable[[], Restart]], n_jobs: int | None, progress: Progress) -> list[Restart]:
    # Never inherit an enclosing joblib configuration: a study's workers each run their own searches.
    serial = n_jobs in (None, 1) or len(runs) < 2
    restarts = []
    for restart in (run() for run in runs) if serial else Parallel(n_jobs)(delayed(run)() for run in runs):
        restarts.append(restart)
        progress(len(restarts) / len(runs))
    return restarts


def choose_lam(
    sample: Sample, settings: SearchSettings, rng: np.random.Generator, progress: Progress = silent
) -> float:
    """5-fold validation, each held-out row weighted by the ratio on the projection that its fold found."""
    folds = sample.folds(5, rng)
    weighted_loss, total_weight = np.zeros(len(LAM_GRID)), np.zeros(len(LAM_GRID))
    for f, held in enumerate(folds):
        rest, seed = sample.take(~held), rng.integers(2**32)
        for i, lam in enumerate(LAM_GRID):
            found = search(rest, replace(settings.quick(), lam=lam), np.random.default_rng(seed))
            projected = sample.train[held] @ found.best.projection
            weights = found.ratio(found.best)(sample.train[held])
            weighted_loss[i] += weights @ sample.loss.value(scores_of(projected, found.best.coef), sample.y[held])
            total_weight[i] += weights.sum()
            progress((f + (i + 1) / len(LAM_GRID)) / len(folds))
    risk = np.divide(weighted_loss, total_weight, out=np.full(len(LAM_GRID), np.inf), where=total_weight > 0)
    # Ties are common, since several λ find the same projection. The largest has the steadiest weights.
    return LAM_GRID[np.flatnonzero(risk <= risk.min() * 1.02)[-1]]


def _starts(
    objective: Objective, settings: SearchSettings, rng: np.random.Generator, progress: Progress
) -> list[Start]:
    n_features, k = objective.sample.train.shape[1], settings.n_components
    if k == n_features:
        return [Start("feature", np.eye(k))]
    if settings.starts == "random":
        return random_starts(n_features, k, settings.n_restarts, rng)
    base = None
    if k > 1:
        smaller = replace(settings.quick(), n_components=min(k - 1, MAX_GROWN))
        base = search(objective.sample, smaller, rng, part_of(progress, 0, 0)).best.projection
    return screened_starts(objective, base, k, settings.n_restarts, rng)
