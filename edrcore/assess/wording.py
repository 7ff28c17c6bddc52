"""The advice in plain text. Each sentence is derived from the figures that it describes."""

from dataclasses import dataclass

import numpy as np

from edrcore.assess.advice import Advice
from edrcore.assess.assessment import Assessment
from edrcore.assess.decision import decision_in_force
from edrcore.assess.estimates import Interval
from edrcore.assess.findings import Findings
from edrcore.assess.means import default_event, means, training_means
from edrcore.assess.metrics import Metric, in_sentence
from edrcore.assess.reasons import doubts, sources_of_gain
from edrcore.assess.rounding import about, ends, rounded, span
from edrcore.assess.verdict import Verdict
from edrcore.methods.sample import by_class
from edrcore.methods.variants import ADAPTED, OWN, REWEIGHTED, TRIVIAL, UNWEIGHTED
from edrcore.model.adaptation import N_TO_LABEL
from edrcore.tables.names import counted, listing, number, quote

MAX_CLASSES = 4  # whose shares are put in words
MIN_CREDIT = 0.25  # of the gain, below which the verdict does not credit the weights

ASSUMING = "If the target follows the same rule in both tables"
ALLOWING = "Allowing for the usual change in the rule"
THE_RULE = "(how the target depends on the features)"  # follows the word wherever a verdict first uses it
BLIND_SPOT = (
    "No check without test labels can see a change in the rule, which is how the target depends on the features. By "
    "default the ranges allow for as much change as real shifts usually bring, and yours may bring more."
)
VERDICTS = {
    Verdict.NO_SHIFT: "No shift found: reweighting has nothing to correct",
    Verdict.REWEIGHT: "Reweighting helps",
    Verdict.KEEP_UNWEIGHTED: "There is a shift, but no evidence of a gain worth having",
    Verdict.UNRELIABLE: "These data cannot settle whether reweighting helps",
}


def assumption(assessment: Assessment) -> str:
    """What a range without labels rests on, as the opening of a sentence."""
    return ASSUMING if assessment.same_rule else ALLOWING


def whose(name: str) -> str:
    """To stand before "model" or "predictions"."""
    return "your own" if name == OWN else f"the {name}"


def predictions_of(name: str) -> str:
    return f"{whose(name)} predictions"


def totals_in_words(assessment: Assessment) -> str:
    """The target's mean and total, or the classes' shares and counts, beside training's."""
    classes, size = assessment.model.target.classes, float(assessment.weights.sum())
    found, plain = means(assessment, assessment.everyone), training_means(assessment)

    def figures(at: int, total: str) -> str:
        mean, roughly = found[at], "about " * (found[at].low < found[at].high)
        in_training = f"against {rounded(plain[at], mean)} in training"
        return f"{roughly}{span(mean)}, {in_training}, and {total} of {roughly}{span(mean * size)}."

    if classes is None:
        return f"The target has a mean of {figures(0, 'a total')}"
    commonest = np.argsort([-each.estimate for each in found])[:MAX_CLASSES]
    shown = [default_event(assessment)] if len(classes) == 2 else commonest
    return " ".join(f"{quote(classes[at])} has a share of {figures(at, 'a count')}" for at in shown)


