"""The outer search: restarts from several starts, and the choice of λ."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from joblib import Parallel, delayed

from edrcore.arrays import Floats
from edrcore.core.sample import Sample
from edrcore.errors import InputError
from edrcore.progress import Progress, part_of, silent
from edrcore.solver.descent import Restart, run_restart
from edrcore.solver.linear import scores_of
from edrcore.solver.objective import Assessment, Objective
from edrcore.solver.ridge import validated_fit
from edrcore.solver.starts import Start, random_starts, screened_starts
from edrcore.weights.ulsif import KernelRatio, fit_ulsif

Starts = Literal["screened", "random"]

LAM_GRID = (0.01, 0.03, 0.1, 0.3, 1.0)
# Steps allowed after each tuning. Screened starts begin near an answer; the paper's random ones have far to go.
SCHEDULES = {"screened": (6, 10), "random": (10, 20, 30)}
GIVE_UP_AT = 1.6  # times the best start's objective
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
    best: Assessment
    objective: Objective

    def ratio(self, found: Assessment) -> KernelRatio:
        """The density ratio on a projection, as a function of projected rows."""
        train, test = (rows @ found.projection for rows in (self.objective.sample.train, self.objective.sample.test))
        return fit_ulsif(train, test, test[self.objective.centre_rows], found.tuning.sigma, found.tuning.gamma)


def search(
    sample: Sample, settings: SearchSettings, unweighted: Floats, rng: np.random.Generator, progress: Progress = silent
) -> Search:
    """`unweighted` holds the validated unweighted model's coefficients, which supply one of the starts."""
    objective = Objective.build(sample, settings.n_components, settings.lam, rng)
    starts = _starts(objective, settings, unweighted, rng, progress)
    screened = settings.starts == "screened"
    # Fixed before any descent, so that no restart depends on another.
    bar = GIVE_UP_AT * objective.screen(starts[0].projection) if screened else np.inf
    tasks = (delayed(run_restart)(objective, start, SCHEDULES[settings.starts], screened, bar) for start in starts)
    # Never inherit an enclosing joblib configuration: a study's workers each run their own searches.
    done = (
        (run(*arguments) for run, arguments, _ in tasks)
        if settings.n_jobs in (None, 1)
        else Parallel(settings.n_jobs)(tasks)
    )
    restarts = []
    for restart in done:
        restarts.append(restart)
        progress(len(restarts) / len(starts))
    finished = {i: restart.result for i, restart in enumerate(restarts) if restart.result is not None}
    if not finished:
        raise InputError(f"Every restart failed ({restarts[0].error}). Check the features for extreme values.")
    winner = min(finished, key=lambda i: finished[i].criterion if screened else finished[i].value)
    return Search(tuple(restarts), winner, finished[winner], objective)


def choose_lam(
    sample: Sample, settings: SearchSettings, rng: np.random.Generator, progress: Progress = silent
) -> float:
    """5-fold validation, each held-out row weighted by the ratio on the projection that its fold found."""
    folds = sample.folds(5, rng)
    weighted_loss, total_weight = np.zeros(len(LAM_GRID)), np.zeros(len(LAM_GRID))
    for f, held in enumerate(folds):
        rest, seed = sample.take(~held), rng.integers(2**32)
        unweighted = validated_fit(rest, np.ones(len(rest.y)), rng)
        for i, lam in enumerate(LAM_GRID):
            found = search(rest, replace(settings.quick(), lam=lam), unweighted, np.random.default_rng(seed))
            projected = sample.train[held] @ found.best.projection
            weights = found.ratio(found.best)(projected)
            weighted_loss[i] += weights @ sample.loss.value(scores_of(projected, found.best.coef), sample.y[held])
            total_weight[i] += weights.sum()
            progress((f + (i + 1) / len(LAM_GRID)) / len(folds))
    risk = np.divide(weighted_loss, total_weight, out=np.full(len(LAM_GRID), np.inf), where=total_weight > 0)
    # Ties are common, since several λ find the same projection. The largest has the steadiest weights.
    return LAM_GRID[np.flatnonzero(risk <= risk.min() * 1.02)[-1]]


def _starts(
    objective: Objective, settings: SearchSettings, unweighted: Floats, rng: np.random.Generator, progress: Progress
) -> list[Start]:
    n_features, k = objective.sample.train.shape[1], settings.n_components
    if k == n_features:
        return [Start("feature", np.eye(k))]
    if settings.starts == "random":
        return random_starts(n_features, k, settings.n_restarts, rng)
    base = None
    if k > 1:
        smaller = replace(settings.quick(), n_components=min(k - 1, MAX_GROWN))
        base = search(objective.sample, smaller, unweighted, rng, part_of(progress, 0, 0)).best
    return screened_starts(objective, base, k, settings.n_restarts, rng, unweighted)
