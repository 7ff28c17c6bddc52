"""From the training rows to the test rows in steps that add up, and what each column's shift costs.

The steps follow Cai, Namkoong and Yadlowsky's DISDE (2023). They describe the data, and prove no cause.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints, on_each, sample_rows
from edrcore.assess.assessment import Assessment
from edrcore.assess.estimates import Interval
from edrcore.assess.means import columns_of, default_event, means, training_means
from edrcore.assess.metrics import Metric, in_sentence
from edrcore.assess.reasons import of_test_rows
from edrcore.assess.rounding import ends, rounded, span
from edrcore.assess.segments import Place, changed_place
from edrcore.methods.variants import REWEIGHTED
from edrcore.model.held_out import loss_features
from edrcore.tables.names import listing, quote

STEPS = {"mix": "another mix of familiar rows", "unfamiliar": "rows unlike any in training", "rule": "another rule"}
MAX_COLUMNS, MAX_ROWS = 25, 600
NOTABLE = 0.2  # the share of a whole from which a part of it is named


@dataclass(frozen=True)
class Steps:
    """`training` plus the three steps' estimates is `test`'s."""

    training: float
    mix: Interval
    unfamiliar: Interval
    rule: Interval
    test: Interval
    rule_is_known: bool  # without labels it is 0, with the usual change for its range

    @property
    def largest(self) -> str:
        return max(STEPS, key=lambda step: abs(getattr(self, step).estimate))


@dataclass(frozen=True, eq=False)
class Change:
    """What `report.change` is. Each part is worked out when it is first asked for."""

    assessment: Assessment
    model: str  # before any correction, which would hide the change
    metric: Metric
    loss: Interval  # that model's, on all the rows

    @cached_property
    def error(self) -> Steps:
        def figure(assessment: Assessment, positions: Ints, use_labels: bool) -> Interval:
            errors = assessment.errors_within(positions)
            return (errors if use_labels else errors.without_labels).loss(self.model, self.metric)

        return self._steps(self.assessment.errors.estimate.plain_error(self.model, self.metric), figure, self.loss)

    @cached_property
    def mean(self) -> Steps:
        """Of the target or, for classes, the share of `followed_class`."""

        def figure(assessment: Assessment, positions: Ints, use_labels: bool) -> Interval:
            return means(assessment, positions, use_labels=use_labels)[self.followed_class]

        whole = figure(self.assessment, self.assessment.everyone, True)
        return self._steps(float(training_means(self.assessment)[self.followed_class]), figure, whole)

    @cached_property
    def followed_class(self) -> int:
        """Of two classes the one that is flagged by default, and of more the one whose share moved most."""
        if len(before := training_means(self.assessment)) <= 2:
            return default_event(self.assessment)
        after = np.array([each.estimate for each in means(self.assessment, self.assessment.everyone)])
        return int(np.abs(after - before).argmax())

    @cached_property
    def where(self) -> Place | None:
        fits = self.assessment.model.fits
        return changed_place(self.assessment, self.model if self.model in fits else REWEIGHTED)

    @cached_property
    def columns(self) -> pd.DataFrame:
        """What it would change if one column's values, or how often it is missing, were as in training again.

        `error` is in the size of a residual, `mean` in the target's units, and `cost` is their hypotenuse, by which
        the table is sorted. A change in how often a column is missing has a row of its own.
        """
        assessment, model = self.assessment, self.assessment.model
        some = assessment.standing_for(assessment.everyone)
        some = some[sample_rows(len(some), MAX_ROWS, model.rng("costs"))]
        rows, missing = assessment.rows[some], assessment.table_of_features.isna().iloc[some]
        shifts = sorted(
            assessment.shift.columns, key=lambda each: -each.relevance * (abs(each.gap_before) + each.moved)
        )[:MAX_COLUMNS]
        with_values = [each for each in shifts if not missing[each.name].all() and model.table[each.name].count()]
        restored = (self._restored(rows, each.name, ~missing[each.name].to_numpy()) for each in with_values)
        now, *then = (each.mean(axis=0) for each in on_each(self._size_and_mean, chain([rows], restored)))
        found = [(each.name, "values", each.gap_before, *(now - then[at])) for at, each in enumerate(with_values)]
        for shift in shifts:
            at = model.schema.columns.index(shift.name)
            if abs(more := missing[shift.name].mean() - model.missing_shares[at]) > 0.02:
                # A missing value takes its column's whole effect out of the prediction.
                hidden = max(
                    model.support.column_effect[at],
                    np.sqrt(shift.relevance * max(model.sample.y.var() - model.support.noise**2, 0)),
                )
                cost = np.hypot(now[0], hidden * model.target.scale) - now[0]
                found.append((shift.name, "missing", more, more * cost, 0.0))
        table = pd.DataFrame(found, columns=["column", "what", "shift", "error", "mean"])
        return table.assign(cost=np.hypot(table["error"], table["mean"])).sort_values(
            "cost", ascending=False, ignore_index=True
        )

    @property
    def telling_columns(self) -> list[str]:
        """A few to show by segment: where the rule changed, and those whose shift costs most."""
        place = [] if self.where is None else [self.where.column]
        return list(dict.fromkeys([*place, *self.columns["column"], *self.assessment.model.schema.columns]))[:3]

    def __str__(self) -> str:
        """The error, its largest step, and the place where the rule changed."""
        steps, what, errors = self.error, in_sentence(self.metric), self.assessment.errors
        before, after = rounded(steps.training, steps.test), span(steps.test)
        has_labels, step = errors.judge(self.metric) is not None, self._largest_step()
        if not errors.can_rank(self.metric):
            text = f"The {what} is {before} in training, and may be anywhere from {ends(steps.test)} on the test rows."
            text += f" {step}"
        elif steps.training in steps.test and abs(steps.test.estimate - steps.training) <= 0.1 * steps.training:
            text = f"The {what} is about the same as in training: {before} there, and {after} on the test rows."
            if abs(getattr(steps, steps.largest).estimate) > NOTABLE * steps.training:
                text += f" But that hides steps which cancel. {step}"
        else:
            verb = "goes" if has_labels else "is expected to go"
            text = f"The {what} {verb} from {before} in training to {after}. {step}"
        if self.where is not None:
            return f"{text} On the labelled rows, {self.where}."
        is_open = not has_labels and not self.assessment.same_rule
        return text + " Only labels can show whether the rule has changed too." * is_open

    def _largest_step(self) -> str:
        steps = self.error
        opening = f"The largest step is {STEPS[steps.largest]}"
        if steps.largest == "unfamiliar" and self._outside.any():
            counts = pd.Series(self._outside.sum(axis=0), self.assessment.model.schema.columns)
            names = counts[counts >= NOTABLE * counts.max()].sort_values(ascending=False, kind="stable").index[:3]
            n_rows = self._outside[:, counts.index.isin(names)].any(axis=1).sum()
            rows = of_test_rows(n_rows, len(self._outside))
            return f"{opening}: {listing(names)} {'takes' if len(names) == 1 else 'take'} new values in {rows}."
        added = self.columns["error"] * np.sign(steps.mix.estimate)
        if steps.largest == "mix" and (added > NOTABLE * abs(steps.test.estimate - steps.training)).any():
            return f"{opening}, above all through {shift_in(self.columns.iloc[added.argmax()])}."
        return f"{opening}."

    def _steps(self, training: float, figure: Callable[[Assessment, Ints, bool], Interval], whole: Interval) -> Steps:
        assessment, everyone = self.assessment, self.assessment.everyone
        familiar, others = everyone[~self._outside.any(axis=1)], everyone[self._outside.any(axis=1)]
        share = assessment.weights[others].sum() / assessment.weights.sum()
        is_known = assessment.errors.judge(self.metric) is not None
        if not len(familiar):  # then nothing can tell a new rule from new rows
            return Steps(training, Interval(0, 0, 0), whole + -training, Interval(0, 0, 0), whole, False)
        foreseen = figure(self._under_same_rule, familiar, False)
        real = figure(assessment, familiar, is_known) if len(others) else whole
        rest = whole.estimate - (real.estimate if is_known else foreseen.estimate)
        unfamiliar = Interval(rest, rest, rest)
        if len(others):
            apart = figure(assessment if is_known else self._under_same_rule, others, is_known)
            unfamiliar = (apart + -apart.estimate) * share + rest
        below, above = (np.hypot if is_known else _beyond)(
            *(np.abs([each.low - each.estimate, each.high - each.estimate]) for each in (real, foreseen))
        )
        rule = whole.estimate - foreseen.estimate - rest
        return Steps(
            training, foreseen + -training, unfamiliar, Interval(rule, rule - below, rule + above), whole, is_known
        )

    @cached_property
    def _outside(self) -> np.ndarray:
        """For each row that counts, the columns that make it unlike any in training."""
        support, matters = (
            self.assessment.support[self.assessment.everyone],
            self.assessment.model.support.column_effect > 0,
        )
        return (support.outside & matters) | (support.column[:, None] == np.arange(len(matters)))

    @cached_property
    def _under_same_rule(self) -> Assessment:
        return self.assessment.but(same_rule=True)

    def _restored(self, rows: Floats, name: str, is_present: np.ndarray) -> Floats:
        """Each row takes the column's training value of equal rank, so that columns which go together still do."""
        model, present, restored = self.assessment.model, np.flatnonzero(is_present), rows.copy()
        encoded = np.flatnonzero(model.support.source == model.schema.columns.index(name))
        theirs = model.sample.train[np.ix_(model.table[name].notna().to_numpy(), encoded)]
        ranks = ((np.arange(len(present)) + 0.5) / len(present) * len(theirs)).astype(int)
        order = present[np.lexsort(rows[np.ix_(present, encoded)].T[::-1])]
        restored[np.ix_(order, encoded)] = theirs[np.lexsort(theirs.T[::-1])][ranks]
        return restored

    def _size_and_mean(self, rows: Floats) -> Floats:
        """(n, 2): each row's error to expect, and its prediction."""
        model = self.assessment.model
        predicted = model.fits[REWEIGHTED].predict(rows)
        beyond = model.support.check(rows)
        sizes = model.held_out.loss_forest.forest.predict(loss_features(rows, model.projection, predicted)).mean(axis=1)
        size = np.hypot(sizes if model.target.classes is None else np.sqrt(sizes), beyond.amount / 2)
        return np.column_stack([size * model.target.scale, columns_of(model.target, predicted)[:, self.followed_class]])


def shift_in(row: pd.Series) -> str:
    """A row of `Change.columns` in words."""
    name = quote(row["column"])
    return f"the shift in {name}" if row["what"] == "values" else f"the change in how often {name} is missing"


def _beyond(wide: Floats, narrow: Floats) -> Floats:
    """What a range has beyond a narrower one, in quadrature."""
    return np.sqrt(np.maximum(wide**2 - narrow**2, 0))
