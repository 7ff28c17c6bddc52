"""Every test label at hand: the table's own, and those that were handed over for adapting."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints
from edrcore.assess.estimates import Evaluation
from edrcore.assess.expected import measured_on
from edrcore.errors import InputError
from edrcore.methods.groups import row_hashes
from edrcore.methods.target import Predicted, labels_of
from edrcore.methods.variants import ADAPTED
from edrcore.model.adaptation import Adaptation
from edrcore.model.model import Model
from edrcore.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class KnownLabels:
    """Test rows that copy a training row, target and all, would flatter every model, so they score none."""

    positions: Ints  # of the rows that score, in the dataset; -1 for a row that was handed over from another table
    measured: Evaluation | None
    n_copies: int = 0

    @classmethod
    def of(cls, model: Model, dataset: Dataset, rows: Floats, adaptation: Adaptation | None = None) -> "KnownLabels":
        """`rows` is the dataset once encoded."""
        labels = np.full(len(rows), None) if dataset.y is None else labels_of(dataset.y)
        if len(labels) != len(rows):
            raise InputError(
                f"X_test has {len(rows)} rows and y_test has {len(labels)}. Give a label for each, or NaN."
            )
        positions = np.flatnonzero(pd.notna(labels))
        labelled, y, adapted = rows[positions], labels[positions], None
        if adaptation is not None:
            handed = adaptation.labelled
            found = handed.positions_in(dataset.X, rows, model.seed)
            # A row that cannot be told from a handed one may be that one, whose label the adaptation has seen.
            other = ~np.isin(positions, found) & ~np.isin(row_hashes(labelled), row_hashes(handed.rows[found < 0]))
            unseen = [adaptation.fit.predicted(labelled[other])] if other.any() else []
            adapted = Predicted.stacked([adaptation.held_out, *unseen])
            positions, labelled = np.r_[found, positions[other]], np.vstack([handed.rows, labelled[other]])
            y = np.concatenate([handed.y.astype(object), y[other].astype(object)])
        if not len(y):
            return cls(positions, None)
        y = pd.Series(y).infer_objects().to_numpy()
        scores = ~model.identities.are_copies(labelled, model.target.encode(y))
        if not scores.any():
            return cls(positions[scores], None, len(y))
        measured = measured_on(model, labelled[scores], y[scores], len(rows) - int((positions >= 0).sum()))
        if adaptation is not None and adapted is not None:
            measured = replace(measured.including({ADAPTED: adapted[scores]}), learning={ADAPTED: adaptation.learning})
        return cls(positions[scores], measured, int((~scores).sum()))

    def among(self, predicted: Predicted) -> Predicted | None:
        """From predictions for the whole dataset to those for the rows that score, if all of them are in it."""
        return predicted[self.positions] if (self.positions >= 0).all() else None