@dataclass(frozen=True, eq=False)
class Wording:
    assessment: Assessment
    advice: Advice
    findings: Findings | None
    metric: Metric

    def headline(self) -> str:
        """The error to expect, and what to do."""
        assessment, loss, what = self.assessment, self._loss(self.advice.advised), in_sentence(self.metric)
        if assessment.errors.are_known and self._has_labels:
            error = f"The {what} is {about(loss)}"
        elif self._is_undecided:
            error = f"The {what} may be anywhere from {ends(loss)}"
        else:
            error = f"Expect {'an' if self.metric == 'auc' else 'a'} {what} of about {about(loss)}"
        if assessment.is_stuck:
            return (
                f"{error}. Mend {listing([each.name for each in assessment.stuck], 3)} before you use the predictions"
            )
        empty = [each.name for each in assessment.stuck if each.name in assessment.model.ignored]
        without = f", which do without the empty {listing(empty, 3)}" if empty and self.advice.advised != OWN else ""
        return f"{error}. {self.instruction().removesuffix('.')}{without}"

    def instruction(self) -> str:
        """Which predictions to use now."""
        return f"Use {predictions_of(self.advice.advised)}{', as a fallback' * self._is_undecided}."

    def expectation(self) -> str:
        """The error's range, and what it rests on."""
        errors, loss = self.assessment.errors, self._loss(self.advice.advised)
        if self._has_labels and errors.are_known:
            text = f"That is measured on {self._labels}. On more rows like these, its 90% range is {ends(loss)}."
        elif self._has_labels:
            text = f"Going by {self._labels} and the training rows, its 90% range is {ends(loss)}."
        elif self._is_undecided:
            return "It may be worse still, as the training rows say little about these test rows."
        else:
            basis = ASSUMING if self.assessment.same_rule else f"{ALLOWING} {THE_RULE}"
            text = f"{basis}, its 90% range is {ends(loss)}."
        target, trivial = self.assessment.model.target, errors.loss(TRIVIAL, self.metric).shown(self.metric)
        guess = "the training mean" if target.classes is None else "the classes' shares"
        if self.metric == "zero_one":
            guess = quote(target.labels(self.assessment.model.y_mean[None])[0])
        return f"{text} Always guessing {guess} would give {about(trivial)}."

    def finding(self) -> str:
        """What the advice chiefly rests on."""
        advice, found, errors = self.advice, self.findings, self.assessment.errors
        if advice.advised == OWN:
            provided = "" if self._has_labels else ", provided that those for the training rows were held out"
            return f"Your own model beats ours, {self._against(OWN, advice.ours)}{provided}."
        if found is not None and advice.ours != ADAPTED:
            return f"The model does better without the correction: {self._against(advice.ours, ADAPTED)}."
        if found is not None:
            corrected = f"the {found.adapted_from} model is corrected with your {found.n_labels:,} labels"
            if found.rule_changed:
                return f"The rule has changed: the target depends differently on the features. So {corrected}."
            if errors.is_gain(ADAPTED, found.adapted_from, self.metric):
                return f"Your {found.n_labels:,} labels clearly improve the {found.adapted_from} model."
            return f"The labels show no clear change in the rule {THE_RULE}, and {corrected}."
        if advice.with_labels is not advice.without_labels:
            other = UNWEIGHTED if advice.ours == REWEIGHTED else REWEIGHTED
            outcome = "helps" if advice.ours == REWEIGHTED else "hurts"
            return f"The labels show that reweighting {outcome}: {self._against(advice.ours, other)}."
        if advice.without_labels is Verdict.UNRELIABLE and self._has_labels:
            return "The labels show no gain from reweighting that is worth having."
        return f"{self.verdict()}."

    def verdict(self) -> str:
        """What the checks without labels conclude."""
        from_weights, from_rest = sources_of_gain(self.assessment, self.metric)
        verdict = self.advice.without_labels
        if verdict is Verdict.REWEIGHT and from_weights < MIN_CREDIT * (from_weights + from_rest) and from_rest > 0:
            other = self.assessment.model.learner.besides_weights
            return f"The reweighted model helps, less through its weights than through {other}"
        return VERDICTS[verdict]

    def objection(self) -> str:
        """Where labels contradict what we would have said without them."""
        advice, errors = self.advice, self.assessment.errors
        name = advice.without_labels.variant
        foreseen = errors.estimate.loss(name, self.metric)
        expected = f"expected {about(foreseen.shown(self.metric))}"
        if advice.overturned:
            if advice.without_labels is Verdict.UNRELIABLE:
                return f"Without labels we could not have told, and would have fallen back on {predictions_of(name)}."
            return f"Without labels we would have advised {predictions_of(name)}, and {expected}."
        if self._has_labels and self.findings is None and errors.loss(name, self.metric).low > foreseen.high:
            return f"Without labels we would have {expected}. The rule {THE_RULE} may have changed."
        return ""

    def decision(self) -> list[str]:
        if (decision := decision_in_force(self.assessment, self.advice.advised)) is None:
            return []
        return [f"{decision} The predictions follow it, and the misclassification rate does not."]

    def warnings(self) -> list[str]:
        """What the user must know before trusting any figure."""
        assessment, found = self.assessment, []
        for column in assessment.stuck:
            found.append(column.warning + " The model does without it." * (column.name in assessment.model.ignored))
        if n_copies := assessment.labels.n_copies:
            copies = counted(n_copies, "labelled test row copies", "labelled test rows copy")
            found.append(f"{copies} a training row, target included. No score counts such rows, as they flatter it.")
        for position, value in assessment.labels.slips:
            row = "A label" if position < 0 else f"The label of test row {position + 1:,}"
            found.append(
                f"{row} is {number(value, 'g')}, far beyond the other labels and every training row's error. It is not "
                "used: check it."
            )
        found += self._strange_classes()
        if assessment.errors.measured is not None and not self._has_labels and self.metric == "auc":
            found.append("AUC needs labels of two classes, so the figures rest on no labels.")
        if assessment.own_is_in_sample:
            found.append(
                "Your own predictions for the training rows look in-sample: they are closer to the targets than your "
                "model's test predictions can explain. So only test labels can score it. Or give held-out predictions."
            )
        if assessment.adaptation is not None and assessment.adaptation.warning:
            found.append(assessment.adaptation.warning)
        return found

    def _strange_classes(self) -> list[str]:
        """Those that only the labels have, and one that is never predicted."""
        assessment, target, measured = self.assessment, self.assessment.model.target, self.assessment.errors.measured
        found: list[str] = []
        if target.classes is None:
            return found
        if measured is not None and len(new := measured.y[~target.knows(measured.y)]):
            found.append(
                f"Training has no class {listing(dict.fromkeys(new))}, which {len(new):,} of the "
                f"{len(measured.y):,} labels have. "
                "No model here can predict it, so those rows count as errors. Add rows of it to training."
            )
        shares, predicted = training_means(assessment), assessment.predicted[self.advice.advised]
        expected = by_class(predicted.values)[:, rare := int(shares.argmin())].sum()
        if (
            len(shares) == 2
            and assessment.flag is None
            and self.metric == "zero_one"
            and (n_rows := (predicted.class_numbers == rare).sum()) < 0.1 * expected > 0.3
        ):
            found.append(
                f"{quote(target.classes[rare])} is "
                f"{f'predicted for only {n_rows:,}' if n_rows else 'never predicted, in any'} of the "
                f"{len(predicted):,} rows, though about {expected:,.0f} should have it, so a low error means "
                "little. To find them, choose a threshold."
            )
        return found

    def own_model(self) -> list[str]:
        advice, errors, own = self.advice, self.assessment.errors, self.assessment.own
        if own is None or OWN not in advice.losses or advice.advised == OWN:
            return []
        loss, opening = self._loss(OWN), f"Your own model's {in_sentence(self.metric)}"
        if self._is_undecided:
            sentence = f"{opening} may be anywhere from {ends(loss)}."
        else:
            side = "worse than" if errors.difference(OWN, advice.ours, self.metric).low > 0 else "no clear gain over"
            sentence = f"{opening} is about {span(loss)}, which is {side} the {advice.ours} model's."
        if self.metric in ("log_loss", "brier", "auc") and np.isin(own.test.values, (0, 1)).all():
            sentence += " It gave classes and no probabilities, which this measure punishes."
        return [sentence]

    def labels(self) -> list[str]:
        """What the labels that were handed over show."""
        if (found := self.findings) is None or not self._has_labels:
            return []
        before, after = (about(each.shown(self.metric)) for each in (found.before, found.after))
        what = in_sentence(self.metric)
        change = f"takes the {what} from {before} to" if before != after else f"leaves the {what} at about"
        sentences = [f"The correction {change} {after}."]
        if found.rule_changed:
            sentences.append(f"The rule for the target is not the one learned in training: {', and '.join(found.how)}.")
        if found.more_needed is not None and found.more_needed <= self._n_unlabelled:
            sentences.append(f"About {found.more_needed:,} more labels would settle whether reweighting helps.")
        return sentences

    def next_step(self) -> str:
        """What to do to learn more."""
        assessment, found = self.assessment, self.findings
        if found is None and self._has_labels:
            return (
                "So far the test table's labels only score the models and choose one. Reveal or enter the suggested "
                "rows' labels, and they correct the model too."
            )
        if found is not None:
            if found.n_labels >= len(assessment.rows):
                return "Every test row has a label, so the correction serves later rows like these."
            if found.rule_changed or found.change.high < 0:
                return "Label more of the suggested rows: each one improves the correction and narrows the ranges."
            return "Label more of the suggested rows if you need the error more exactly."
        label = f"Label the {min(N_TO_LABEL, len(assessment.rows))} suggested test rows"
        if self._is_undecided:
            return f"{label} to measure the error and correct the model, or {doubts(assessment)[0][1]}."
        counts = [n for n in (10, N_TO_LABEL, 100) if n < len(assessment.rows)]
        ranges = (assessment.errors.foreseen(self.advice.advised, self.metric, n).shown(self.metric) for n in counts)
        worth = ", ".join(f"{ends(each)} after {n}" for n, each in zip(counts, ranges, strict=True))
        narrowing = f" If they bear out the estimate, the range would be {worth}." * bool(counts)
        return f"{label} to check the rule, and to correct the model if it has changed.{narrowing}"

    @property
    def _has_labels(self) -> bool:
        return self.assessment.errors.judge(self.metric) is not None

    @property
    def _is_undecided(self) -> bool:
        return not self.assessment.errors.can_rank(self.metric)

    @property
    def _labels(self) -> str:
        return counted(self.assessment.errors.n_labels, "labelled test row")

    @property
    def _n_unlabelled(self) -> int:
        return len(self.assessment.rows) - self.assessment.errors.n_labels

    def _loss(self, name: str) -> Interval:
        return self.advice.losses[name].shown(self.metric)

    def _against(self, name: str, other: str) -> str:
        first, second = about(self._loss(name)), about(self._loss(other))
        return f"{first} against {second}" if first != second else f"by a small margin, with both at about {first}"
