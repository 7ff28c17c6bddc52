"""The paper's model, JP(K): the weighted linear model on the projection alone (`refit="projected"`)."""

from collections.abc import Sequence
from dataclasses import replace

from edrcore.arrays import Floats
from edrcore.methods.fitting import Fitting
from edrcore.methods.learners.base import Learner
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.solver.ridge import Validation, widen
from edrcore.methods.weighting import Weighting


class Projected(Learner):
    label = "The paper's JP({k})"
    description = "the paper's JP({k}), a linear model on the projection alone"
    besides_weights = "keeping only the projection"
    on_projection = True

    def predictors(self, fitting: Fitting, weightings: Sequence[Weighting | None]) -> list[LinearModel]:
        return [LinearModel(_coefficients(fitting, each), fitting.sample.loss) for each in weightings]


def _coefficients(fitting: Fitting, weighting: Weighting | None) -> Floats:
    if weighting is None or weighting.projection is None:
        return fitting.ridge.coef
    if weighting.coef is not None:
        return weighting.coef
    projected = replace(fitting.sample, train=fitting.sample.train @ weighting.projection)
    return widen(weighting.projection, Validation(projected, fitting.rng("validation")).fit(weighting.weights).coef)
