"""A report's sentences, in plain text. Each is derived from the figures that it describes."""

import numpy as np

from edrcore.assess.evidence import MIN_EFFECTIVE_ROWS, Evidence
from edrcore.assess.shift import SIGNIFICANCE, Shift
from edrcore.assess.verdict import Verdict, with_labels
from edrcore.evaluation.estimates import MIN_GAIN, Interval
from edrcore.evaluation.metrics import Metric, in_sentence
from edrcore.labels.adaptation import MIN_LABELS, N_TO_LABEL
from edrcore.labels.findings import Findings
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED
from edrcore.tables.names import counted, listing, number, quote

OWN = "own"
FEW_ROWS = 50

ASSUMING = "If the target follows the same rule in both tables"
BLIND_SPOT = (
    "No check without test labels can see a change in how the target depends on the features, and real shifts often "
    "have one. The real error is then usually larger than the estimate. About 30 labelled test rows would show it."
)
HEADLINES = {
    Verdict.NO_SHIFT: "No shift found: reweighting has nothing to correct",
    Verdict.REWEIGHT: "Reweighting helps",
    Verdict.KEEP_UNWEIGHTED: "There is a shift, but no evidence of a gain worth having",
    Verdict.UNRELIABLE: "These data cannot settle whether reweighting helps",
}


def span(interval: Interval) -> str:
    return f"{number(interval.estimate)} (90%: {number(interval.low)} to {number(interval.high)})"


def percent(share: float) -> str:
    return f"{share:+z.1%}" if abs(share) < 0.1 else f"{share:+.0%}"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def expectation(evidence: Evidence, verdict: Verdict, metric: Metric) -> str:
    """The label-free error of the model to use, with its assumption in the same sentence."""
    ours, base = (evidence.evaluation.loss(name, metric) for name in (REWEIGHTED, UNWEIGHTED))
    what = in_sentence(metric)
    if verdict is Verdict.UNRELIABLE:
        low, high = number(min(ours.low, base.low)), number(max(ours.high, base.high))
        return f"{ASSUMING}, either model's {what} may be anywhere from {low} to {high}, or more."
    if verdict is Verdict.REWEIGHT:
        return f"{ASSUMING}, the {what} will be about {span(ours)}, against {number(base.estimate)} unweighted."
    against = f", against {number(ours.estimate)} reweighted" * (verdict is Verdict.KEEP_UNWEIGHTED)
    return f"{ASSUMING}, the unweighted model's {what} will be about {span(base)}{against}."


def gain(evidence: Evidence, verdict: Verdict, metric: Metric, from_weights: float, from_rest: float) -> list[str]:
    evaluation = evidence.evaluation
    gap, base = evaluation.difference(REWEIGHTED, UNWEIGHTED, metric), evaluation.error(UNWEIGHTED, metric)
    if not base > 0:
        return []
    share, low, high = (each / base for each in (gap.estimate, gap.low, gap.high))
    change = f"{ASSUMING}, reweighting changes the error by {percent(share)} (90%: {percent(low)} to {percent(high)})"
    if verdict is not Verdict.REWEIGHT:
        if gap.low > 0:
            return [f"{change}, which is a loss."]
        if gap.high < 0 and -share >= MIN_GAIN:
            return [f"{change}, but the unweighted model is already all but exact."]
        small = f", which is under the {MIN_GAIN:.0%} that is worth having"
        return [f"{change}{small if 0 < -share < MIN_GAIN else ', so there may be no gain'}."]
    other = evidence.model.training.recipe.learner.besides_weights
    if not other:
        return [f"{change}, all of it from the weights."]
    if evidence.flat_weights:
        return [f"{change}, all of it from {other}, as the weights are nearly flat."]
    of_weights = float(np.clip(from_weights / (from_weights + from_rest), 0, 1))
    return [f"{change}, with {of_weights:.0%} of that gain from the weights and {1 - of_weights:.0%} from {other}."]


