"""A model corrected with thirty labelled test rows, and lesson 4's changed rule once they are revealed."""

from dataclasses import dataclass

import numpy as np

from edrcore import diagnose
from edrcore.arrays import Floats
from edrcore.estimators import EDREstimator
from edrcore.progress import Progress, silent
from edrcore.tables.problem import Problem
from edrcore.teaching.lessons.fitted import Fitted
from edrcore.teaching.lessons.view import Reading, beats, compare

N_LABELS = 30


@dataclass(frozen=True, eq=False)
class Correction:
    model: EDREstimator
    labelled: np.ndarray  # for each test row, whether the model has seen its label
    changes: tuple[str, ...]  # how the labels show that the rule differs; empty if they do not


@dataclass(frozen=True, eq=False)
class Revealed:
    """The arrays hold the test rows whose labels were not revealed."""

    real: Floats
    before: Floats
    after: Floats
    changes: tuple[str, ...]

    @property
    def reading(self) -> Reading:
        before, after = (float(np.abs(each - self.real).mean()) for each in (self.before, self.after))
        caught = "Thirty labels catch the changed rule" if self.changes else "These thirty labels miss the changed rule"
        mended = "the correction mends the predictions" if beats(after, before) else "the correction does not help"
        seen = f"On the revealed rows, {' and '.join(self.changes)}. " if self.changes else ""
        return Reading(
            f"{caught}, and {mended}.",
            f"{seen}The picture has the other {len(self.real)} test rows, which the correction never saw. Their error "
            f"after it is {after:.2f}, {compare(after, before)} the {before:.2f} before.",
        )


def correct(model: EDREstimator, problem: Problem, progress: Progress = silent) -> Correction:
    X, y = problem.X_test, np.asarray(problem.y_test)
    chosen = model.rows_to_label(X, N_LABELS)
    adapted = model.adapt(X.iloc[chosen], y[chosen])
    findings = diagnose(adapted, X_test=X, progress=progress).labels
    assert findings is not None
    return Correction(adapted, np.isin(np.arange(len(X)), chosen), findings.how)


def reveal(fit: Fitted, progress: Progress = silent) -> Revealed:
    found, X = correct(fit.model, fit.problem, progress), fit.problem.X_test
    columns = np.asarray(fit.problem.y_test), fit.model.predict(X), found.model.predict(X)
    real, before, after = (each[~found.labelled] for each in columns)
    return Revealed(real, before, after, found.changes)
