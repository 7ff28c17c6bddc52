"""A learning problem: labelled training rows and test rows from another population."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

Task = Literal["regression", "classification"]


@dataclass(frozen=True)
class Note:
    """Something done to the user's data, or a doubt about it. `text` is plain text and may quote the user's own."""

    text: str
    warning: bool = False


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
    y_test: pd.Series | None = None  # for scoring only; may have gaps
    train_ids: pd.Series | None = None  # one per row of the training table as read, dropped rows included
    test_ids: pd.Series | None = None
    n_dropped: int = 0  # training rows with no target
    groups: pd.Series | None = None  # aligned with `X`: rows of one group stay on one side of every split
    in_subgroup: pd.Series | None = (
        None  # aligned with `X`: set when the test population is a subgroup of the training one
    )
    notes: tuple[Note, ...] = ()

    @property
    def target(self) -> str:
        return str(self.y.name)