def no_shift(evidence: Evidence) -> list[str]:
    shift = evidence.shift
    reasons = [f"The tables show no clear difference ({p_text(shift.p_value)}; a shift needs p < {SIGNIFICANCE})."]
    if min(evidence.variance.n_rows, shift.n_test) < FEW_ROWS:
        reasons.append("With so few rows, only a large shift would show.")
    return reasons


def doubts(evidence: Evidence) -> list[tuple[str, str]]:
    """Why the verdict is unreliable. Each is a reason, and a remedy besides labelling."""
    found = []
    if evidence.lacks_support:
        reason = f"{unsupported(evidence.shift)[0]} No weights can stand in for rows that are not there."
        found.append((reason, "rely only on the rows marked as in support"))
    if evidence.contradicted:
        rival = evidence.rivals[0]
        reason = (
            f"Projections on {quote(rival.chosen.name)} and on {quote(rival.other.name)} fit the training rows "
            f"about equally well. Yet their predictions for the test rows differ by {number(rival.disagreement)}, "
            f"while each claims an error of at most {number(rival.claimed_error)}."
        )
        found.append((reason, "leave out any column that you know to be a proxy for another"))
    if evidence.too_few_rows:
        variance = evidence.variance
        repeats = ", and some of those repeat one another" * (evidence.independent_share < 1)
        reason = f"The weights rest on about {variance.ess:.0f} of the {variance.n_rows:,} training rows{repeats}."
        if variance.n_rows * evidence.independent_share < 2 * MIN_EFFECTIVE_ROWS:
            remedy = "add more training rows"
        else:
            remedy = "try a larger λ" + " or a smaller K" * (evidence.model.training.projection.shape[1] > 1)
        found.append((reason, remedy))
    return found


def unsupported(shift: Shift) -> list[str]:
    if not shift.n_unsupported:
        return []
    at_fault = sorted((column for column in shift.columns if column.unsupported), key=lambda each: -each.unsupported)
    return [
        f"The predictions for {shift.n_unsupported:,} of the {shift.n_test:,} test rows rest on values that training "
        f"cannot vouch for, in {listing([column.name for column in at_fault], 3)}, so their error may be far larger."
    ]


def what_moved(shift: Shift) -> str:
    opening = f"The tables differ ({p_text(shift.p_value)})"
    if not shift.moved:
        return f"{opening}, though in no single column."
    relevant = [column.name for column in shift.moved if column.matters]
    minor = [column for column in shift.moved if not column.matters]
    # Many minor columns can add up to a large share, so it is stated.
    share = sum(column.relevance for column in minor)
    names = listing([column.name for column in minor]) if len(minor) < 3 else counted(len(minor), "minor column")
    others = f"{names}, with {share:.0%} of what predicts the target in training"
    if not relevant:
        return f"{opening} in {others}."
    also = f" They also differ in {others}." if minor else ""
    return f"{opening} in {listing(relevant)}, on which the target depends.{also}"


def own_model(evidence: Evidence, advised: str, metric: Metric) -> list[str]:
    evaluation = evidence.evaluation
    if OWN not in evaluation.predictions:
        return []
    loss, gap = evaluation.loss(OWN, metric), evaluation.difference(OWN, advised, metric)
    opening = f"{ASSUMING}, your own model's {in_sentence(metric)}"
    if not evaluation.can_rank:
        sentences = [f"{opening} may be anywhere from {number(loss.low)} to {number(loss.high)}, or more."]
    else:
        side = "better than" if gap.high < 0 else "worse than" if gap.low > 0 else "not clearly different from"
        sentences = [f"{opening} will be about {span(loss)}, which is {side} the {advised} model's."]
    scored = evidence.scored or evidence.measured
    if scored is not None and OWN in scored.predictions and np.isfinite(error := scored.error(OWN, metric)):
        sentences.append(f"On {counted(len(scored.y), 'labelled test row')}, your own model's is {number(error)}.")
    if metric in ("log_loss", "brier", "auc") and np.isin(evaluation.predictions[OWN], (0, 1)).all():
        sentences.append("Your model gave classes and no probabilities, which this measure punishes.")
    return sentences


