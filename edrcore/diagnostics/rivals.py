"""Other projections that do about as well on the objective, and whether they predict the same."""

from dataclasses import dataclass, replace

import numpy as np

from edrcore.arrays import Floats
from edrcore.model import Target
from edrcore.solver.linear import scores_of
from edrcore.solver.objective import Evaluation, Objective
from edrcore.solver.sample import Sample
from edrcore.solver.solution import Solution
from edrcore.solver.starts import screened_starts
from edrcore.solver.subspaces import canonical, similarity

TIE = 1.5  # an objective up to this many times the chosen one's
SAME_SUBSPACE = 0.8
N_FRESH_STARTS = 6
MAX_RIVALS = 3
N_DRAWN = 500


@dataclass(frozen=True, eq=False)
class Candidate:
    """A projection, and the paper's model on it."""

    name: str
    loadings: Floats  # (D, K)
    test_predictions: Floats  # for some test rows, the same for every candidate: the target, or one class's probability


@dataclass(frozen=True, eq=False)
class Rival:
    chosen: Candidate
    other: Candidate
    objective_ratio: float
    disagreement: float  # root mean square, between the two models on the test rows
    claimed_error: float  # root mean square, on the weighted training rows: the larger of the two

    @property
    def contradicts(self) -> bool:
        """They differ from each other by more than either claims to differ from the truth."""
        return self.disagreement > self.claimed_error


def find_rivals(
    sample: Sample,
    solution: Solution,
    resampled: tuple[Floats, ...],
    names: tuple[str, ...],
    target: Target,
    rng: np.random.Generator,
) -> tuple[Rival, ...]:
    """Ties among the restarts, the resamples and fresh starts, those that disagree most first."""
    A = solution.projection
    n_features, k = A.shape
    if k == n_features:
        return ()
    objective = Objective.build(sample, k, solution.settings.lam, rng)
    others = [restart.result.projection for restart in solution.search.restarts if restart.result is not None]
    fresh = screened_starts(objective, None, k, N_FRESH_STARTS, rng)
    if k > 1:  # spare directions fit noise, which can hide a tie between the directions that matter
        fresh += screened_starts(objective, None, 1, N_FRESH_STARTS, rng)
    others += [*resampled, *(start.projection for start in fresh)]
    chosen, *evaluated = (objective.evaluate(basis, objective.tune(basis)) for basis in (A, *others))
    chosen = replace(chosen, n_free=solution.search.best.n_free)

    def predicted(found: Evaluation, rows: Floats) -> Floats:
        return sample.loss.mean(scores_of(rows @ found.projection, found.coef)) * target.scale + target.centre

    def claimed(found: Evaluation) -> float:
        misses = predicted(found, sample.train) - (sample.y * target.scale + target.centre)
        return float(np.sqrt(np.average((misses**2).sum(axis=1), weights=found.weights)))

    def candidate(found: Evaluation) -> Candidate:
        loadings = canonical(found.projection)
        return Candidate(describe(loadings, names), loadings, predicted(found, sample.test[:N_DRAWN])[:, -1])

    rivals: list[Rival] = []
    for found in sorted(evaluated, key=lambda each: each.charged):
        seen = (A, *(rival.other.loadings for rival in rivals))
        if found.charged <= TIE * chosen.charged and all(similarity(found.projection, b) < SAME_SUBSPACE for b in seen):
            apart = np.sqrt(((predicted(found, sample.test) - predicted(chosen, sample.test)) ** 2).sum(axis=1).mean())
            ratio = found.charged / (chosen.charged or 1.0)
            error = max(claimed(found), claimed(chosen), 1e-9 * target.scale)
            rivals.append(Rival(candidate(chosen), candidate(found), ratio, float(apart), error))
    return tuple(sorted(rivals, key=lambda rival: -rival.disagreement / rival.claimed_error)[:MAX_RIVALS])


def describe(loadings: Floats, names: tuple[str, ...]) -> str:
    """A projection by the columns that carry four fifths of it."""
    shares = (loadings**2).sum(axis=1) / loadings.shape[1]
    order = np.argsort(-shares, kind="stable")
    count = int(np.searchsorted(np.cumsum(shares[order]), 0.8)) + 1
    return " + ".join(names[j] for j in order[: min(count, 3)]) + (" + others" if count > 3 else "")
