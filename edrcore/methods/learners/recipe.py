"""The ways of fitting that are evaluated side by side. Each is a `Method`: a function from a `Fitting` to a `Fit`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from sklearn.base import BaseEstimator

from edrcore.methods.learners.base import Fitting, Learner, Predictor, Weighting
from edrcore.methods.learners.flexible import Flexible
from edrcore.methods.learners.imputed import Imputed
from edrcore.methods.learners.own import Own
from edrcore.methods.learners.projected import Projected
from edrcore.methods.learners.projection import choose_candidate, searched, weighting_of
from edrcore.methods.learners.ridge import Ridge
from edrcore.methods.solver.objective import Assessment
from edrcore.methods.solver.search import SearchSettings
from edrcore.methods.target import Target

LearnerName = Literal["linear", "flexible"]
Refit = Literal["auto", "all", "projected"]
LINEAR_ONLY = ("refit", "loss")  # the settings that no other learner takes

LINEAR: dict[Refit, Learner] = {"auto": Imputed(), "all": Ridge(), "projected": Projected()}
OTHERS: dict[str, Learner] = {"flexible": Flexible()}

# The names of a recipe's own methods.
REWEIGHTED, UNWEIGHTED, FLAT = "reweighted", "unweighted", "flat weights"


@dataclass(frozen=True, eq=False)
class Fit:
    predictor: Predictor
    weighting: Weighting | None = None


Method = Callable[[Fitting], Fit]


def learner_for(learner: str | BaseEstimator, refit: Refit, target: Target) -> Learner:
    if isinstance(learner, str):
        return LINEAR[refit] if learner == "linear" else OTHERS[learner]
    return Own(learner, target)


@dataclass(frozen=True)
class Recipe:
    """A learner, and the search that gives it its weights."""

    learner: Learner
    search: SearchSettings

    def methods(self) -> dict[str, Method]:
        """What the verdict compares. Flat weights show how much of a gain is not the weights' doing."""
        pair: dict[str, Method] = {REWEIGHTED: self.reweighted, UNWEIGHTED: self.unweighted}
        return pair | {FLAT: self.flat} if self.learner.besides_weights else pair

    def in_folds(self) -> "Recipe":
        return replace(self, search=self.search.quick())

    def reweighted(self, fitting: Fitting) -> Fit:
        weighting = self.weighting(fitting)
        if not fitting.sample.shifted and not isinstance(self.learner, Projected):
            return replace(self.unweighted(fitting), weighting=weighting)
        return Fit(fitting.shared((self.learner, weighting), lambda: self.learner.fit(fitting, weighting)), weighting)

    def unweighted(self, fitting: Fitting) -> Fit:
        return Fit(fitting.shared((self.learner, None), lambda: self.learner.fit(fitting, None)))

    def flat(self, fitting: Fitting) -> Fit:
        weighting = self.weighting(fitting).flat()
        return Fit(self.learner.fit(fitting, weighting), weighting)

    def candidate(self, fitting: Fitting) -> Assessment:
        """The paper's model keeps the objective's winner, and every other learner may overrule it."""
        found = searched(fitting, self.search)
        if isinstance(self.learner, Projected):
            return found.best
        return fitting.shared(("candidate", found), lambda: choose_candidate(fitting, found))

    def weighting(self, fitting: Fitting) -> Weighting:
        candidate = self.candidate(fitting)
        return fitting.shared(candidate, lambda: weighting_of(fitting, searched(fitting, self.search), candidate))
