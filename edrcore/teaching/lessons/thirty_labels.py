"""Lesson 4's changed rule, once thirty test rows have been labelled."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.assess.diagnose import diagnose
from edrcore.progress import Progress, silent
from edrcore.teaching.lessons.fitted import Fitted
from edrcore.teaching.lessons.view import Reading, beats, compare

N_LABELS = 30


@dataclass(frozen=True, eq=False)
class Revealed:
    """The arrays hold the test rows whose labels were not revealed."""

    real: Floats
    before: Floats
    after: Floats
    changes: tuple[str, ...]  # how the revealed labels show that the rule differs; empty if they do not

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


def reveal(fit: Fitted, progress: Progress = silent) -> Revealed:
    model, X, y = fit.model, fit.problem.X_test, np.asarray(fit.problem.y_test)
    chosen = model.rows_to_label(X, N_LABELS)
    adapted = model.adapt(X.iloc[chosen], y[chosen])
    findings = diagnose(adapted, fit.problem.X, fit.problem.y, X_test=X, progress=progress).labels
    assert findings is not None
    others = np.setdiff1d(np.arange(len(X)), chosen)
    return Revealed(y[others], model.predict(X)[others], adapted.predict(X)[others], findings.how)
