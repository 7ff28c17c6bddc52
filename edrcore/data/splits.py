"""Three ways to get training and test rows from one table (Wang & Rudin, section 5).

`Subgroup` and `InducedShift` do the work on the table once, so that each `draw` of a replicate is cheap.
"""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from edrcore.arrays import Floats, Ints, row_blocks, sample_rows
from edrcore.data.doubts import copies_of_target
from edrcore.data.encoding import Encoder
from edrcore.data.features import choose_features, convert, ids_as_written
from edrcore.data.limits import MIN_TEST_ROWS, MIN_TRAIN_ROWS, check_enough_rows, check_shape
from edrcore.data.names import counted, listing, quote, require_columns
from edrcore.data.prepare import prepare
from edrcore.data.problem import Note, Problem
from edrcore.data.roles import Roles, with_plain_axes
from edrcore.data.target import read_target, require_variation
from edrcore.data.values import factorize, label, match_labels, to_numbers
from edrcore.errors import InputError

N_DIRECTIONS = 100
DIRECTION_ROWS = 400  # rows on which the directions are compared
BANDWIDTH = 0.3  # of the kernel regression, in standard deviations along a direction
TEST_VARIANCE = 0.1  # of the bell that test rows are drawn under at strength 1, in the same units


def split_by_column(
    table: pd.DataFrame,
    roles: Roles | str,
    *,
    column: str,
    test_values: Iterable[object],
    train_values: Iterable[object] | None = None,
) -> Problem:
    """Rows with one of `test_values` are the test set. Training takes those with `train_values`, or all the others."""
    table, roles = _checked(table, roles)
    by = _defining_column(table, roles, column)
    in_test = _has_value(by, test_values)
    in_train = ~in_test if train_values is None else _has_value(by, train_values)
    if (in_train & in_test).any():
        raise InputError(f"{listing(by[in_train & in_test].unique())} cannot be in both tables. Choose one for each.")
    if roles.features is not None:
        roles = replace(roles, features=tuple(name for name in roles.features if name != by.name))
    roles = replace(roles, types=tuple(pair for pair in roles.types if pair[0] != by.name))
    rest = table if by.name == roles.id_column else table.drop(columns=str(by.name))
    problem = prepare(rest[in_train], rest[in_test], roles)
    sizes = f"{counted(int(in_train.sum()), 'training row')} and {counted(int(in_test.sum()), 'test row')}"
    problem = replace(
        problem, notes=(Note(f"Split by {quote(by.name)}, which is no feature: {sizes}."), *problem.notes)
    )
    if problem.train_ids is None:
        numbers = _row_numbers(table)
        problem = replace(problem, train_ids=_take(numbers, in_train), test_ids=_take(numbers, in_test))
    return problem


def split_subgroup(
    table: pd.DataFrame,
    roles: Roles | str,
    *,
    column: str,
    values: Iterable[object] | None = None,
    between: tuple[float, float] | None = None,
    group_column: str | None = None,
    n_train: int | None = None,
    random_state: int = 0,
) -> Problem:
    """Train on a sample of everyone, and test on the subgroup's other rows (section 5.2). See `Subgroup`."""
    subgroup = Subgroup(table, roles, column=column, values=values, between=between, group_column=group_column)
    return subgroup.draw(random_state, n_train=n_train)


def induce_shift(
    table: pd.DataFrame,
    roles: Roles | str,
    *,
    position: float = 0.9,
    strength: float = 1.0,
    n_train: int | None = None,
    n_test: int | None = None,
    random_state: int = 0,
) -> Problem:
    """Train on a uniform sample, and test on rows from one part of the table (section 5.1.1). See `InducedShift`."""
    shift = InducedShift(table, roles)
    return shift.draw(random_state, position=position, strength=strength, n_train=n_train, n_test=n_test)


class Subgroup:
    """The rows whose `column` has one of `values`, or lies `between` two numbers, ends included.

    A column that marks the subgroup by its values is no feature unless the roles name it: weights would simply pick out
    the subgroup. Rows that share a value of `group_column`, such as one person's visits, stay on one side.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        roles: Roles | str,
        *,
        column: str,
        values: Iterable[object] | None = None,
        between: tuple[float, float] | None = None,
        group_column: str | None = None,
    ) -> None:
        table, roles = _checked(table, roles)
        by = _defining_column(table, roles, column)
        if values is not None and between is None:
            members, no_features = _has_value(by, values), [by.name]
        elif between is not None and values is None:
            members, no_features = _lies_between(by, *between), []
        else:
            raise InputError("Define the subgroup either by its values or by a range.")
        groups = None if group_column is None else _defining_column(table, roles, group_column)
        self._rows = _LabelledRows(table, roles, no_features if groups is None else [*no_features, groups.name])
        self._members = members[self._rows.positions]
        self._groups = None
        if groups is not None:
            codes = factorize(groups)[0][self._rows.positions]
            codes = np.where(codes < 0, -1 - np.arange(len(codes)), codes)  # a row with no id is a group of its own
            self._groups = pd.Series(pd.factorize(codes)[0], name=groups.name)

    def draw(self, random_state: int = 0, *, n_train: int | None = None) -> Problem:
        """`n_train` defaults to half the rows. With groups it is the most that whole groups can come to."""
        n_rows = len(self._members)
        n_train = self._rows.training_size(n_train, default=n_rows // 2)
        groups = np.arange(n_rows) if self._groups is None else self._groups.to_numpy()
        sizes = np.bincount(groups)
        order = np.random.default_rng(random_state).permutation(len(sizes))
        in_train = np.isin(groups, order[np.cumsum(sizes[order]) <= n_train])
        train, test = np.flatnonzero(in_train), np.flatnonzero(self._members & ~in_train)
        if len(test) < MIN_TEST_ROWS:
            raise InputError(
                f"The subgroup has {counted(len(test), 'row')} outside the training sample, and testing needs "
                f"{MIN_TEST_ROWS}. Widen the subgroup, or use fewer training rows."
            )
        story = (
            f"Training is a sample of {len(train):,} rows, {self._members[train].sum():,} of them in the subgroup. "
            f"The test rows are the subgroup's other {len(test):,}."
        )
        return replace(
            self._rows.problem(train, test, story),
            in_subgroup=pd.Series(self._members[train]),
            groups=None if self._groups is None else _take(self._groups, train),
        )


class InducedShift:
    """A table with each row's `score` along one direction that predicts the target. Every draw shifts along it."""

    def __init__(self, table: pd.DataFrame, roles: Roles | str) -> None:
        self._rows = _LabelledRows(*_checked(table, roles), no_features=[])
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
        rng = np.random.default_rng(random_state)
        train, rest = np.split(rng.permutation(len(self.score)), [n_train])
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


