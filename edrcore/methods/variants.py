"""The variants of one learner that are set side by side, and their names."""

from collections.abc import Sequence

from edrcore.methods.learners.base import Fit, Learner
from edrcore.methods.reweighting import Reweighting
from edrcore.methods.weighting import Weighting

REWEIGHTED, UNWEIGHTED = "reweighted", "unweighted"
FLAT = "flat weights"  # the reweighted model without its weights, which shows how much of a gain is not their doing
TRIVIAL = "trivial"  # the same guess for every row: the training mean, or the classes' shares
ADAPTED = "adapted"  # one of the first two, corrected with labelled test rows
OWN = "own"  # predictions that the user brought


def fit_variants(learner: Learner, reweighting: Reweighting, names: Sequence[str]) -> tuple[dict[str, Fit], Weighting]:
    weighting = reweighting.weighting(learner.on_projection)
    weightings = {REWEIGHTED: weighting, UNWEIGHTED: None, FLAT: weighting.flat()}
    fits = learner.fit(reweighting.fitting, *(weightings[name] for name in names))
    return dict(zip(names, fits, strict=True)), weighting
