"""Scoring without test labels: held-out training rows, weighted to stand in for the test rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from edrcore.arrays import Floats, sample_rows
from edrcore.core.coding import encode
from edrcore.evaluation.carry import carry_weights
from edrcore.evaluation.metrics import Metric, row_errors
from edrcore.studies.engine.replicates import Resamples, has_labels
from edrcore.studies.engine.trials import Design, Trial

PROBE_ROWS = 500
FAR_QUANTILE = 0.95  # of the training rows' distances to their nearest neighbours


@dataclass(frozen=True, eq=False)
class StandIn:
    weights: Floats  # on the training rows; one set serves every method
    far_share: float  # of the test rows, which lie where no training row can speak for them


def stand_in(design: Design, trials: Sequence[Trial]) -> StandIn | None:
    """None when test labels do the scoring."""
    if not trials or not isinstance(design.source, Resamples) or has_labels(design.source.problem):
        return None
    problem, rng = design.source.problem, np.random.default_rng(design.settings.random_state)
    sample = encode(problem)[1]
    losses = _held_out_losses(trials, "absolute" if problem.task == "regression" else "log_loss")
    # On one scale, or the worst method alone would decide how the rows are grouped.
    scaled = (losses / losses.std().replace(0, 1).fillna(1)).to_numpy()
    weights = np.zeros(len(problem.X))
    weights[losses.index] = carry_weights(sample.train[losses.index], sample.test, scaled, rng)
    return StandIn(weights, _far_share(sample.train, sample.test, rng))


def _held_out_losses(trials: Sequence[Trial], metric: Metric) -> pd.DataFrame:
    """A row for each training row held out so far, and a column for each method that was scored on all of them."""
    losses = pd.concat(
        pd.DataFrame(
            {name: row_errors(metric, trial.target, each.scores, trial.y) for name, each in trial.outcomes.items()},
            index=trial.ids,
        )
        for trial in trials
    )
    return losses.groupby(level=0).mean().dropna(axis=1)


def _far_share(train: Floats, test: Floats, rng: np.random.Generator) -> float:
    distinct = np.unique(train, axis=0)
    neighbours = NearestNeighbors(n_neighbors=min(2, len(distinct)), algorithm="brute").fit(distinct)
    own, other = (neighbours.kneighbors(rows[sample_rows(len(rows), PROBE_ROWS, rng)])[0] for rows in (distinct, test))
    return float(np.mean(other[:, 0] > np.quantile(own[:, -1], FAR_QUANTILE)))
