"""Which columns a fitted model relies on."""

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, on_each, sample_rows
from edrcore.methods.variants import ADAPTED
from edrcore.model.adaptation import Adaptation
from edrcore.model.model import Model

MAX_ROWS, MAX_SHUFFLED = 300, 50


def importances(model: Model, adaptation: Adaptation | None) -> pd.DataFrame:
    """Each input column's share of how far the predictions move when one column is shuffled among training rows.

    The table has a column for each of the model's fits, and one for the adapted fit.
    """

    def predict(rows: Floats) -> Floats:
        adapted = [] if adaptation is None else [adaptation.fit.predicted(rows)]
        return np.stack([each.values for each in (*model.learner.predicted(model.fits, rows).values(), *adapted)], 1)

    support, rng = model.support, model.rng("importances")
    rows = model.sample.train[sample_rows(len(model.sampled_rows), MAX_ROWS, rng)]
    predicted, shuffled = predict(rows), rng.permutation(rows)
    order = np.argsort(-support.relevance, kind="stable")
    # In a wide table the least relevant columns are shuffled together, and share the result.
    sets = [each for each in (*order[:MAX_SHUFFLED, None], order[MAX_SHUFFLED:]) if len(each)]
    names = [*model.fits, ADAPTED][: predicted.shape[1]]
    moved = np.zeros((len(order), len(names)))
    tables = (np.where(np.isin(support.source, columns), shuffled, rows) for columns in sets)
    for columns, changed in zip(sets, on_each(predict, tables), strict=True):
        moved[columns] = np.abs(changed - predicted).mean(axis=(0, 2)) / len(columns)
    return pd.DataFrame(moved / (moved.sum(axis=0) + 1e-300), model.schema.columns, names)
