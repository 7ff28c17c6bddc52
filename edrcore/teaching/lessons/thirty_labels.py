"""A model before and after it is corrected with thirty labelled test rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.diagnosis import diagnose
from edrcore.progress import Progress, silent
from edrcore.teaching.lessons.view import LessonFit, Takeaway, beats, compare

N_LABELS = 30


@dataclass(frozen=True, eq=False)
class Revealed:
    """Both fits have only the test rows whose labels were not revealed."""

    before: LessonFit
    after: LessonFit
    labelled: np.ndarray  # for each of the original test rows, whether the correction has seen its label
    changes: tuple[str, ...]  # how the labels show that the rule differs; empty if they do not

    @property
    def reading(self) -> Takeaway:
        before, after = self.before.error, self.after.error
        caught = "Thirty labels catch the changed rule" if self.changes else "These thirty labels miss the changed rule"
        mended = "the correction mends the predictions" if beats(after, before) else "the correction does not help"
        seen = f"On the revealed rows, {' and '.join(self.changes)}. " if self.changes else ""
        return Takeaway(
            f"{caught}, and {mended}.",
            f"{seen}The picture has the other {(~self.labelled).sum()} test rows, which the correction never saw. "
            f"Their error after it is {after:.2f}, {compare(after, before)} the {before:.2f} before.",
        )


def reveal(fit: LessonFit, progress: Progress = silent) -> Revealed:
    X, y = fit.problem.X_test, pd.Series(fit.problem.y_test)
    chosen = fit.model.rows_to_label(X, N_LABELS)
    adapted, labelled = fit.model.adapt(X.iloc[chosen], y.to_numpy()[chosen]), np.isin(np.arange(len(X)), chosen)
    findings = diagnose(adapted, X_test=X, progress=progress).labels
    assert findings is not None
    before = replace(fit, problem=replace(fit.problem, X_test=X[~labelled], y_test=y[~labelled]))
    return Revealed(before, replace(before, model=adapted), labelled, findings.how)
