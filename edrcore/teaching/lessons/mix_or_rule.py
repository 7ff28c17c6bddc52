"""Lesson 5: move the mix of x, the rule for y, or both, and see what weights mend and what only labels reveal."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from edrcore import EDRRegressor, diagnose
from edrcore.arrays import Floats
from edrcore.progress import Progress, silent
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.problem import Problem
from edrcore.teaching.lessons.thirty_labels import N_LABELS, correct
from edrcore.teaching.lessons.view import N_ROWS, Reading, View, beats, fit_along_feature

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
    expected: tuple[float, float]  # the range for the weighted line's test error, if the rule is unchanged
    changes: tuple[str, ...]  # how the labels show that the rule differs; empty if they do not

    @property
    def reading(self) -> Reading:
        plain, weighted, corrected = (view.error for view in (self.unweighted, self.weighted, self.corrected))
        low, high = self.expected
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
        return Reading(
            f"{weights} {labels}",
            f"Under the old rule, the error with weights should be {low:.2f} to {high:.2f}. It is {weighted:.2f}.",
        )


def made_up(seed: int, *, mix: bool, rise: float, n_test: int = N_ROWS) -> Problem:
    """y curves up from x = 0. A new mix keeps to the steep end, and a new rule adds `rise` to y."""
    rng = np.random.default_rng(seed)
    train, test = rng.uniform(-2, 2, N_ROWS), rng.uniform(1.2 if mix else -2, 2, n_test)
    y, y_test = (pd.Series(np.maximum(x, 0) ** 2 + rng.normal(0, NOISE, len(x)), name="y") for x in (train, test))
    return Problem(pd.DataFrame({"x": train}), y, pd.DataFrame({"x": test}), "regression", y_test + rise)


def weighted_line(problem: Problem, seed: int) -> EDRRegressor:
    return EDRRegressor(refit="all", n_restarts=1, random_state=seed).fit(problem.X, problem.y, problem.X_test)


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
    return remedies_for(SHIFTS[shift](seed), seed, progress)


def remedies_for(problem: Problem, seed: int, progress: Progress = silent) -> Remedies:
    X_test, y_test = problem.X_test, np.asarray(problem.y_test)
    model = weighted_line(problem, seed)
    expected = diagnose(model, X_test=X_test, progress=progress, same_rule=True).test_loss
    correction = correct(model, problem)
    seen = correction.labelled
    hidden = replace(problem, X_test=X_test[~seen], y_test=pd.Series(y_test[~seen]))
    unweighted, weighted, corrected = (
        fit_along_feature(hidden, X_test.columns[0], each) for each in (model.unweighted_, model, correction.model)
    )
    labelled = X_test.to_numpy()[seen, 0], y_test[seen]
    return Remedies(
        problem.target, unweighted, weighted, corrected, *labelled, (expected.low, expected.high), correction.changes
    )
