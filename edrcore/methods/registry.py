"""Every learner of ours. The library, the command line, the app's controls and the Compare page all read this."""

from typing import Literal

from sklearn.base import BaseEstimator

from edrcore.errors import InputError
from edrcore.methods.learners.base import Learner
from edrcore.methods.learners.flexible import Flexible
from edrcore.methods.learners.imputed import Imputed
from edrcore.methods.learners.own import Own
from edrcore.methods.learners.projected import Projected
from edrcore.methods.learners.ridge import Ridge
from edrcore.methods.target import Target

Refit = Literal["auto", "all", "projected"]

LINEAR = "linear"
LEARNERS: dict[str, Learner] = {
    LINEAR: Imputed(),
    "flexible": Flexible(),
}
REFITS: dict[Refit, Learner] = {"auto": LEARNERS[LINEAR], "all": Ridge(), "projected": Projected()}  # of the linear one


def learner_for(name: str | BaseEstimator, refit: Refit, target: Target) -> Learner:
    if not isinstance(name, str):
        return Own(name, target)
    return REFITS[refit] if name == LINEAR else LEARNERS[name]


def inapplicable(name: str | BaseEstimator, refit: str, loss: str) -> list[str]:
    """Which of the two settings have a value that this learner does not take."""
    if isinstance(name, str) and name not in LEARNERS:
        raise InputError(f"learner is {name!r}. Give one of: {', '.join(LEARNERS)}, or a scikit-learn estimator.")
    losses = LEARNERS[name].losses if isinstance(name, str) else Own.losses
    return ["refit"] * (name != LINEAR and refit != "auto") + ["loss"] * (loss not in losses)
