"""One restart: conjugate gradient on the Grassmann manifold, with σ, γ and c re-chosen between runs."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pymanopt
from pymanopt.manifolds import Grassmann
from pymanopt.optimizers import ConjugateGradient
from pymanopt.optimizers.line_search import AdaptiveLineSearcher

from edrcore.arrays import Floats
from edrcore.solver.objective import Assessment, Objective, Tuning
from edrcore.solver.starts import Start
from edrcore.solver.subspaces import orthonormal

MIN_GRADIENT = 1e-3
MIN_STEP = 1e-4
LEVEL = 2e-3  # a relative fall over two steps, below which a descent counts as converged


class Stop(StrEnum):
    CONVERGED = "converged"
    STEP_LIMIT = "step limit"
    BEHIND = "fell behind"  # far worse, after its first run, than the best start was before any
    NO_FREEDOM = "nothing to search"  # K = D
    FAILED = "failed"


@dataclass(frozen=True, eq=False)
class Restart:
    origin: str
    path: Floats  # (steps, D, K)
    objectives: Floats  # (steps,); it can jump where σ, γ and c are re-chosen
    stop: Stop
    result: Assessment | None = None  # what the restart puts forward: a point on its path, or a sparser copy of its end
    error: str = ""


def run_restart(
    objective: Objective, start: Start, schedule: tuple[int, ...], prefer_sparse: bool, bar: float = np.inf
) -> Restart:
    """Descend for up to `schedule[i]` steps after the i-th tuning, giving up if a run ends above `bar`.

    A numerical failure is returned, not raised.
    """
    steps: list[tuple[Floats, float]] = []
    result, error = None, ""
    try:
        with np.errstate(all="ignore"):
            result, stop = _descend(objective, start, schedule, prefer_sparse, bar, steps)
    except (ArithmeticError, ValueError) as failure:
        stop, error = Stop.FAILED, str(failure)
    path = np.array([point for point, _ in steps]).reshape(-1, *start.projection.shape)
    return Restart(start.origin, path, np.array([value for _, value in steps]), stop, result, error)


def _descend(
    objective: Objective,
    start: Start,
    schedule: tuple[int, ...],
    prefer_sparse: bool,
    bar: float,
    steps: list[tuple[Floats, float]],
) -> tuple[Assessment, Stop]:
    A = start.projection
    first = last = _finite(objective.evaluate(A, objective.tune(A)))
    if start.n_free is not None:
        first = replace(first, n_free=start.n_free)
    steps.append((A, first.value))
    if A.shape[0] == A.shape[1]:
        return first, Stop.NO_FREEDOM
    for max_steps in schedule:
        tuning = last.tuning
        path, converged = _conjugate_gradient(objective, last, max_steps)
        steps.extend(path[1:])
        A, value = path[-1]
        if value > bar:
            return first, Stop.BEHIND
        last = _finite(objective.evaluate(A, objective.tune(A), last.coef))
        if converged and last.tuning.gamma == tuning.gamma and abs(np.log(last.tuning.sigma / tuning.sigma)) < 0.1:
            break
    stop = Stop.CONVERGED if converged else Stop.STEP_LIMIT
    if not prefer_sparse:
        return last, stop
    sparser = _sparser(objective, last, min(first.criterion, last.criterion))
    return min([first, last, *sparser], key=lambda evaluation: evaluation.criterion), stop


def _sparser(objective: Objective, dense: Assessment, to_beat: float) -> list[Assessment]:
    """The best copy of `dense` that keeps only its largest loadings, tuned afresh, if it has a chance."""
    n_features, k = dense.projection.shape
    order = np.argsort(-np.linalg.norm(dense.projection, axis=1), kind="stable")
    copies = []
    for extra in (0, 1, 2, 3, 5, 8, 13, 21, 34):
        kept = np.zeros((n_features, 1))
        kept[order[: k + extra]] = 1
        if k + extra < n_features and (A := orthonormal(dense.projection * kept)) is not None:
            copies.append(objective.evaluate(A, dense.tuning))
    if not copies:
        return []
    best = min(copies, key=lambda evaluation: evaluation.criterion)
    if best.criterion > to_beat:
        return []
    return [objective.evaluate(best.projection, objective.tune(best.projection))]


def _conjugate_gradient(
    objective: Objective, start: Assessment, max_steps: int
) -> tuple[list[tuple[Floats, float]], bool]:
    manifold = Grassmann(*start.projection.shape)
    latest = _Latest(objective, start.tuning, start.coef)
    as_function = pymanopt.function.numpy(manifold)
    problem = pymanopt.Problem(
        manifold, as_function(lambda A: latest.cost(A)), euclidean_gradient=as_function(lambda A: latest.gradient(A))
    )
    optimizer = ConjugateGradient(
        orth_value=0 if manifold.dim == 1 else np.inf,  # on a circle the conjugate direction vanishes, so go downhill
        line_searcher=AdaptiveLineSearcher(initial_step_size=0.3, sufficient_decrease=0.1),
        max_iterations=max_steps + 1,
        min_gradient_norm=MIN_GRADIENT,
        min_step_size=MIN_STEP,
        max_time=np.inf,  # a time limit would make the result depend on the machine
        verbosity=0,
        log_verbosity=1,
    )
    outcome = optimizer.run(problem, initial_point=start.projection)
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


def _finite(evaluation: Assessment) -> Assessment:
    # pymanopt would return normally on a NaN cost.
    if not np.isfinite(evaluation.value):
        raise FloatingPointError("the objective is not finite")
    return evaluation
