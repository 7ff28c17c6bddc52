"""What a fit has to tell the user about itself."""

import numpy as np

from edrcore.arrays import Floats
from edrcore.data.names import counted, number
from edrcore.data.problem import Note
from edrcore.learners.own import Own, weight_argument
from edrcore.learners.ridge import Line
from edrcore.model import Model
from edrcore.solver.descent import Stop
from edrcore.solver.search import MAX_SEARCH_ROWS
from edrcore.training import Training

NO_SHIFT = "No X_test was given, so no shift is assumed and every weight is 1. Pass the test rows as X_test."


def fit_notes(training: Training) -> list[Note]:
    notes = [] if training.sample.shifted else [Note(NO_SHIFT, warning=True)]
    if max(len(training.hashes), training.n_test) > MAX_SEARCH_ROWS:
        notes.append(
            Note(
                f"The search for the projection used a sample of up to {MAX_SEARCH_ROWS:,} rows of each table. "
                "Weights and predictions cover every row."
            )
        )
    for count, restart in enumerate(training.search.restarts, 1):
        if restart.stop is Stop.FAILED:
            notes.append(Note(f"Restart {count} failed ({restart.error}). The others were used.", warning=True))
    learner = training.recipe.learner
    if isinstance(learner, Own) and training.sample.shifted and not weight_argument(learner.estimator):
        name = type(learner.estimator).__name__
        notes.append(Note(f"{name} takes no weights, so it was fitted on rows resampled in proportion to them."))
    return notes


def bound_notes(model: Model, test: Floats | None) -> list[Note]:
    """How many linear predictions cross a bound that the target keeps, as when a count comes out negative."""
    training, target = model.training, model.coding.target
    if not (isinstance(model.predictor, Line) and training.sample.shifted and np.isfinite(target.bounds).any()):
        return []
    predicted = target.labels(model.predictor.predict(training.sample.test if test is None else test))
    low, high = target.bounds if model.adaptation is None else model.adaptation.bounds(target)
    which = "adapted" if model.adaptation else model.name
    notes = []
    for crossed, side, bound in (((predicted < low).sum(), "below", low), ((predicted > high).sum(), "above", high)):
        if crossed:
            how = "negative" if (side, bound) == ("below", 0) else f"{side} {number(bound)}"
            among = counted(len(predicted), f"{which} prediction")
            finding = f"{crossed:,} of {among} {'is' if crossed == 1 else 'are'} {how}"
            notes.append(
                Note(f"{finding}, which no training target is. The flexible learner keeps to such a bound.", True)
            )
    return notes