class _LabelledRows:
    """The rows of one table that have a target, converted once and then dealt into problems."""

    def __init__(self, table: pd.DataFrame, roles: Roles, no_features: list[Hashable]) -> None:
        check_enough_rows(len(table), len(table))
        self.y, self.task, notes = read_target(table[roles.target], roles.task, dict(roles.types).get(roles.target))
        if len(self.y) < MIN_TRAIN_ROWS + MIN_TEST_ROWS:
            raise InputError(f"Too few rows to split: {len(self.y)}. Give at least {MIN_TRAIN_ROWS + MIN_TEST_ROWS}.")
        require_variation(self.y, self.task)
        self.positions = self.y.index.to_numpy()
        labelled = table.iloc[self.positions]
        features, id_column, choices = choose_features(labelled, roles)
        if roles.features is None:
            features = {name: kind for name, kind in features.items() if name not in no_features}
        (self.X,), conversions = convert({"table": labelled}, features)
        self.encoder = Encoder.fit(self.X)
        ids = ids_as_written(table, id_column)
        self.ids = (_row_numbers(table) if ids is None else ids).iloc[self.positions]
        if id_column not in no_features and self.ids.dropna().duplicated().any():
            leak = "rows with one id can fall in both tables, which flatters the test scores"
            notes.append(Note(f"Values of {quote(id_column)} repeat, so {leak}.", warning=True))
        self.notes = (*notes, *choices, *conversions, *copies_of_target(self.X, self.y, self.task))

    def training_size(self, asked: int | None, default: int) -> int:
        n_train = max(default, MIN_TRAIN_ROWS) if asked is None else asked
        most = len(self.y) - MIN_TEST_ROWS
        if not MIN_TRAIN_ROWS <= n_train <= most:
            raise InputError(f"This table cannot give {n_train:,} training rows. Choose {MIN_TRAIN_ROWS} to {most:,}.")
        return n_train

    def problem(self, train: Ints, test: Ints, story: str) -> Problem:
        check_enough_rows(len(train), len(test))
        y = _take(self.y, train)
        require_variation(y, self.task)
        X, X_test = (self.X.iloc[rows].reset_index(drop=True) for rows in (train, test))
        ids = _take(self.ids, train), _take(self.ids, test)
        return Problem(X, y, X_test, self.task, _take(self.y, test), *ids, notes=(Note(story), *self.notes))


def _predictive_score(rows: _LabelledRows) -> Floats:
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


def _checked(table: pd.DataFrame, roles: Roles | str) -> tuple[pd.DataFrame, Roles]:
    check_shape(*table.shape)
    table = with_plain_axes(table)
    return table, (Roles(roles) if isinstance(roles, str) else roles).spelled_as_in(table)


def _defining_column(table: pd.DataFrame, roles: Roles, name: str) -> pd.Series:
    column = table.iloc[:, require_columns([name], table.columns)[0]]
    if column.name == roles.target:
        raise InputError(
            f"{quote(column.name)} is the target, so it cannot also divide the rows. Choose another column."
        )
    return column


def _has_value(column: pd.Series, values: Iterable[object]) -> np.ndarray:
    wanted = [label(value) for value in ([values] if np.isscalar(values) else values)]
    codes, labels = factorize(column)
    found = match_labels(wanted, labels)
    if not wanted or (found < 0).any():
        absent = listing(text for text, at in zip(wanted, found, strict=True) if at < 0)
        cause = (
            f"No row has {absent} in {quote(column.name)}" if wanted else f"No value of {quote(column.name)} is chosen"
        )
        raise InputError(f"{cause}. Choose from {listing(sorted(labels))}.")
    return np.isin(codes, found)


def _lies_between(column: pd.Series, low: float, high: float) -> np.ndarray:
    numbers, text = to_numbers(column)
    if len(text):
        raise InputError(f"{quote(column.name)} holds text such as {quote(text.iloc[0])}. Choose values, not a range.")
    inside = (low <= numbers) & (numbers <= high)
    if not inside.any():
        raise InputError(f"No row has {quote(column.name)} from {low:g} to {high:g}. Widen the range.")
    return inside


def _row_numbers(table: pd.DataFrame) -> pd.Series:
    """Ids for a table that has none, so that the output can be traced back to it."""
    return pd.Series(np.arange(1, len(table) + 1), name="row")


def _take(column: pd.Series, rows: np.ndarray) -> pd.Series:
    return column.iloc[rows].reset_index(drop=True)
