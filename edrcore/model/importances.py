"""Which columns a fitted model relies on."""

import numpy as np
import pandas as pd

from edrcore.arrays import sample_rows
from edrcore.methods.learners.base import Fit
from edrcore.model.model import Model

MAX_ROWS, MAX_SHUFFLED = 300, 50


def importances(model: Model, fit: Fit) -> pd.Series:
    """Each input column's share of how far the predictions move when one column is shuffled among training rows."""
    support, rng = model.support, model.rng("importances")
    rows = model.sample.train[sample_rows(len(model.sampled_rows), MAX_ROWS, rng)]
    predicted, shuffled = fit.predict(rows), rng.permutation(rows)
    order = np.argsort(-support.relevance, kind="stable")
    # In a wide table the least relevant columns are shuffled together, and share the result.
    sets = [each for each in (*order[:MAX_SHUFFLED, None], order[MAX_SHUFFLED:]) if len(each)]
    moved = np.zeros(len(order))
    for columns in sets:
        changed = fit.predict(np.where(np.isin(support.source, columns), shuffled, rows))
        moved[columns] = np.abs(changed - predicted).mean() / len(columns)
    return pd.Series(moved / (moved.sum() or 1), model.schema.columns, name="importance")
