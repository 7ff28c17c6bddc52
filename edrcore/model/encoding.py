"""From the user's tables to the numbers that a fit works on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, replicated, stream
from edrcore.errors import InputError
from edrcore.methods.bounds import shown_bounds
from edrcore.methods.groups import RowIdentities, joined_groups
from edrcore.methods.outliers import STRAY_WIDTHS, is_stray
from edrcore.methods.sample import Sample
from edrcore.methods.target import RegressionLoss, Target, labels_of
from edrcore.model.stuck import empty_columns
from edrcore.tables.dataset import Dataset
from edrcore.tables.limits import MAX_DISTANCE, MIN_TEST_ROWS, MIN_TRAIN_ROWS
from edrcore.tables.names import counted, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem, Task
from edrcore.tables.schema.encoding import Encoder
from edrcore.tables.schema.schema import Schema
from edrcore.tables.schema.weights import checked_weights

MAX_STRAY_NOTES = 5


class EncodedTables:
    """A training table and the test rows as a `Sample`, with what was decided and noticed on the way."""

    def __init__(
        self,
        train: Dataset,
        tested: Dataset | None,
        task: Task,
        loss: RegressionLoss = "squared",
        bounds: object = None,
        like: Schema | None = None,
    ) -> None:
        labels = labels_of(train.y)
        self.schema, X_test = Schema.fit(train.X, like), None if tested is None else tested.X
        self.table = self.schema.apply(train.X)
        _check_sizes(len(self.table), len(labels))
        # From here on, a row stands in the sample as often as its survey weight says, and its copies are one group.
        self.origins = replicated(checked_weights(train.weights, len(labels), "training table"), len(labels))
        labels = labels[self.origins]
        if train.weights is not None:
            weighted = Encoder.fit(self.table.iloc[self.origins])
            self.schema = replace(self.schema, encoder=replace(weighted, notes=self.schema.encoder.notes))
        encoder, rows = self.schema.encoder, self.schema.encoder.transform(self.table)[self.origins]
        test = rows if X_test is None else self.schema.encode(X_test)
        self.target = Target.fit(labels, task, loss, bounds)
        _check_sizes(len(rows), len(rows))
        if task == "regression" and not self.target.bounds_stated:
            self.target = replace(self.target, bounds=shown_bounds(rows, labels.astype(float), stream(0, "bounds")))

        self.missing_shares: Floats = self.table.isna().to_numpy()[self.origins].mean(axis=0)
        # A median cannot stand in for a column that the test rows lack, so the model learns to do without it.
        self.ignored = () if X_test is None else empty_columns(self.schema, X_test, self.missing_shares, len(rows))
        rows[:, np.isin(encoder.sources, self.ignored)] = test[:, np.isin(encoder.sources, self.ignored)] = 0

        self.notes = [*encoder.notes, *(() if X_test is None else replace_strays(encoder, rows, test))]
        y = self.target.encode(labels)
        self.n_test, self.test_weights = len(test), None
        if tested is not None and (weights := checked_weights(tested.weights, len(test), "test table")) is not None:
            self.test_weights = (table_hash(self.schema.apply(tested.X)), weights)
            test = test[replicated(weights, len(test))]
        _, firsts, copy_of = np.unique(self.origins, return_index=True, return_inverse=True)
        once = slice(None) if train.weights is None else firsts
        self.identities = RowIdentities.of(rows[once], y[once], encoder.sources)
        if (copies := self.identities.copy_numbers()) is not None:
            n_copies = len(copies) - copies.max() - 1
            finding = f"Training has {counted(n_copies, 'exact copy', 'exact copies')} of other rows."
            remedy = "Copies stay together whenever rows are held out, so that they cannot flatter the error."
            self.notes.append(Note(f"{finding} {remedy}", warning=bool(n_copies > len(copies) / 4)))
        if train.weights is not None:
            copies = copy_of if copies is None else copies[copy_of]
        groups = joined_groups(train.groups, copies, len(self.table), self.origins)
        self.sample = Sample(rows, y, test, self.target.loss, groups, X_test is not None, self.target.coded_bounds)


def encode(problem: Problem, loss: RegressionLoss = "squared", bounds: object = None) -> EncodedTables:
    train = Dataset(problem.X, problem.y, problem.groups, problem.sample_weight)
    tested = Dataset(problem.X_test, weights=problem.test_weight)
    return EncodedTables(train, tested, problem.task, loss, bounds, problem.schema)


def replace_strays(encoder: Encoder, train: Floats, test: Floats) -> list[Note]:
    """Stray test values, such as 9999 for a missing one, become their column's median, in place."""
    _check_test_rows(encoder, test)
    low, high = train.min(axis=0), train.max(axis=0)
    margin, notes = STRAY_WIDTHS * (high - low), []
    for j in np.flatnonzero((margin > 0) & ((test.max(axis=0) > high + margin) | (test.min(axis=0) < low - margin))):
        first, median, third = np.quantile(test[:, j], [0.2, 0.5, 0.8])
        if len(stray := np.flatnonzero(is_stray(test[:, j], min(low[j], first), max(high[j], third)))):
            value, start, end = np.array([test[stray[0], j], low[j], high[j]]) * encoder.scale[j] + encoder.mean[j]
            others = f" So {'has' if len(stray) == 2 else 'have'} {counted(len(stray) - 1, 'other row')}."
            finding = (
                f"Test row {stray[0] + 1:,} has a wild value of {quote(encoder.sources[j])}: {value:.6g}, where "
                f"training runs from {round(start, 12):.3g} to {round(end, 12):.3g}.{others * (len(stray) > 1)}"
            )
            remedy = "Such values play no part in the weights, and move a prediction only as far as training bears out."
            notes.append(Note(f"{finding} {remedy} Check them.", warning=True))
            test[stray, j] = median
    if len(notes) > MAX_STRAY_NOTES:
        more = f"The test rows have wild values in {counted(len(notes) - MAX_STRAY_NOTES, 'more column')}."
        notes[MAX_STRAY_NOTES:] = [Note(more, warning=True)]
    return notes


def _check_test_rows(encoder: Encoder, test: Floats) -> None:
    if len(test) < MIN_TEST_ROWS:
        raise InputError(f"Too few test rows ({len(test)}) to describe a population. Give at least {MIN_TEST_ROWS}.")
    if (far := np.maximum(test.max(axis=0), -test.min(axis=0)) > MAX_DISTANCE).any():
        raise InputError(
            f"Test values of {listing(np.array(encoder.sources)[far])} are too far from the training values to "
            "work with. If they are codes for missing, empty those cells."
        )


def _check_sizes(n_train: int, n_labels: int) -> None:
    if n_labels != n_train:
        raise InputError(f"X has {n_train} rows and y has {n_labels}. Give one target for each row.")
    if n_train < MIN_TRAIN_ROWS:
        raise InputError(f"Too few training rows (n_samples = {n_train}). Give at least {MIN_TRAIN_ROWS}.")


def table_hash(features: pd.DataFrame) -> int:
    return int(pd.util.hash_pandas_object(features.reset_index(drop=True)).to_numpy().sum())
