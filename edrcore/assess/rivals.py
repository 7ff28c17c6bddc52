"""Other projections that do about as well on the objective, and whether they predict the same."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.neighbors import NearestNeighbors

from edrcore.arrays import Floats
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.objective import ScoredProjection
from edrcore.methods.solver.starts import screened_starts
from edrcore.methods.solver.subspaces import canonical, similarity
from edrcore.model.model import Model

TIE = 2.0  # an objective up to this many times the chosen one's
ROUGH_TIE = 2.3  # the same before tuning, past which a projection is not worth tuning
UNSEEN_SHARE = 0.65  # of a disagreement; on real tables, rivals mostly differ on the training rows too
UNSEEN_SIZE = 0.85  # of the claimed error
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
    unseen_disagreement: float  # the part of `disagreement` that no training row shares

    @property
    def contradicts(self) -> bool:
        """They differ by more than either claims to differ from the truth, and where no training row can decide."""
        enough = max(UNSEEN_SHARE * self.disagreement, UNSEEN_SIZE * self.claimed_error)
        return self.disagreement > self.claimed_error and self.unseen_disagreement > enough


def find_rivals(model: Model, test: Floats) -> tuple[Rival, ...]:
    """Ties among the restarts, the resamples and fresh starts, those that disagree most on the `test` rows first."""
    A, sample, objective, rng = (
        model.projection,
        replace(model.sample, test=test),
        model.search.objective,
        model.rng("rivals"),
    )
    names, target = model.schema.encoder.names, model.target
    n_features, k = A.shape
    if k == n_features:
        return ()
    others = [restart.result.projection for restart in model.search.restarts if restart.result is not None]
    others += model.held_out.projections
    # Single directions, whatever K is: spare directions fit noise, which can hide a tie between those that matter.
    others += [start.projection for start in screened_starts(objective, None, 1, N_FRESH_STARTS, rng)]
    distinct, chosen = [A], model.chosen
    for basis in others:
        if all(similarity(basis, seen) < (SAME_SUBSPACE if seen is A else 0.98) for seen in distinct):
            distinct.append(basis)
    rough_bar = ROUGH_TIE * max(objective.screen(A), chosen.criterion)
    evaluated = [
        objective.evaluate(each, objective.tune(each)) for each in distinct[1:] if objective.screen(each) < rough_bar
    ]

    def predicted(found: ScoredProjection, rows: Floats) -> Floats:
        return sample.loss.mean(scores_of(rows @ found.projection, found.coef)) * target.scale + target.centre

    def claimed(found: ScoredProjection) -> float:
        residuals = predicted(found, sample.train) - (sample.y * target.scale + target.centre)
        return float(np.sqrt(np.average((residuals**2).sum(axis=1), weights=found.weights)))

    def candidate(found: ScoredProjection) -> Candidate:
        loadings = canonical(found.projection)
        return Candidate(describe(loadings, names), loadings, predicted(found, sample.test[:N_DRAWN])[:, -1])

    def as_rival(found: ScoredProjection, chosen: ScoredProjection) -> Rival:
        on_train, on_test = (
            [predicted(each, rows) for each in (chosen, found)] for rows in (sample.train, sample.test)
        )
        apart = float(np.sqrt(((on_test[0] - on_test[1]) ** 2).sum(axis=1).mean()))
        # In the plane of the two predictions, a disagreement of d lies d / √2 from agreement.
        distances = NearestNeighbors(n_neighbors=1).fit(np.hstack(on_train)).kneighbors(np.hstack(on_test))[0]
        unseen = float(np.sqrt(2 * (distances**2).mean()))
        error = max(claimed(found), claimed(chosen), 1e-9 * target.scale)
        ratio = found.criterion / (chosen.criterion or 1.0)
        return Rival(candidate(chosen), candidate(found), ratio, apart, error, unseen)

    rivals: list[Rival] = []
    for found in sorted(evaluated, key=lambda each: each.criterion):
        is_new = all(similarity(found.projection, rival.other.loadings) < SAME_SUBSPACE for rival in rivals)
        if is_new and found.criterion <= TIE * chosen.criterion:
            rivals.append(as_rival(found, chosen))
    # A projection that spans two tied directions predicts halfway between them, which would hide their quarrel.
    within = [each for each in evaluated if ((A.T @ each.projection) ** 2).sum() > 0.95 * each.projection.shape[1]]
    if len(within := sorted(within, key=lambda each: each.criterion)) > 1:
        first = within[0]
        others_within = (each for each in within if similarity(each.projection, first.projection) < SAME_SUBSPACE)
        pairs = (as_rival(each, first) for each in others_within if each.criterion <= TIE * first.criterion)
        rivals += [rival for rival in pairs if rival.contradicts][:1]
    rivals.sort(key=lambda rival: (not rival.contradicts, -rival.disagreement / rival.claimed_error))
    return tuple(rivals[:MAX_RIVALS])


def describe(loadings: Floats, names: tuple[str, ...]) -> str:
    """A projection by the columns that carry four fifths of it."""
    shares = (loadings**2).sum(axis=1) / loadings.shape[1]
    order = np.argsort(-shares, kind="stable")
    count = int(np.searchsorted(np.cumsum(shares[order]), 0.8)) + 1
    return " + ".join(names[j] for j in order[: min(count, 3)]) + (" + others" if count > 3 else "")
