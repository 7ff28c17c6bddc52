"""From two tables as read to a problem that an estimator can take, with a note for everything done on the way.

The training table decides every type, and the test table's labels decide nothing.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from edrcore.errors import InputError
from edrcore.tables.limits import check_enough_rows, check_shape
from edrcore.tables.names import find_column, find_columns, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.reading.margins import doubt_ends
from edrcore.tables.schema.columns import ColumnProfile, profile
from edrcore.tables.schema.doubts import copies_of_target, empty_rows, missing_in_test, unshared_values
from edrcore.tables.schema.encoding import ENCODED, Encoder
from edrcore.tables.schema.features import Choice, choose_features
from edrcore.tables.schema.frames import with_plain_axes
from edrcore.tables.schema.gap_codes import codes_in_use, suspected_codes
from edrcore.tables.schema.groups import default_group, read_groups
from edrcore.tables.schema.labels import read_test_target
from edrcore.tables.schema.own_predictions import read_own_predictions, with_own_class
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.schema import Schema, fit_parsers
from edrcore.tables.schema.target import TargetColumn, read_target, require_variation
from edrcore.tables.schema.trends import with_trends
from edrcore.tables.schema.weights import read_weights
from edrcore.tables.schema.written import ids_as_written, skipped_rows


def prepare(train: pd.DataFrame, test: pd.DataFrame, roles: Roles | str) -> Problem:
    """From two tables as read to the features and target that an estimator takes.

    The training table decides each column's type and spelling. The test table's labels, if any, decide nothing.

    Parameters
    ----------
    train, test : pandas, Polars or Arrow tables
        Their columns are matched by name.
    roles : Roles or str
        The columns' roles, or just the target's name.

    Returns
    -------
    data : Problem
        `X`, `y`, `X_test`, `groups` and `schema` are `fit`'s arguments. It also has `task`, `y_test`, `train_ids`,
        `test_ids`, `own_predictions`, and `notes` on everything that was done or doubted.

    Examples
    --------
    >>> import pandas as pd
    >>> from edrcore import prepare
    >>> train = pd.DataFrame({"kind": ["flat", "house"] * 6, "price": range(9, 21)})
    >>> data = prepare(train, pd.DataFrame({"Kind": ["FLAT"] * 5}), "price")
    >>> print(data.task, data.y[0], data.X_test["kind"][0])
    regression 9.0 flat
    """
    empty_train_rows, empty_test_rows = skipped_rows(train), skipped_rows(test)
    train, test = with_plain_axes(train), with_plain_axes(test)
    check_enough_rows(len(train), len(test))
    found = zip(train.columns, find_columns(list(train.columns), test.columns), strict=True)
    test = test.rename(columns={test.columns[at]: name for name, at in found if at is not None})
    only_in_test, roles = test.drop(columns=train.columns, errors="ignore"), Roles.of(roles)
    # Ids are wanted most for the predictions, and may be in the test table alone.
    if test_id := find_column(roles.id_column, only_in_test):
        roles = replace(roles, id_column=None)
    parsed = parse_tables(train, test, roles.spelled_as_in(train))
    problem, id_column = parsed.problem, parsed.choice.id_column
    test_id = test_id or find_column(id_column, test)
    if test_id is None and roles.id_column is None:
        test_id = next((column.name for column in profile(only_in_test) if column.role == "id"), None)

    notes = [*empty_rows(test), *missing_in_test(problem.X, problem.X_test)]
    notes += unshared_values(parsed.encoder, problem.X_test, parsed.choice.constants)
    if id_column is not None and test_id is None:
        notes.append(Note(f"The test table has no {quote(id_column)}, so its rows go by their numbers."))
    if extra := [name for name in only_in_test if name not in (test_id, roles.weight_column)]:
        notes.append(Note(f"Left out for being only in the test table: {listing(extra)}."))
    y_test = None
    if problem.target in test.columns:
        y_test, scoring = read_test_target(test[problem.target], problem.y, parsed.target.parser)
        notes += scoring
    problem = replace(
        problem,
        y_test=y_test,
        test_ids=ids_as_written(test, test_id),
        notes=(*problem.notes, *notes),
        empty_train_rows=empty_train_rows,
        empty_test_rows=empty_test_rows,
    )
    return parsed.settle(problem, parsed.labelled, test)


@dataclass(frozen=True, eq=False)
class ParsedTables:
    """A problem but for what its training labels decide, which must wait where one table is yet to be split."""

    problem: Problem  # with no test table, `X_test` is `X`
    labelled: pd.DataFrame  # the cells behind `X`
    columns: tuple[ColumnProfile, ...]  # that could be features
    roles: Roles  # with the default group
    choice: Choice
    target: TargetColumn
    encoder: Encoder

    def settle(self, problem: Problem, train: pd.DataFrame, test: pd.DataFrame) -> Problem:
        """`train` and `test` hold the cells behind the problem's rows."""
        problem = with_trends(problem, _named(train, test), self.choice.dates, self.roles.gap_codes)
        used, name = [*problem.X.columns, problem.target], self.roles.weight_column
        weights = [read_weights(name, cells, where) for where, cells in _named(train, test).items()]
        if name is not None and weights[0] is weights[1] is None:
            raise InputError(f"Neither table has a column {quote(name)} to use as the weights.")
        others = train.drop(columns=used), test.drop(columns=used, errors="ignore")
        problem = replace(problem, other_columns=others, weight_column=name)
        problem = replace(problem, sample_weight=weights[0], test_weight=weights[1])
        return with_own_class(problem, self.roles.prediction_class)


