"""One restart: conjugate gradient on the Grassmann manifold, with σ, γ and c re-chosen between runs."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter

import numpy as np
import pymanopt
from pymanopt.manifolds import Grassmann
from pymanopt.optimizers import ConjugateGradient
from pymanopt.optimizers.line_search import AdaptiveLineSearcher

from edrcore.arrays import Floats
from edrcore.methods.solver.objective import UNMOVED, Objective, ScoredProjection, Tuning
from edrcore.methods.solver.starts import Start
from edrcore.methods.solver.subspaces import orthonormal, similarity

LEVEL = 2e-3  # a relative fall over two steps, below which a descent counts as converged


@dataclass(frozen=True)
class Tolerance:
    gradient: float
    step: float
    halvings: int  # of a step, in one line search


FINE = Tolerance(1e-3, 1e-4, 10)
ROUGH = Tolerance(3e-2, 5e-3, 4)  # where small loadings will be dropped anyway


class Stop(StrEnum):
    CONVERGED = "converged"
    STEP_LIMIT = "step limit"
    BEHIND = "fell behind"  # after its first few steps
    NO_FREEDOM = "nothing to search"  # K = D
    FAILED = "failed"


@dataclass(frozen=True, eq=False)
class Restart:
    origin: str
    path: Floats  # (steps, D, K)
    objectives: Floats  # (steps,); it can jump where σ, γ and c are re-chosen
    stop: Stop
    # What the restart puts forward: a point on its path, or a sparser copy of its end.
    result: ScoredProjection | None = None
    error: str = ""


Steps = list[tuple[Floats, float]]  # each point, and its objective


def run_restart(
    objective: Objective, start: Start, schedule: tuple[int, ...], prefer_sparse: bool, heat: Restart | None = None
) -> Restart:
    """Descend for up to `schedule[i]` steps after the i-th tuning, from the start or from where its `heat` ended."""

    def descend(steps: Steps) -> tuple[ScoredProjection, Stop]:
        if heat is None or heat.result is None:
            first = _begin(objective.tuned(start.projection), steps)
        else:
            steps.extend(zip(heat.path, heat.objectives, strict=True))
            first = heat.result
        if first.projection.shape[0] == first.projection.shape[1]:
            return first, Stop.NO_FREEDOM
        last = first
        for max_steps in schedule:
            before, tolerance = last.tuning, ROUGH if prefer_sparse else FINE
            path, converged = _conjugate_gradient(objective, steps[-1][0], last, max_steps, tolerance)
            steps.extend(path[1:])
            last = _finite(objective.retuned(path[-1][0], last))
            if converged and last.tuning.gamma == before.gamma and abs(np.log(last.tuning.sigma / before.sigma)) < 0.1:
                break
        if prefer_sparse:
            sparser = _sparser(objective, last, min(first.criterion, last.criterion))
            last = min([first, last, *sparser], key=attrgetter("criterion"))
        return last, Stop.CONVERGED if converged else Stop.STEP_LIMIT

    return _recorded(start, descend)


def run_heat(objective: Objective, start: Start, max_steps: int, is_hopeless: bool) -> Restart:
    """The first few steps, which show whether a descent is worth finishing. It puts forward its start."""

    def descend(steps: Steps) -> tuple[ScoredProjection, Stop]:
        first = _begin((objective.untuned if is_hopeless else objective.tuned)(start.projection), steps)
        if max_steps and not is_hopeless:
            steps.extend(_conjugate_gradient(objective, first.projection, first, max_steps, ROUGH)[0][1:])
        return first, Stop.BEHIND

    return _recorded(start, descend)


def _recorded(start: Start, descend: Callable[[Steps], tuple[ScoredProjection, Stop]]) -> Restart:
    """A numerical failure is returned, not raised."""
    steps: Steps = []
    result, error = None, ""
    try:
        with np.errstate(all="ignore"):
            result, stop = descend(steps)
    except (ArithmeticError, ValueError) as failure:
        stop, error = Stop.FAILED, str(failure)
    path = np.array([point for point, _ in steps]).reshape(-1, *start.projection.shape)
    return Restart(start.origin, path, np.array([value for _, value in steps]), stop, result, error)


def _begin(first: ScoredProjection, steps: Steps) -> ScoredProjection:
    steps.append((first.projection, _finite(first).value))
    return first


def _sparser(objective: Objective, dense: ScoredProjection, to_beat: float) -> list[ScoredProjection]:
    """The best copy of `dense` that keeps only its largest loadings, tuned afresh, if it has a chance."""
    n_features, k = dense.projection.shape
    order = np.argsort(-np.linalg.norm(dense.projection, axis=1), kind="stable")
    copies = []
    for extra in (0, 1, 2, 3, 5, 8, 13, 21, 34):
        kept = np.zeros((n_features, 1))
        kept[order[: k + extra]] = 1
        if k + extra < n_features and (A := orthonormal(dense.projection * kept)) is not None:
            copies.append(objective.evaluate(A, dense.tuning, dense.coef))
            if similarity(A, dense.projection) > UNMOVED:  # further loadings would cost more than they change
                break
    best = min(copies, key=attrgetter("criterion"), default=None)
    return [] if best is None or best.criterion > to_beat else [objective.retuned(best.projection, dense)]


def _conjugate_gradient(
    objective: Objective, start: Floats, tuned: ScoredProjection, max_steps: int, tolerance: Tolerance
) -> tuple[Steps, bool]:
    manifold = Grassmann(*start.shape)
    latest = _Latest(objective, tuned.tuning, tuned.coef)
    as_function = pymanopt.function.numpy(manifold)
    cost, gradient = as_function(lambda A: latest.cost(A)), as_function(lambda A: latest.gradient(A))
    searcher = AdaptiveLineSearcher(initial_step_size=0.3, sufficient_decrease=0.1, max_iterations=tolerance.halvings)
    optimizer = ConjugateGradient(
        orth_value=0 if manifold.dim == 1 else np.inf,  # on a circle the conjugate direction vanishes, so go downhill
        line_searcher=searcher,
        max_iterations=max_steps + 1,
        min_gradient_norm=tolerance.gradient,
        min_step_size=tolerance.step,
        max_time=np.inf,  # a time limit would make the result depend on the machine
        verbosity=0,
        log_verbosity=1,
    )
    outcome = optimizer.run(pymanopt.Problem(manifold, cost, euclidean_gradient=gradient), initial_point=start)
    log = outcome.log["iterations"]
    levelled = log["cost"][-3:][0] - log["cost"][-1] < LEVEL * log["cost"][-1]
    return list(zip(log["point"], log["cost"], strict=True)), outcome.iterations <= max_steps or levelled


class _Latest:
    """Remembers the last point, as pymanopt asks for its cost twice and then for its gradient."""

    def __init__(self, objective: Objective, tuning: Tuning, coef: Floats) -> None:
        self.objective, self.tuning, self.coef = objective, tuning, coef
        self.point: Floats | None = None

    def cost(self, A: Floats) -> float:
        if self.point is None or not np.array_equal(A, self.point):
            self.evaluation, self.reverse = self.objective.with_gradient(A, self.tuning, self.coef)
            self.point = A
        return _finite(self.evaluation).value

    def gradient(self, A: Floats) -> Floats:
        self.cost(A)
        self.coef = self.evaluation.coef
        return self.reverse()


def _finite(evaluation: ScoredProjection) -> ScoredProjection:
    # pymanopt would return normally on a NaN cost.
    if not np.isfinite(evaluation.value):
        raise FloatingPointError("the objective is not finite")
    return evaluation
