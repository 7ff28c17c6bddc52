"""The true bias and variance of a projection's loss estimate, for data that can be drawn afresh."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from edrcore.arrays import Floats, Ints
from edrcore.assess.metrics import Metric, row_errors
from edrcore.methods.variants import REWEIGHTED
from edrcore.methods.weights.kernel import mean_one
from edrcore.methods.weights.ulsif import ulsif
from edrcore.model.model import Model
from edrcore.progress import Progress, reporting, silent
from edrcore.tables.problem import Problem

Draw = Callable[..., Problem]  # draw(n_rows, random_state=...), with test labels

POPULATION = 20_000
N_REPEATS = 20


@dataclass(frozen=True)
class Truth:
    test_loss: float
    expected_estimate: float  # under the exact weights on the projection
    standard_error: float  # of the estimate under uLSIF's weights, over fresh samples

    @property
    def bias(self) -> float:
        return self.expected_estimate - self.test_loss


def simulate(draw: Draw, model: Model, metric: Metric, progress: Progress = silent) -> Truth:
    """The model and the projection stay fixed; nothing here feeds back into a fit."""
    rng = model.rng("simulation")
    world = draw(POPULATION, random_state=int(rng.integers(2**31)))
    assert world.y_test is not None
    train, test = model.encode(world.X), model.encode(world.X_test)
    train_losses, test_losses = (
        row_errors(metric, model.target, model.fits[REWEIGHTED].predicted(rows), y)
        for rows, y in ((train, world.y), (test, world.y_test))
    )
    train, test = train @ model.projection, test @ model.projection
    estimates = []
    for _ in reporting(range(N_REPEATS), progress):
        some_train, some_test = rng.integers(POPULATION, size=(2, model.n_train))
        weights = mean_one(ulsif(train[some_train], test[some_test], rng))
        estimates.append(np.average(train_losses[some_train], weights=weights))
    expected = train_losses[as_weighted(train, test)].mean()
    return Truth(float(test_losses.mean()), float(expected), float(np.std(estimates, ddof=1)))


def as_weighted(train: Floats, test: Floats) -> Ints:
    """A sample of what exact weights on these coordinates make of the training rows (Lemma 3.2).

    Each test row's nearest training row follows the test population along the coordinates, and the training
    population in everything else.
    """
    return NearestNeighbors(n_neighbors=1).fit(train).kneighbors(test)[1][:, 0]
