"""Other projections that do about as well on the objective, and whether they predict the same."""

from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
from sklearn.neighbors import NearestNeighbors

from edrcore.arrays import Floats
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.objective import ScoredProjection
from edrcore.methods.solver.starts import screened_starts
from edrcore.methods.solver.subspaces import canonical, similarity
from edrcore.model.model import Model

TIE = 2.0  # an objective up to this many times the chosen one's
UNSEEN_SHARE = 0.65  # of a disagreement; on real tables, rivals mostly differ on the training rows too
SAME_SUBSPACE = 0.8
N_CANDIDATES = 6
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
    unseen_disagreement: float  # the part of `disagreement` that no training row shares

    @property
    def contradicts(self) -> bool:
        """They differ by more than either claims to differ from the truth, and where no training row can decide."""
        return self.disagreement > self.claimed_error and self.unseen_disagreement > UNSEEN_SHARE * self.disagreement


def find_rivals(model: Model, test: Floats) -> tuple[Rival, ...]:
    """The projections that tie with the chosen one, those that disagree most on the `test` rows first."""
    chosen, sample, objective = model.chosen, replace(model.sample, test=test), model.search.objective
    A, names, target = chosen.projection, model.schema.encoder.names, model.target
    if A.shape[0] == A.shape[1]:
        return ()
    # Single directions, whatever K is: spare directions fit noise, which can hide a tie between those that matter.
    starts = screened_starts(objective, None, 1, N_CANDIDATES, model.rng("rivals"))
    others = [start.projection for start in starts if similarity(start.projection, A) < SAME_SUBSPACE]
    evaluated = sorted(map(objective.tuned, others), key=attrgetter("criterion"))

    def predicted(found: ScoredProjection, rows: Floats) -> Floats:
        return sample.loss.mean(scores_of(rows @ found.projection, found.coef)) * target.scale + target.centre

    def claimed(found: ScoredProjection, weights: Floats) -> float:
        residuals = predicted(found, sample.train) - (sample.y * target.scale + target.centre)
        return float(np.sqrt(np.average((residuals**2).sum(axis=1), weights=weights)))

    def candidate(found: ScoredProjection) -> Candidate:
        loadings = canonical(found.projection)
        return Candidate(describe(loadings, names), loadings, predicted(found, sample.test[:N_DRAWN])[:, -1])

    def as_rival(found: ScoredProjection, chosen: ScoredProjection) -> Rival:
        on_train = predicted(chosen, sample.train), predicted(found, sample.train)
        on_test = predicted(chosen, sample.test), predicted(found, sample.test)
        apart = float(np.sqrt(((on_test[0] - on_test[1]) ** 2).sum(axis=1).mean()))
        # In the plane of the two predictions, a disagreement of d lies d / √2 from agreement.
        distances = NearestNeighbors(n_neighbors=1).fit(np.hstack(on_train)).kneighbors(np.hstack(on_test))[0]
        unseen = float(np.sqrt(2 * (distances**2).mean()))
        error = max(claimed(found, found.weights), claimed(chosen, chosen.weights), 1e-9 * target.scale)
        ratio = found.criterion / (chosen.criterion or 1.0)
        return Rival(candidate(chosen), candidate(found), ratio, apart, error, unseen)

    def ties(found: ScoredProjection, best: ScoredProjection) -> bool:
        """A projection's own weights can flatter it, so it must also keep up with the best one under those."""
        keeps_up = claimed(found, found.weights) <= claimed(best, found.weights)
        is_other = similarity(found.projection, best.projection) < SAME_SUBSPACE
        return is_other and keeps_up and found.criterion <= TIE * best.criterion

    rivals = [as_rival(found, chosen) for found in evaluated if ties(found, chosen)]
    # A projection that spans two tied directions predicts halfway between them, which would hide their quarrel.
    within = [each for each in evaluated if ((A.T @ each.projection) ** 2).sum() > 0.95]
    rivals += [as_rival(each, within[0]) for each in within[1:] if ties(each, within[0])]
    rivals.sort(key=lambda rival: (not rival.contradicts, -rival.disagreement / rival.claimed_error))
    return tuple(rivals[:MAX_RIVALS])


def describe(loadings: Floats, names: tuple[str, ...]) -> str:
    """A projection by the columns that make up four fifths of it."""
    shares = (loadings**2).sum(axis=1) / loadings.shape[1]
    order = np.argsort(-shares, kind="stable")
    count = int(np.searchsorted(np.cumsum(shares[order]), 0.8)) + 1
    return " + ".join(names[j] for j in order[: min(count, 3)]) + (" + others" if count > 3 else "")
