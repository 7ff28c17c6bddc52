"""What the weights cost: how few rows they rest on, and how steady the projection is."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.solver.descent import Stop
from edrcore.methods.solver.subspaces import similarity
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.model.model import Model

N_HEAVIEST = 10


@dataclass(frozen=True, eq=False)
class Variance:
    n_rows: int
    ess: float
    ess_all_features: float  # uLSIF with no projection, for as many rows
    heaviest_rows: tuple[int, ...]  # positions in X, the heaviest first
    heaviest_share: float  # of the total weight
    # Mean squared cosines with the chosen subspace: 1 is the same, 0 is perpendicular.
    resample_similarity: tuple[float, ...]
    restart_similarity: tuple[float, ...]  # of the restarts that ran to the end
    resample_loadings: Floats  # (resamples, D, K), each turned within its span to face the chosen basis


def check_variance(model: Model) -> Variance:
    weights = model.row_weights()
    A = model.projection
    resampled = model.held_out.projections
    heaviest = np.argsort(-weights, kind="stable")[:N_HEAVIEST]
    finished = (restart for restart in model.search.restarts if restart.stop is not Stop.BEHIND)
    restarts = [restart.result.projection for restart in finished if restart.result is not None]
    return Variance(
        n_rows=len(weights),
        ess=effective_sample_size(weights),
        ess_all_features=model.ess_all_features,
        heaviest_rows=tuple(heaviest.tolist()),
        heaviest_share=float(weights[heaviest].sum() / weights.sum()),
        resample_similarity=tuple(similarity(A, other) for other in resampled),
        restart_similarity=tuple(similarity(A, other) for other in restarts),
        resample_loadings=np.array([_facing(other, A) for other in resampled]),
    )


def _facing(basis: Floats, reference: Floats) -> Floats:
    u, _, vt = np.linalg.svd(basis.T @ reference)
    return basis @ u @ vt
