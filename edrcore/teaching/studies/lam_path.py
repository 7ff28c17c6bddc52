"""Which projection wins the objective at each λ, among those that one search found. Nothing is searched again."""

from dataclasses import dataclass, replace

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.solver.objective import ScoredProjection
from edrcore.methods.solver.primitives import weight_variance
from edrcore.methods.solver.search import Search
from edrcore.model.model import Model

GRID = tuple(np.geomspace(0.01, 10, 61))
N_UNMOVED = 2
TIE = 1e-9  # several restarts often end at the winner, and differ by rounding


@dataclass(frozen=True, eq=False)
class LamPath:
    lams: Floats  # rising, with the fit's own among them
    current: int  # its position
    winners: tuple[ScoredProjection, ...]  # each with its terms at that λ

    @property
    def stretches(self) -> list[range]:
        """The runs of positions over which one projection wins."""
        projections = [winner.projection for winner in self.winners]
        starts = [at for at, each in enumerate(projections) if at == 0 or each is not projections[at - 1]]
        return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(projections)], strict=True)]

    @property
    def turns(self) -> dict[str, int]:
        """The nearest positions "below" and "above" the fit's own at which another projection wins."""
        here = next(stretch for stretch in self.stretches if self.current in stretch)
        return {side: at for side, at in (("below", here.start - 1), ("above", here.stop)) if 0 <= at < len(self.lams)}


def lam_path(model: Model) -> LamPath:
    search, settings = model.search, model.settings

    def at(lam: float, candidate: ScoredProjection) -> ScoredProjection:
        return replace(candidate, variance_term=weight_variance(candidate.weights, lam))

    def score(candidate: ScoredProjection) -> float:
        value = candidate.criterion if settings.starts == "screened" else candidate.value
        return value * (1 + TIE * (candidate.projection is not search.best.projection))

    found = [restart.result for restart in search.restarts if restart.result is not None]
    # One that the search never compared must not take the place of its winner at the fit's own λ.
    others = [each for each in (model.chosen, *_unmoved(search)) if score(each) > score(search.best)]
    lams = np.unique([*GRID, settings.lam])
    winners = tuple(min((at(lam, each) for each in (*found, *others)), key=score) for lam in lams)
    return LamPath(lams, int(np.searchsorted(lams, settings.lam)), winners)


def _unmoved(search: Search) -> list[ScoredProjection]:
    """Projections on the columns that moved least. A large λ favours their flat weights, and a small one skips them."""
    objective, (n_columns, k) = search.objective, search.best.projection.shape
    train, test = objective.sample.train, objective.sample.test
    moved = np.abs(test.mean(axis=0) - train.mean(axis=0)) + np.abs(test.std(axis=0) - train.std(axis=0))
    order = [column for column in np.argsort(moved, kind="stable") if np.ptp(train[:, column]) > 0]
    sets = [order[first : first + k] for first in range(N_UNMOVED) if k < n_columns and first + k <= len(order)]
    bases = [(np.arange(n_columns)[:, None] == columns).astype(float) for columns in sets]
    return [objective.tuned(basis) for basis in bases]
