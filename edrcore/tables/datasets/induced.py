"""A shift induced along a direction that predicts the target (Wang & Rudin, section 5.1.1)."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from edrcore.arrays import Floats, generator, row_blocks, sample_rows
from edrcore.errors import InputError
from edrcore.tables.datasets.labelled import SplittableRows, checked_table
from edrcore.tables.limits import MIN_TEST_ROWS, check_enough_rows
from edrcore.tables.problem import Problem
from edrcore.tables.schema.roles import Roles

N_DIRECTIONS = 100
DIRECTION_ROWS = 400  # rows on which the directions are compared
BANDWIDTH = 0.3  # of the kernel regression, in standard deviations along a direction
TEST_VARIANCE = 0.1  # of the bell that test rows are drawn under at strength 1, in the same units


class InducedShift:
    """A table with each row's `score` along one direction that predicts the target. Every draw shifts along it."""

    def __init__(self, table: pd.DataFrame, roles: Roles | str) -> None:
        self._rows = SplittableRows(*checked_table(table, roles), no_features=[])
        self.score = _predictive_score(self._rows)

    def draw(
        self,
        random_state: int = 0,
        *,
        position: float = 0.9,
        strength: float = 1.0,
        n_train: int | None = None,
        n_test: int | None = None,
    ) -> Problem:
        """Test rows gather round the `position` quantile of the score: not at all at `strength` 0, tightly at 1.

        `n_train` defaults to a third of the rows, and `n_test` to a quarter of the rest. The more of the rest that
        the test takes, the weaker the shift must be.
        """
        if not 0 <= position <= 1:
            raise InputError(f"The position of the shift is {position}. Choose one from 0 to 1.")
        if not 0 <= strength < np.inf:
            raise InputError(f"The strength of the shift is {strength}. Choose 0 or more.")
        n_train = self._rows.training_size(n_train, default=len(self.score) // 3)
        rng = generator(random_state)
        train, rest = self._rows.deal(n_train, rng)
        n_train = len(train)
        n_test = max(len(rest) // 4, MIN_TEST_ROWS) if n_test is None else n_test
        check_enough_rows(n_train, n_test)
        if n_test > len(rest):
            raise InputError(f"Only {len(rest):,} rows are left for {n_test:,} test rows. Ask for fewer.")
        log_chance = -strength * (self.score[rest] - np.quantile(self.score, position)) ** 2 / (2 * TEST_VARIANCE)
        # The largest keys after Gumbel noise are a draw without replacement, even where the chances underflow.
        test = rest[np.argsort(-log_chance - rng.gumbel(size=len(rest)))[:n_test]]
        story = (
            f"The shift is induced: {n_train:,} training rows are drawn evenly, and {n_test:,} test rows at position "
            f"{position:g}, with strength {strength:g}, along a direction that predicts the target."
        )
        return self._rows.problem(np.sort(train), np.sort(test), story)


def _predictive_score(rows: SplittableRows) -> Floats:
    """Standardised position along the best of some random directions, by leave-one-out kernel regression.

    Its sign makes the target rise with it (or, for classes, the share of the last class).
    """
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((len(rows.encoder.names), N_DIRECTIONS))
    sample = sample_rows(len(rows.y), DIRECTION_ROWS, rng)
    y = rows.y.iloc[sample]
    targets = (pd.get_dummies(y) if rows.task == "classification" else y.to_frame()).to_numpy(float)
    scores = rows.encoder.transform(rows.X.iloc[sample]) @ directions

    def error(score: Floats) -> float:
        score = _standardised(score) / BANDWIDTH
        closeness = -0.5 * (score[:, None] - score) ** 2
        np.fill_diagonal(closeness, -np.inf)
        return float(np.mean((softmax(closeness, axis=1) @ targets - targets) ** 2))

    best = int(np.argmin([error(score) for score in scores.T]))
    direction = directions[:, best] * (1 if _standardised(scores[:, best]) @ targets[:, -1] >= 0 else -1)
    blocks = row_blocks(len(rows.X), len(direction))
    return _standardised(np.concatenate([rows.encoder.transform(rows.X.iloc[block]) @ direction for block in blocks]))


def _standardised(score: Floats) -> Floats:
    return (score - score.mean()) / (score.std() or 1)
