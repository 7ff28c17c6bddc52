"""A fit as the lessons use it: through the public estimator alone, scored on the test labels that it never saw."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from edrcore.estimators import EDREstimator
from edrcore.results import Settings
from edrcore.tables.problem import Problem


@dataclass(frozen=True, eq=False)
class Fitted:
    problem: Problem
    settings: Settings
    model: EDREstimator

    @classmethod
    def of(cls, problem: Problem, settings: Settings) -> "Fitted":
        return cls(problem, settings, settings.estimator(problem.task).fit(problem.X, problem.y, problem.X_test))

    def again(self, problem: Problem | None = None, **changes: Any) -> "Fitted":
        """The same fit on other rows, or with some settings changed."""
        return Fitted.of(problem or self.problem, replace(self.settings, **changes))

    @property
    def error(self) -> float:
        return self._error_of(self.model)

    @property
    def unweighted_error(self) -> float:
        return self._error_of(self.model.unweighted_)

    def _error_of(self, model: EDREstimator) -> float:
        return float(np.abs(model.predict(self.problem.X_test) - np.asarray(self.problem.y_test)).mean())
