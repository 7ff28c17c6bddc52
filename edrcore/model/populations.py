"""Whether some rows come from the population that a model was fitted for."""

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.groups import row_hashes
from edrcore.methods.learners.base import Fit
from edrcore.model.model import Model
from edrcore.model.two_samples import clearest_difference
from edrcore.tables.names import quote

MIN_BATCH = 50  # fewer rows than this are not a population


def other_population(model: Model, rows: Floats) -> str | None:
    """A warning if these encoded rows are clearly neither like the test rows nor the training rows themselves."""
    if not model.sample.shifted or len(rows) < MIN_BATCH:
        return None
    column = clearest_difference(model.sample.test, rows, min_distance=0.3, significance=1e-5)
    if column is None or np.isin(row_hashes(rows[:: 1 + len(rows) // 200]), model.identities.features).mean() > 0.9:
        return None
    return (
        "These rows come from another population than the X_test that the model was fitted for: they differ in "
        f"{quote(model.schema.encoder.sources[column])}. Refit with them as X_test, or use model.unweighted_."
    )


def unfair_sample(model: Model, fit: Fit, labelled: Floats) -> str | None:
    """A warning if these encoded rows, which someone labelled, are clearly no random sample of the test rows."""
    if not model.sample.shifted:
        return None
    test, labelled = (np.hstack([rows, fit.predict(rows)]) for rows in (model.sample.test, labelled))
    if (column := clearest_difference(test, labelled, min_distance=0.15, significance=0.01)) is None:
        return None
    sources = model.schema.encoder.sources
    what = quote(sources[column]) if column < len(sources) else "their predictions"
    return (
        f"The labelled rows do not look like a fair sample of the test rows: they differ in {what}. "
        "What they measure may not hold for the others. Label rows chosen at random."
    )
