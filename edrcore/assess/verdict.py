"""The four verdicts on reweighting, and how labelled test rows overturn one."""

from enum import StrEnum

from edrcore.assess.estimates import Evaluation
from edrcore.assess.metrics import Metric
from edrcore.methods.variants import REWEIGHTED, UNWEIGHTED


class Verdict(StrEnum):
    """What `diagnose` concludes. Each value equals its text.

    Attributes
    ----------
    NO_SHIFT : "no_shift"
        The two tables show no clear difference. Use the unweighted model.
    REWEIGHT : "reweight"
        The reweighted model is better, by enough to be worth having. Use it.
    KEEP_UNWEIGHTED : "keep_unweighted"
        The tables differ, but no worthwhile gain shows. Use the unweighted model.
    UNRELIABLE : "unreliable"
        These data cannot settle it. Fall back on the unweighted model, and label some test rows.

    Examples
    --------
    >>> from edrcore import Verdict
    >>> Verdict.REWEIGHT == "reweight"
    True
    """

    NO_SHIFT = "no_shift"
    REWEIGHT = "reweight"
    KEEP_UNWEIGHTED = "keep_unweighted"
    UNRELIABLE = "unreliable"

    @property
    def variant(self) -> str:
        """The model that it favours."""
        return REWEIGHTED if self is Verdict.REWEIGHT else UNWEIGHTED

    def given(self, labelled: Evaluation | None, metric: Metric) -> "Verdict":
        """This verdict stands, unless labelled test rows clearly say otherwise."""
        if labelled is None:
            return self
        if labelled.is_gain(REWEIGHTED, UNWEIGHTED, metric):
            return Verdict.REWEIGHT
        if self is not Verdict.NO_SHIFT and labelled.is_better(UNWEIGHTED, REWEIGHTED, metric):
            return Verdict.KEEP_UNWEIGHTED
        return self
