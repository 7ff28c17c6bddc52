"""The weighted linear model on all features (`refit="all"`)."""

from collections.abc import Sequence

from edrcore.methods.fitting import Fitting
from edrcore.methods.learners.base import Learner
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.weighting import Weighting


class Ridge(Learner):
    label = "All features, weighted"
    description = "a linear model on all features, fitted with the projection's weights"

    def predictors(self, fitting: Fitting, weightings: Sequence[Weighting | None]) -> list[LinearModel]:
        fits = (fitting.ridge if each is None else fitting.validation.fit(each.weights) for each in weightings)
        return [LinearModel(fitted.coef, fitting.sample.loss) for fitted in fits]