def parse_tables(
    train: pd.DataFrame, test: pd.DataFrame | None, roles: Roles, no_features: Collection[str] = ()
) -> ParsedTables:
    """The tables have plain axes and the roles' spelling. `no_features` are left out unless the roles name them."""
    target = read_target(train[roles.target], roles)
    y, task = target.y, target.task
    check_enough_rows(len(y), len(train if test is None else test))
    require_variation(y, task)
    labelled = train if len(y) == len(train) else train.loc[y.index]
    tables = _named(labelled, test)
    reserved = [roles.target, roles.prediction_column, find_column(roles.weight_column, train)]
    reserved += no_features if roles.features is None else ()
    columns = profile(labelled[[name for name in train.columns if name not in reserved]])
    grouping: list[Note] = []
    if roles.group_column is None:
        group, grouping = default_group(labelled, test, columns, roles)
        roles = replace(roles, group_column=group)
    choice = choose_features(labelled, test, columns, roles)
    if not choice.types and choice.dates:  # with nothing else to go by, dates need show no trend
        choice = choose_features(labelled, test, columns, replace(roles, features=choice.dates))
    if not choice.types:
        raise InputError("No column is left to use as a feature. Choose at least one whose values vary.")
    if test is not None:
        _require_features(list(choice.types), train, test, roles.target)

    parsers, features, conversions = fit_parsers(tables, choice.types, roles.gap_codes)
    X, X_test, encoder = features[0], features[-1], Encoder.fit(features[0])
    check_shape(len(X_test), len(encoder.names), ENCODED)
    groups, counts = read_groups(labelled, roles)
    own = read_own_predictions(tables, roles.prediction_column, target) if roles.prediction_column else None
    notes = [note for where, table in _named(train, test).items() for note in doubt_ends(table, where)]
    notes += [*target.notes, *choice.notes, *conversions, *encoder.notes, *grouping, *counts]
    notes += codes_in_use(tables.values(), [*parsers, target.parser])
    notes += [*suspected_codes(features, y), *copies_of_target(X, y, task)]
    problem = Problem(
        X,
        y,
        X_test,
        task,
        train_ids=ids_as_written(train, choice.id_column),
        n_dropped=len(train) - len(y),
        groups=groups,
        notes=tuple(notes),
        schema=Schema(parsers, encoder, target.parser),
        own_predictions=(own[0], own[-1]) if own else None,
        written_classes=target.written_classes,
    )
    return ParsedTables(problem, labelled, columns, roles, choice, target, encoder)


def _require_features(features: list[str], train: pd.DataFrame, test: pd.DataFrame, target: str) -> None:
    if missing := [name for name in features if name not in test]:
        remedy = "Leave out what is not known when predicting"
        if target in test and test[target].notna().any():
            remedy = f"It does have the target {quote(target)}: choose another, or {remedy.lower()}"
        extra = [name for name in test.columns if name not in train]
        renamed = f" Only the test table has {listing(extra)}: rename any that is the same column." * bool(extra)
        raise InputError(f"The test table has no column {listing(missing)} to use as a feature. {remedy}.{renamed}")


def _named(train: pd.DataFrame, test: pd.DataFrame | None) -> Mapping[str, pd.DataFrame]:
    return {"table": train} if test is None else {"training table": train, "test table": test}
