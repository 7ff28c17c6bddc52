"""From two tables as read to a problem that an estimator can take, with a note for everything done on the way.

The training table decides every type, and the test table's labels decide nothing.
"""

from dataclasses import replace

import pandas as pd

from edrcore.tables.limits import check_enough_rows, check_shape
from edrcore.tables.names import find_columns, listing, quote, require_columns
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.columns import profile
from edrcore.tables.schema.doubts import copies_of_target, empty_rows, gaps_in_test, unshared_values
from edrcore.tables.schema.features import choose_features
from edrcore.tables.schema.gap_codes import suspected_codes
from edrcore.tables.schema.groups import possible_groups, read_groups
from edrcore.tables.schema.labels import read_test_target
from edrcore.tables.schema.own_predictions import read_own_predictions, with_own_class
from edrcore.tables.schema.roles import Roles, with_plain_axes
from edrcore.tables.schema.schema import fit_schema
from edrcore.tables.schema.target import read_target, require_variation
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
    test = _with_training_names(test, list(train.columns))
    only_in_test = test.drop(columns=train.columns, errors="ignore")
    roles = Roles.of(roles)
    asked_for_id = roles.id_column is not None
    if test_id := _id_among(only_in_test, roles.id_column):
        roles = replace(roles, id_column=None)
    roles = roles.spelled_as_in(train)

    target = read_target(train[roles.target], roles)
    y, task = target.y, target.task
    check_enough_rows(len(y), len(test))
    require_variation(y, task)
    labelled = train if len(y) == len(train) else train.loc[y.index]
    choice = choose_features(labelled, roles, test)
    features, id_column, notes = choice.types, choice.id_column, [*target.notes, *choice.notes]
    require_columns(list(features), test.columns, "test table")
    if id_column in test.columns and not (test_id and asked_for_id):
        test_id = id_column
    if id_column is not None and test_id is None:
        notes.append(Note(f"The test table has no {quote(id_column)}, so its rows have no ids.", warning=True))
    if empty := [name for name in features if test[name].isna().all()]:
        features = {name: kind for name, kind in features.items() if name not in empty}
        notes.append(Note(f"Left out for being empty in the test table: {listing(empty)}.", warning=True))
    if extra := [name for name in only_in_test if name != test_id]:
        notes.append(Note(f"Left out for being only in the test table: {listing(extra)}."))

    tables = {"training table": labelled, "test table": test}
    schema, (X, X_test), conversions = fit_schema(tables, features, roles, target.parser)
    groups, grouping = read_groups(labelled, roles)
    own = read_own_predictions(tables, roles.prediction_column, target) if roles.prediction_column else None
    encoder = schema.encoder
    check_shape(len(X_test), len(encoder.names), "columns once its categories are encoded")
    notes += [*conversions, *encoder.notes, *grouping, *possible_groups(labelled, roles)]
    notes += [*suspected_codes([X, X_test], y), *copies_of_target(X, y, task), *empty_rows(test)]
    notes += [*gaps_in_test(X, X_test), *unshared_values(encoder, X_test, choice.constants)]
    y_test = None
    if roles.target in test.columns:
        y_test, scoring = read_test_target(test[roles.target], y, target.parser)
        notes += scoring
    problem = Problem(
        X,
        y,
        X_test,
        task,
        y_test,
        train_ids=ids_as_written(train, id_column),
        test_ids=ids_as_written(test, test_id),
        n_dropped=len(train) - len(y),
        groups=groups,
        notes=tuple(notes),
        schema=schema,
        own_predictions=(own[0], own[1]) if own else None,
        written_classes=target.written_classes,
        empty_train_rows=empty_train_rows,
        empty_test_rows=empty_test_rows,
    )
    return with_own_class(problem, roles.prediction_class)


def _id_among(table: pd.DataFrame, asked: str | None) -> str | None:
    """Ids are wanted most for the predictions, and may be in the test table alone."""
    if asked is None:
        return next((column.name for column in profile(table) if column.role == "id"), None)
    at = find_columns([str(asked)], table.columns)[0]
    return None if at is None else table.columns[at]


def _with_training_names(test: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    found = find_columns(names, test.columns)
    return test.rename(
        columns={test.columns[at]: name for name, at in zip(names, found, strict=True) if at is not None}
    )
