"""Lesson 6: label test rows one by one, and watch the range for a model's error close on the real one."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.diagnosis import diagnose
from edrcore.progress import Progress, reporting, silent
from edrcore.tables.dataset import Dataset
from edrcore.tables.names import counted
from edrcore.tables.problem import Problem
from edrcore.teaching.lessons.mix_or_rule import NOISE, made_up, weighted_line
from edrcore.teaching.lessons.view import Takeaway

MAX_LABELS = 50
N_TEST = 1000


@dataclass(frozen=True, eq=False)
class Ranges:
    """One model, which no label changes. `low` and `high` hold its error's 90% range after 0, 1, 2... labels."""

    low: Floats
    high: Floats
    real: float  # the error on all test rows

    @property
    def first_move(self) -> int:
        """How many labels it takes to move the range at all."""
        return int(np.flatnonzero(self.high != self.high[0])[0])

    def reading_at(self, n_labels: int) -> Takeaway:
        (low, high), real = self._shown(n_labels), round(self.real, 2)
        labels = counted(n_labels, "label") if n_labels else "no labels"
        outcome = "holds" if low <= real <= high else "misses"
        conclusion = f"With {labels} the range is {low:.2f} to {high:.2f}. It {outcome} the real error, {real:.2f}."
        if n_labels < self.first_move:
            return Takeaway(conclusion, f"It rests on the training rows until there are {self.first_move} labels.")
        if n_labels < 2 * self.first_move:
            return Takeaway(conclusion, "So few labels can be lucky or unlucky, and the range allows for that.")
        earlier = max(n_labels // 4, self.first_move)
        widths = f"Its width is {high - low:.2f}, against {np.ptp(self._shown(earlier)):.2f} with {earlier} labels."
        return Takeaway(conclusion, widths + " One range in ten is expected to miss." * (outcome == "misses"))

    def _shown(self, n_labels: int) -> tuple[float, float]:
        return round(self.low[n_labels], 2), round(self.high[n_labels], 2)


def draw(seed: int) -> Problem:
    """The last lesson's new mix, with a change in the rule that is no larger than the noise."""
    return made_up(seed, mix=True, rise=NOISE, n_test=N_TEST)


def label_one_by_one(seed: int, progress: Progress = silent) -> Ranges:
    fit = weighted_line(problem := draw(seed), seed)
    order, known = fit.model.rows_to_label(problem.X_test, MAX_LABELS), np.full(N_TEST, np.nan)
    assessment, ends = diagnose(fit.model, X_test=problem.X_test).assessment, []
    for n_labels in reporting(range(MAX_LABELS + 1), progress):
        known[order[:n_labels]] = np.asarray(problem.y_test)[order[:n_labels]]
        error = assessment.but(dataset=Dataset(problem.X_test, known)).errors.loss("reweighted", "absolute")
        ends.append((error.low, error.high))
    low, high = np.transpose(ends)
    return Ranges(low, high, fit.error)
