"""Lesson 5: move the mix of x, the rule for y, or both, and see what weights mend and what only labels reveal."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from edrcore.arrays import Floats
from edrcore.assess.estimates import Interval
from edrcore.diagnosis import diagnose
from edrcore.progress import Progress, silent
from edrcore.results import Settings
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.problem import Problem
from edrcore.teaching.lessons.thirty_labels import N_LABELS, reveal
from edrcore.teaching.lessons.view import N_ROWS, LessonFit, Takeaway, View, beats

NOISE = 0.2
RISE = 1.5
NEARLY_ALL = 0.8  # of what weights and labels gain together
YOUNG, OLD = 40, 55  # the real table's training patients are under the one age, and its test patients from the other


@dataclass(frozen=True, eq=False)
class Remedies:
    """Three lines for one shift. Each view holds only the test rows that were not labelled."""

    target: str
    unweighted: View
    weighted: View
    corrected: View  # the weighted line, after the labels
    labelled_x: Floats
    labelled_y: Floats
    expected: Interval  # the range for the weighted line's test error, if the rule is unchanged
    changes: tuple[str, ...]  # how the labels show that the rule differs; empty if they do not

    @property
    def reading(self) -> Takeaway:
        plain, weighted, corrected = (view.error for view in (self.unweighted, self.weighted, self.corrected))
        low, high = self.expected.low, self.expected.high
        if not beats(weighted, plain):
            weights = "Weights do not help."
        elif plain - weighted < NEARLY_ALL * (plain - corrected):
            weights = "Weights mend part of it."
        else:
            weights = "Weights mend it."
        if self.changes:
            labels = f"Only the labels reveal that the rule has changed: {self.changes[0]}."
        else:
            labels = f"These {N_LABELS} labels show no clear change in the rule."
        return Takeaway(
            f"{weights} {labels}",
            f"Under the old rule, the error with weights should be {low:.2f} to {high:.2f}. It is {weighted:.2f}.",
        )


def made_up(seed: int, *, mix: bool, rise: float, n_test: int = N_ROWS) -> Problem:
    """y curves up from x = 0. A new mix keeps to the steep end, and a new rule adds `rise` to y."""
    rng = np.random.default_rng(seed)
    train, test = rng.uniform(-2, 2, N_ROWS), rng.uniform(1.2 if mix else -2, 2, n_test)
    y, y_test = (pd.Series(np.maximum(x, 0) ** 2 + rng.normal(0, NOISE, len(x)), name="y") for x in (train, test))
    return Problem(pd.DataFrame({"x": train}), y, pd.DataFrame({"x": test}), "regression", y_test + rise)


def weighted_line(problem: Problem, seed: int) -> LessonFit:
    return LessonFit.of(problem, Settings(refit="all", n_restarts=1, random_state=seed))


def patients(seed: int) -> Problem:
    """The same patients for every seed, which chooses only the ones to label."""
    table = BUNDLED["diabetes"].load().rename(columns={"bmi": "Body mass index", "blood pressure": "Blood pressure"})
    young, old = (table[kept].reset_index() for kept in (table["age"] < YOUNG, table["age"] >= OLD))
    features, target = ["Body mass index"], "Blood pressure"
    return Problem(young[features], young[target], old[features], "regression", old[target])


SHIFTS: dict[str, Callable[[int], Problem]] = {
    "nothing": partial(made_up, mix=False, rise=0),
    "mix": partial(made_up, mix=True, rise=0),
    "rule": partial(made_up, mix=False, rise=RISE),
    "both": partial(made_up, mix=True, rise=RISE),
    "real": patients,
}


def try_remedies(shift: str, seed: int, progress: Progress = silent) -> Remedies:
    problem = SHIFTS[shift](seed)
    fit = weighted_line(problem, seed)
    expected, found = diagnose(fit.model, X_test=problem.X_test, progress=progress, same_rule=True), reveal(fit)
    plain, weighted, corrected = (
        each.along(problem.X.columns[0]) for each in (found.before.unweighted, found.before, found.after)
    )
    labelled = problem.X_test.to_numpy()[found.labelled, 0], np.asarray(problem.y_test)[found.labelled]
    return Remedies(problem.target, plain, weighted, corrected, *labelled, expected.test_loss, found.changes)
