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
from edrcore.methods.variants import ADAPTED, UNWEIGHTED
from edrcore.methods.weights.kernel import mean_one
from edrcore.model.adaptation import Adaptation
from edrcore.model.model import Model
from edrcore.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class KnownLabels:
    """Test rows that copy a training row, target and all, would flatter every model, so they score none."""

    positions: Ints  # of the rows that score, in the dataset; -1 for a row that was handed over from another table
    measured: Evaluation | None
    n_copies: int = 0
    slips: tuple[tuple[int, float], ...] = ()  # the position and value of each label that is too wild to use

    @classmethod
    def of(
        cls, model: Model, dataset: Dataset, rows: Floats, weights: Floats, adaptation: Adaptation | None
    ) -> "KnownLabels":
        """`rows` is the dataset once encoded."""
        labels = np.full(len(rows), None) if dataset.y is None else labels_of(dataset.y)
        if len(labels) != len(rows):
            raise InputError(
                f"X_test has {len(rows)} rows and y_test has {len(labels)}. Give a label for each, or NaN."
            )
        positions = np.flatnonzero(pd.notna(labels))
        labelled, y, adapted = rows[positions], labels[positions], None
        slips = np.zeros(0, bool)
        if adaptation is not None:
            handed, slips = adaptation.labelled, adaptation.slips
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
        copies = model.identities.are_copies(labelled, model.target.encode(y))
        queried = tuple((int(positions[at]), float(y[at])) for at in np.flatnonzero(slips))
        shares = np.where(positions < 0, weights.mean(), weights[positions])
        if not (scores := ~copies & ~np.pad(slips, (0, len(y) - len(slips))) & (shares > 0)).any():
            return cls(positions[scores], None, int(copies.sum()))
        n_unlabelled = int(np.count_nonzero(weights) - (shares[positions >= 0] > 0).sum())
        measured = measured_on(model, labelled[scores], y[scores], n_unlabelled)
        noise = model.noise(UNWEIGHTED, labelled[scores])
        measured = replace(measured, reweighting=mean_one(shares[scores]), noise=noise)
        if adaptation is not None and adapted is not None:
            measured = replace(measured.including({ADAPTED: adapted[scores]}), learning={ADAPTED: adaptation.learning})
        return cls(positions[scores], measured, int(copies.sum()), queried)

    def within(self, positions: Ints) -> "KnownLabels":
        inside = np.isin(self.positions, positions)
        if self.measured is None or not inside.any():
            return KnownLabels(self.positions[inside], None)
        return KnownLabels(self.positions[inside], self.measured.take(inside, len(positions) - int(inside.sum())))

    def among(self, predicted: Predicted) -> Predicted | None:
        """From predictions for the whole dataset to those for the rows that score, if all of them are in it."""
        return predicted[self.positions] if (self.positions >= 0).all() else None
