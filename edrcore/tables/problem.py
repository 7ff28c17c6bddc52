"""A learning problem: labelled training rows and test rows from another population."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from edrcore.arrays import Floats
from edrcore.tables.note import Note
from edrcore.tables.schema.roles import Task
from edrcore.tables.schema.schema import Schema


@dataclass(frozen=True, eq=False)
class Problem:
    """Features with the same columns in both tables, ready for an estimator.

    The index of `X` and `y` holds each row's position in the training table as it was read, so that rows dropped for
    having no target can be put back in the output. `X_test` has every test row, in order.
    """

    X: pd.DataFrame
    y: pd.Series
    X_test: pd.DataFrame
    task: Task
    y_test: pd.Series | None = None  # for scoring only; may have missing values
    train_ids: pd.Series | None = None  # one per row of the training table as read, dropped rows included
    test_ids: pd.Series | None = None
    n_dropped: int = 0  # training rows with no target
    groups: pd.Series | None = None  # aligned with `X`: rows of one group stay on one side of every split
    # Aligned with `X`, and set when the test population is a subgroup of the training one.
    in_subgroup: pd.Series | None = None
    notes: tuple[Note, ...] = ()
    schema: Schema | None = None  # turns a later table into features like `X_test`
    # Another model's predictions for `X` and for `X_test`. For classes, floats are the probability of `own_class`.
    own_predictions: tuple[pd.Series, pd.Series] | None = None
    written_classes: Mapping[Hashable, str] = field(default_factory=dict)  # where the file has "01" for 1, and the like
    # Where each file had a row of empty cells, which reading skipped. `with_empty_rows` puts them back in the results.
    empty_train_rows: tuple[int, ...] = ()
    empty_test_rows: tuple[int, ...] = ()
    own_class: Hashable | None = None
    # Aligned with `X` and with `X_test`: the columns that are neither features nor the target, as they were read.
    other_columns: tuple[pd.DataFrame, pd.DataFrame] | None = None
    sample_weight: Floats | None = None  # survey weights, aligned with `X`
    test_weight: Floats | None = None  # and with `X_test`
    weight_column: str | None = None

    @property
    def target(self) -> str:
        return str(self.y.name)

    def test_labels(self, handed_over: pd.Series | None = None) -> pd.Series:
        """Those that are known, by position among the test rows. One that was handed over replaces the table's own."""
        own = pd.Series(dtype=float) if self.y_test is None else self.y_test.reset_index(drop=True).dropna()
        return own if handed_over is None else handed_over.astype(object).combine_first(own.astype(object))

    def as_tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The training and the test rows, each with the target if it has one."""
        test = self.X_test if self.y_test is None else self.X_test.assign(**{self.target: self.y_test})
        return self.X.join(self.y), test
