"""Flagging the rows whose chance of one class passes a threshold, and what that would achieve on the test rows."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from edrcore.arrays import Floats
from edrcore.assess.assessment import Assessment
from edrcore.assess.estimates import CORRECTION_DOUBT, Evaluation, Interval
from edrcore.assess.means import NORMAL_REACH, default_event
from edrcore.assess.metrics import mean_and_influence
from edrcore.assess.ranges import RATE_DRIFT, updated
from edrcore.errors import InputError
from edrcore.methods.sample import by_class
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.tables.names import listing, quote
from edrcore.tables.schema.values import label

N_BINS = 8

# From chances and real classes to the rows that count towards a share, and those that it is a share of.
Counted = Callable[[Floats, np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Decision:
    event: Hashable  # the class that is flagged
    threshold: float  # a row is flagged if its chance of that class is at least this
    sensitivity: Interval  # the share of the rows of that class that are flagged
    specificity: Interval  # the share of the others that are not
    precision: Interval  # the share of the flagged rows that are of that class
    flagged: Interval  # the number of these rows, with the range for as many others like them

    def __str__(self) -> str:
        def rate(each: Interval) -> str:
            return f"{each.estimate:.0%} (90%: {each.low:.0%} to {each.high:.0%})"

        opening = (
            f"A threshold of {self.threshold:.3g} on the chance of {quote(self.event)} flags "
            f"{self.flagged.estimate:,.0f} rows."
        )
        precision = f" Of the flagged rows, {rate(self.precision)} should be right." * (self.flagged.estimate > 0)
        return (
            f"{opening} It should catch {rate(self.sensitivity)} of that class, and clear "
            f"{rate(self.specificity)} of the others.{precision}"
        )


def classes_of(assessment: Assessment) -> list[Hashable]:
    if (classes := assessment.model.target.classes) is None:
        raise InputError("A threshold applies to classes, and the target is a number.")
    return classes.tolist()


@dataclass(frozen=True, eq=False)
class Chances:
    """One model's chance of one class: on the test rows, the held-out training rows and any labelled rows."""

    assessment: Assessment
    model: str
    at: int  # the class's position

    @classmethod
    def of(cls, assessment: Assessment, model: str, event: Hashable | None) -> "Chances":
        names = [label(each) for each in classes_of(assessment)]
        if event is None:
            return cls(assessment, model, default_event(assessment))
        if label(event) not in names:
            raise InputError(f"There is no class {quote(event)}. Choose one of {listing(names)}.")
        return cls(assessment, model, names.index(label(event)))

    @property
    def event(self) -> Hashable:
        return classes_of(self.assessment)[self.at]

    @property
    def on_test_rows(self) -> Floats:
        return by_class(self.assessment.predicted[self.model].values)[:, self.at]

    def decision(
        self, threshold: float | None = None, sensitivity: float | None = None, costs: tuple[float, float] | None = None
    ) -> Decision:
        threshold = self._threshold(threshold, sensitivity, costs)
        flagged, n_rows = self.on_test_rows >= threshold, len(self.on_test_rows)
        count, half = float(flagged.sum()), NORMAL_REACH * np.sqrt(2 * n_rows * flagged.var())
        return Decision(
            self.event,
            threshold,
            sensitivity=self._share(lambda chance, real: (chance >= threshold, real)),
            specificity=self._share(lambda chance, real: (chance < threshold, ~real)),
            precision=self._share(lambda chance, real: (real, chance >= threshold)),
            flagged=Interval(count, max(count - half, 0), min(count + half, n_rows)),
        )

    def calibration(self) -> pd.DataFrame:
        """For each band of the predicted chance: its mean, and the real share."""
        shares, rows = np.arange(1, N_BINS) / N_BINS, []
        # Halfway between equal numbers of rows and equal widths, as most chances may crowd at one end.
        edges = (np.quantile(self.on_test_rows, shares) + shares * self.on_test_rows.max()) / 2
        bands = np.searchsorted(edges, self.on_test_rows)
        for band in np.unique(bands):
            share = self._share(lambda chance, real: (real, np.searchsorted(edges, chance) == band))  # noqa: B023
            members = self.on_test_rows[bands == band]
            rows.append((members.mean(), share.estimate, share.low, share.high, len(members)))
        return pd.DataFrame(rows, columns=["predicted", "real", "low", "high", "rows"])

    def _threshold(
        self, threshold: float | None, sensitivity: float | None, costs: tuple[float, float] | None
    ) -> float:
        if sum(each is not None for each in (threshold, sensitivity, costs)) != 1:
            raise InputError("Give one of a threshold, a sensitivity and the two errors' costs.")
        if costs is not None:
            if len(costs) != 2 or not (min(costs) > 0 and np.isfinite(costs).all()):
                raise InputError(
                    f"The costs are {costs}. Give that of a missed case and that of a false alarm, both above 0."
                )
            return costs[1] / (costs[0] + costs[1])
        given = sensitivity if threshold is None else threshold
        if given is None or not 0 <= given <= 1:
            raise InputError(f"The threshold or sensitivity is {given}. Give a share from 0 to 1, such as 0.8.")
        if threshold is not None:
            return float(threshold)
        chance, real, evaluation = self._held_out()
        return float(
            np.quantile(chance[real], 1 - given, weights=evaluation.weights[real] + 1e-12, method="inverted_cdf")
        )

    def _share(self, counted: Counted) -> Interval:
        """On the log-odds, with half a row added to each side, so that a share of none or all still has a range."""
        chance, real, evaluation = self._held_out()
        (hits, among), weights = counted(chance, real), evaluation.weights
        share, n_rows, plain = 0.5, 0.0, 0.5
        if (weights * among).any():
            (share, influence), plain = mean_and_influence(hits.astype(float), weights * among), hits[among].mean()
            variance = evaluation.standard_error(influence) ** 2
            n_rows = min(
                effective_sample_size(weights * among), share * (1 - share) / variance if variance > 0 else np.inf
            )
            n_rows = 1 / (1 / n_rows + 1 / (evaluation.n_test * np.average(among, weights=weights)))
        centre, plain = ((each * n_rows + 0.5) / (n_rows + 1) for each in (share, plain))
        doubt = np.hypot(CORRECTION_DOUBT * (logit(centre) - logit(plain)), RATE_DRIFT * self.assessment.change)
        half = np.hypot(NORMAL_REACH / np.sqrt((n_rows + 1) * centre * (1 - centre)), doubt)
        odds = Interval(0, -half, half) + logit(centre)
        measured = self.assessment.errors.measured
        if measured is not None and self.model in measured.predictions:
            hits, among = counted(*self._rows(measured, self.model))
            if among.any():
                n_rows = effective_sample_size(measured.weights * among)
                prior, share = odds, float(np.average(hits, weights=measured.weights * among))
                seen = (share * n_rows + 0.5) / (n_rows + 1)
                odds = updated(
                    prior,
                    lambda x: n_rows * (share * x - np.logaddexp(0, x)),
                    logit(seen),
                    1 / np.sqrt(n_rows * seen * (1 - seen)),
                )
                share = share if measured.coverage >= 1 else float(expit(odds.estimate))
        return Interval(share, min(float(expit(odds.low)), share), max(float(expit(odds.high)), share))

    def _held_out(self) -> tuple[Floats, np.ndarray, Evaluation]:
        """The adapted model has no held-out predictions. Those of its base stand in, each moved as a test row's was."""
        errors = self.assessment.errors
        name = self.model if self.model in errors.estimate.predictions else errors.stand_in
        chance, real = self._rows(errors.estimate, name)
        if name != self.model:
            chance = np.interp(
                chance, np.sort(Chances(self.assessment, name, self.at).on_test_rows), np.sort(self.on_test_rows)
            )
        return chance, real, errors.estimate

    def _rows(self, evaluation: Evaluation, name: str) -> tuple[Floats, np.ndarray]:
        return by_class(evaluation.predictions[name].values)[:, self.at], np.asarray(evaluation.y == self.event, bool)


def decision_in_force(assessment: Assessment, model: str) -> Decision | None:
    """What the threshold that the predictions follow achieves, if there is one."""
    return assessment.flag and Chances(assessment, model, assessment.flag[0]).decision(assessment.flag[1])
