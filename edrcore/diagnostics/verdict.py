"""From the evidence to one verdict, with its reasons and a next step, in plain text."""

from dataclasses import dataclass
from enum import StrEnum

from edrcore.data.names import counted, listing, quote
from edrcore.diagnostics.loss import LossEstimates
from edrcore.diagnostics.rivals import Rival
from edrcore.diagnostics.shift import SIGNIFICANCE, Shift
from edrcore.diagnostics.variance import Variance
from edrcore.evaluation.metrics import LABELS

MIN_EFFECTIVE_ROWS = 15
MAX_OUTSIDE = 1 / 3  # of the test rows, in a column that matters
FEW_ROWS = 50

BLIND_SPOT = (
    "No check without test labels can see a change in how the target depends on the features. "
    "If that rule differs in the test population, every estimate here is wrong. A few labelled test rows would show it."
)


class Verdict(StrEnum):
    NO_SHIFT = "no_shift"
    REWEIGHT = "reweight"
    KEEP_UNWEIGHTED = "keep_unweighted"
    UNRELIABLE = "unreliable"


HEADLINES = {
    Verdict.NO_SHIFT: "No shift found: reweighting has nothing to correct",
    Verdict.REWEIGHT: "Reweighting helps",
    Verdict.KEEP_UNWEIGHTED: "There is a shift, but no evidence that reweighting helps",
    Verdict.UNRELIABLE: "These data cannot settle whether reweighting helps",
}


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reasons: tuple[str, ...]
    next_step: str


def judge(shift: Shift, losses: LossEstimates, variance: Variance, rivals: tuple[Rival, ...]) -> Judgement:
    if not shift.detected:
        reasons = [f"The tables show no clear difference ({p_text(shift.p_value)}; a shift needs p < {SIGNIFICANCE})."]
        if min(variance.n_rows, shift.n_test) < FEW_ROWS:
            reasons.append("With so few rows, only a large shift would show.")
        return Judgement(Verdict.NO_SHIFT, tuple(reasons), "Use the unweighted model; ordinary validation applies.")

    if doubts := _doubts(shift, variance, rivals):
        return Judgement(Verdict.UNRELIABLE, (*(reason for reason, _ in doubts), _what_moved(shift)), doubts[0][1])

    gain = losses.difference
    comparison = (
        f"Estimated {LABELS[losses.metric].lower()} on the test rows: {number(losses.model.estimate)} against "
        f"{number(losses.unweighted.estimate)} unweighted. The difference lies between {number(gain.low)} and "
        f"{number(gain.high)} (90%), "
    )
    if gain.high < 0:
        return Judgement(
            Verdict.REWEIGHT,
            (comparison + "all of it a gain.", _what_moved(shift)),
            "Use the reweighted predictions, and check them on a few labelled test rows if you can get any.",
        )
    reading = "all of it a loss." if gain.low > 0 else "so there may be no gain."
    return Judgement(
        Verdict.KEEP_UNWEIGHTED,
        (comparison + reading, _what_moved(shift)),
        "Keep the unweighted model. More training rows, or some labelled test rows, could settle it.",
    )


def number(value: float) -> str:
    """Three significant digits, without an exponent at everyday sizes."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"


def _doubts(shift: Shift, variance: Variance, rivals: tuple[Rival, ...]) -> list[tuple[str, str]]:
    """Each is a reason and its remedy."""
    doubts = []
    if beyond := [column for column in shift.columns if column.matters and column.outside > MAX_OUTSIDE]:
        worst = max(beyond, key=lambda column: column.outside)
        doubts.append(
            (
                f"{worst.outside:.0%} of the test rows have values of {quote(worst.name)} that training never saw, "
                "and that column matters. No weights can stand in for rows that are not there.",
                "Collect labelled rows that cover those values, or predict only for the test rows inside the range.",
            )
        )
    if rivals and rivals[0].contradicts:
        rival = rivals[0]
        doubts.append(
            (
                f"Projections on {quote(rival.chosen.name)} and on {quote(rival.other.name)} fit the training rows "
                f"about equally well. Yet their predictions for the test rows differ by {number(rival.disagreement)}, "
                f"while each claims an error of at most {number(rival.claimed_error)}.",
                "Label a few test rows on which those two disagree, or drop the columns that you know to be proxies.",
            )
        )
    if variance.ess < MIN_EFFECTIVE_ROWS:
        doubts.append(
            (
                f"The weights rest on about {variance.ess:.0f} of the {variance.n_rows:,} training rows.",
                "Collect more training rows that resemble the test rows, or try a larger λ or a smaller K.",
            )
        )
    return doubts


def _what_moved(shift: Shift) -> str:
    opening = f"The tables differ ({p_text(shift.p_value)})"
    if not shift.moved:
        return f"{opening}, though in no single column."
    relevant = [column.name for column in shift.moved if column.matters]
    minor = [column.relevance for column in shift.moved if not column.matters]
    # Many minor columns can add up to a large share, so it is stated.
    others = f"{counted(len(minor), 'minor column')}, with {sum(minor):.0%} of what predicts the target"
    if not relevant:
        return f"{opening} in {others}."
    also = f" They also differ in {others}." if minor else ""
    return f"{opening} in {listing(relevant)}, on which the target depends.{also}"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
