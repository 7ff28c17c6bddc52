"""The four verdicts, and the rules that choose among them."""

from enum import StrEnum

from edrcore.assess.evidence import Evidence
from edrcore.evaluation.estimates import Errors
from edrcore.evaluation.metrics import Metric
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED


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


def without_labels(evidence: Evidence, metric: Metric) -> Verdict:
    if not evidence.shift.detected:
        return Verdict.NO_SHIFT
    if evidence.unreliable:
        return Verdict.UNRELIABLE
    return Verdict.REWEIGHT if evidence.evaluation.is_gain(REWEIGHTED, UNWEIGHTED, metric) else Verdict.KEEP_UNWEIGHTED


def with_labels(
    earlier: Verdict, labelled: Errors, metric: Metric, pair: tuple[str, str] = (REWEIGHTED, UNWEIGHTED)
) -> Verdict:
    """The verdict that labelled test rows give. The earlier one stands unless they clearly say otherwise."""
    if labelled.is_gain(*pair, metric):
        return Verdict.REWEIGHT
    if earlier is not Verdict.NO_SHIFT and labelled.rules_out_gain(*pair, metric):
        return Verdict.KEEP_UNWEIGHTED
    return earlier
