"""What a fit has to tell the user about itself."""

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.learners.flexible import Blend
from edrcore.methods.learners.own import Own, weight_argument
from edrcore.methods.learners.recipe import REWEIGHTED
from edrcore.methods.learners.ridge import Line
from edrcore.methods.solver.descent import Stop
from edrcore.methods.solver.search import MAX_SEARCH_ROWS
from edrcore.model import Model
from edrcore.tables.names import counted, number
from edrcore.tables.problem import Note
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
    """How many predictions cross a bound that the target keeps, or are held at one that was inferred."""
    training, target = model.training, model.coding.target
    is_line, is_blend = (
        isinstance(model.predictor, Line),
        isinstance(model.predictor, Blend) and model.name == REWEIGHTED,
    )
    if is_blend and all(bound == 0 or np.isinf(bound) for bound in target.bounds):
        return []
    if not ((is_line or is_blend) and training.sample.shifted and np.isfinite(target.bounds).any()):
        return []
    predicted = target.labels(model.predictor.predict(training.sample.test if test is None else test))
    low, high = target.bounds if model.adaptation is None else model.adaptation.bounds(target)
    which = "adapted" if model.adaptation else model.name
    notes = []
    if is_blend:
        held = {bound: int((predicted == bound).sum()) for bound in (low, high) if bound != 0}
        return [
            Note(f"{counted(n, 'prediction')} held at {number(bound)}, where the training target seems to stop.", True)
            for bound, n in held.items()
            if n
        ]
    for crossed, side, bound in (((predicted < low).sum(), "below", low), ((predicted > high).sum(), "above", high)):
        if crossed:
            how = "negative" if (side, bound) == ("below", 0) else f"{side} {number(bound)}"
            among = counted(len(predicted), f"{which} prediction")
            finding = f"{crossed:,} of {among} {'is' if crossed == 1 else 'are'} {how}"
            notes.append(
                Note(f"{finding}, which no training target is. The flexible learner keeps to such a bound.", True)
            )
    return notes
