"""The paper's model, JP(K): the weighted linear model on the projection alone (`refit="projected"`)."""

from dataclasses import dataclass, replace
from typing import ClassVar

from edrcore.methods.learners.base import Fitting, Weighting
from edrcore.methods.learners.ridge import Line, Ridge
from edrcore.methods.solver.linear import fit_linear
from edrcore.methods.solver.ridge import validated_fit, widen


@dataclass(frozen=True)
class Projected:
    besides_weights: ClassVar[str] = "keeping only the projection"

    def fit(self, fitting: Fitting, weighting: Weighting | None) -> Line:
        if weighting is None or weighting.projection is None:
            return Ridge().fit(fitting, weighting)
        sample, coordinates = fitting.sample, fitting.sample.train @ weighting.projection
        if weighting.penalty is None:
            coef = validated_fit(replace(sample, train=coordinates), weighting.weights, fitting.rng("validation"))
        else:
            coef = fit_linear(coordinates, sample.y, weighting.weights, sample.loss, weighting.penalty)
        return Line(widen(weighting.projection, coef), sample.loss)