def objection(evidence: Evidence, verdict: Verdict, advised: str, metric: Metric) -> str:
    """What test labels that were given for scoring say, if they contradict a verdict that never saw them."""
    if (scored := evidence.scored) is None or len(scored.y) < MIN_LABELS:
        return ""
    ours, base = (scored.error(name, metric) for name in (REWEIGHTED, UNWEIGHTED))
    real = f"the real {in_sentence(metric)} is {number(ours)} reweighted, against {number(base)} unweighted"
    labels = counted(len(scored.y), "test label")
    if verdict is Verdict.REWEIGHT and ours > base:
        return f"But the {labels} disagree: {real}. The rule for the target may have changed."
    if verdict is not Verdict.REWEIGHT and with_labels(verdict, scored, metric) is Verdict.REWEIGHT:
        return f"But the {labels} show a gain: {real}."
    measured, foreseen = scored.loss(advised, metric), evidence.evaluation.loss(advised, metric)
    if evidence.measured is None and verdict is not Verdict.UNRELIABLE and measured.low > foreseen.high:
        larger = f"But the {labels} show a larger error than expected"
        return f"{larger}: {real}. The rule for the target may have changed."
    return ""


def measurement(found: Findings, metric: Metric) -> str:
    if np.isnan(found.after.estimate):
        return (
            f"The {found.n_labels:,} labels are all of one class, so they cannot measure AUC. Choose another measure."
        )
    return (
        f"Measured on {found.n_labels:,} labelled test rows, the {in_sentence(metric)} is {span(found.before)} before "
        f"the correction and {span(found.after)} after it."
    )


def findings(found: Findings, earlier: Verdict, verdict: Verdict, n_unlabelled: int) -> list[str]:
    if found.rule_changed:
        rule = f"The rule for the target is not the one learned in training: {', and '.join(found.how)}."
    else:
        rule = "The labels show no clear change in the rule for the target, though a small one could go unseen."
    if np.isnan(found.reweighting.estimate):
        return [rule]
    gap = f"reweighting alone changes the error by {span(found.reweighting)}"
    if found.overturned:
        did = (
            "settle what the checks without labels could not"
            if earlier is Verdict.UNRELIABLE
            else "overturn the verdict"
        )
        outcome = "helps" if verdict is Verdict.REWEIGHT else "brings no gain worth having"
        ruling = f"The labels {did}: reweighting {outcome}. On them, {gap}."
    else:
        ruling = f"The labels do not overturn the verdict: on them, {gap}."
    if found.more_needed is None:
        return [rule, ruling]
    if found.more_needed > n_unlabelled:
        return [rule, ruling, "Even labelling every test row might not settle whether reweighting helps."]
    return [rule, ruling, f"About {found.more_needed:,} more labels would settle whether reweighting helps."]


def advice(verdict: Verdict, found: Findings | None) -> str:
    """Which predictions to use now."""
    if found is not None:
        return f"Use the adapted predictions: the {found.adapted_from} model's, corrected with your labels."
    if verdict is Verdict.UNRELIABLE:
        return "Use the unweighted predictions, as a fallback."
    return f"Use the {REWEIGHTED if verdict is Verdict.REWEIGHT else UNWEIGHTED} predictions."


def next_step(evidence: Evidence, verdict: Verdict, found: Findings | None) -> str:
    n_test = evidence.shift.n_test
    if found is not None:
        if found.n_labels >= n_test:
            return "Every test row has a label, so the correction serves later rows like these."
        if found.rule_changed or found.change.high < 0:
            return "Label more of the suggested rows: each one improves the correction and narrows the intervals."
        return "Label more of the suggested rows if you need the error more exactly."
    label = f"Label the {min(N_TO_LABEL, n_test)} suggested test rows"
    if verdict is Verdict.UNRELIABLE:
        return f"{label} to measure the error and correct the model, or {doubts(evidence)[0][1]}."
    return f"{label} to check that the rule has not changed, and to correct the model if it has."
