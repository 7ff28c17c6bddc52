"""Between the user's tables and a `Sample`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.methods.groups import copy_numbers, joined_groups
from edrcore.methods.sample import Sample
from edrcore.methods.target import RegressionLoss, Target, labels_of
from edrcore.tables.limits import MAX_DISTANCE, MIN_TEST_ROWS, MIN_TRAIN_ROWS
from edrcore.tables.names import counted, listing, quote
from edrcore.tables.problem import Note, Problem, Task
from edrcore.tables.schema.encoding import Encoder, Table
from edrcore.tables.schema.schema import Schema

WILD_RANGES = 3  # how many times its width a value must lie beyond the training range, and the bulk of the test values
MAX_WILD_NOTES = 5


@dataclass(frozen=True, eq=False)
class Coding:
    """All that training decided about the columns and the target, to apply to any later table."""

    encoder: Encoder
    target: Target
    schema: Schema

    def features(self, X: Table) -> pd.DataFrame:
        return self.schema.apply(X)

    def rows(self, X: Table) -> Floats:
        return self.schema.encode(X)

    def in_user_units(self, coef: Floats) -> tuple[Floats, Floats]:
        """Slopes (C, D) and intercepts (C,): units of the target, or log-odds, per unit of each column."""
        slopes = coef[:-1].T * self.target.scale / self.encoder.scale
        return slopes, coef[-1] * self.target.scale + self.target.centre - slopes @ self.encoder.mean

    def sample(
        self, X: Table, y: ArrayLike, X_test: Table | None, groups: ArrayLike | None = None
    ) -> tuple[Sample, tuple[Note, ...]]:
        """The tables as numbers, with notes on copied training rows and wild test values."""
        labels, train = labels_of(y), self.rows(X)
        test = train if X_test is None else self.rows(X_test)
        _check_sizes(len(train), len(labels), len(test))
        notes = [] if X_test is None else self._tame(train, test)
        coded = self.target.encode(labels)
        copies = copy_numbers(train, coded, self.encoder.sources)
        if copies is not None:
            n_copies = len(copies) - copies.max() - 1
            finding = f"Training has {counted(n_copies, 'exact copy', 'exact copies')} of other rows."
            remedy = "Copies stay together whenever rows are held out, so that they cannot flatter the error."
            notes.append(Note(f"{finding} {remedy}", warning=bool(n_copies > len(copies) / 4)))
        linked = joined_groups(groups, copies, len(train))
        shifted = X_test is not None
        return Sample(train, coded, test, self.target.loss, linked, shifted, self.target.coded_bounds), tuple(notes)

    def _tame(self, train: Floats, test: Floats) -> list[Note]:
        """Replace stray test values, such as 9999 for a gap, by their column's median. One would squash the kernels."""
        encoder, low, high = self.encoder, train.min(axis=0), train.max(axis=0)
        least, most, reach = test.min(axis=0), test.max(axis=0), WILD_RANGES * (high - low)
        if (far := np.maximum(most, -least) > MAX_DISTANCE).any():
            raise InputError(
                f"Test values of {listing(np.array(encoder.sources)[far])} are too far from the training values to "
                "work with. If they are codes for missing, empty those cells."
            )
        notes = []
        for j in np.flatnonzero((reach > 0) & ((most > high + reach) | (least < low - reach))):
            first, median, third = np.quantile(test[:, j], [0.2, 0.5, 0.8])
            bottom, top = min(low[j], first), max(high[j], third)
            wild = np.flatnonzero(np.abs(test[:, j] - (top + bottom) / 2) > (WILD_RANGES + 0.5) * (top - bottom))
            if len(wild):
                value, start, end = np.array([test[wild[0], j], low[j], high[j]]) * encoder.scale[j] + encoder.mean[j]
                others = f" So has {counted(len(wild) - 1, 'other row')}." if len(wild) == 2 else ""
                others = others or f" So have {len(wild) - 1:,} other rows." * (len(wild) > 2)
                finding = (
                    f"Test row {wild[0] + 1:,} has a wild value of {quote(encoder.sources[j])}: {value:.6g}, where "
                    f"training runs from {round(start, 12):.3g} to {round(end, 12):.3g}.{others}"
                )
                remedy = "Such values play no part in the weights, but their rows' predictions use them. Check them."
                notes.append(Note(f"{finding} {remedy}", warning=True))
                test[wild, j] = median
        if len(notes) > MAX_WILD_NOTES:
            more = f"The test rows have wild values in {counted(len(notes) - MAX_WILD_NOTES, 'more column')}."
            notes[MAX_WILD_NOTES:] = [Note(more, warning=True)]
        return notes


def fit_coding(
    X: Table, y: ArrayLike, task: Task, loss: RegressionLoss = "squared", schema: Schema | None = None
) -> Coding:
    labels = labels_of(y)
    schema = Schema.fit(X, schema)
    _check_sizes(len(schema.apply(X)), len(labels), MIN_TEST_ROWS)
    return Coding(schema.encoder, Target.fit(labels, task, loss), schema)


def encode(problem: Problem, loss: RegressionLoss = "squared") -> tuple[Coding, Sample]:
    coding = fit_coding(problem.X, problem.y, problem.task, loss)
    return coding, coding.sample(problem.X, problem.y, problem.X_test, problem.groups)[0]


def _check_sizes(n_train: int, n_labels: int, n_test: int) -> None:
    if n_labels != n_train:
        raise InputError(f"X has {n_train} rows and y has {n_labels}. Give one target for each row.")
    if n_train < MIN_TRAIN_ROWS:
        raise InputError(f"Too few training rows (n_samples = {n_train}). Give at least {MIN_TRAIN_ROWS}.")
    if n_test < MIN_TEST_ROWS:
        raise InputError(f"Too few test rows ({n_test}) to describe a population. Give at least {MIN_TEST_ROWS}.")
