"""What the visitor has said about a table's columns, and what is guessed until they do."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from edrcore.tables.datasets.sources import ForSubgroup, NamedTable, OneTable, Split, TwoTables
from edrcore.tables.names import listing, name_key
from edrcore.tables.problem import Problem
from edrcore.tables.schema.roles import Roles

TARGET_NAMES = ("target", "label", "y", "class", "outcome")
# The roles that one column holds, each with its field in `Roles`. Only ids and groups may share a column.
FIELDS = {
    "target": "target",
    "id": "id_column",
    "group": "group_column",
    "predictions": "prediction_column",
    "weights": "weight_column",
}
_MAY_SHARE = {"id_column", "group_column"}


@dataclass
class Choices:
    """They outlive a file, and apply to whichever of their columns the next one has.

    Features are kept as departures from the automatic choice, so that a column which gives up another role is a
    feature again.
    """

    chosen: Roles | None = None  # None until the visitor changes the guess
    used: dict[str, bool] = field(default_factory=dict)  # columns put among the features, or taken out
    way: str | None = None  # to split one table: the name of a class of `Split`
    splits: dict[str, Split] = field(default_factory=dict)  # for each way that was tried
    # What only the rows can show, as it was last shown: the dates that have a trend, and the id that is the group.
    trends: frozenset[str] = frozenset()
    default_group: str | None = None

    def roles(self, guess: Roles, names: Collection[str], test_names: Collection[str] = ()) -> Roles:
        """For a training table with the columns `names`."""
        if (roles := self.chosen) is None:
            return guess
        roles = replace(roles, types=tuple(pair for pair in roles.types if pair[0] in names))
        if roles.target not in names:
            roles = _changed(replace(roles, gap_codes=()), target=guess.target)
        offered = {
            held: [*names, *test_names] if held in ("id_column", "weight_column") else names for held in FIELDS.values()
        }
        gone = [held for held in offered if getattr(roles, held) and getattr(roles, held) not in offered[held]]
        return _changed(roles, **dict.fromkeys(gone))

    def adopt(self, source: OneTable | TwoTables) -> None:
        self.chosen, self.used = source.roles, {}
        if isinstance(source, OneTable):
            self.choose_split(source.split)

    def choose_split(self, split: Split) -> None:
        self.way = type(split).__name__
        self.splits[self.way] = split

    def change(self, roles: Roles, **changes: Any) -> Roles:
        self.chosen = _changed(roles, **changes)
        return self.chosen

    def assign(self, roles: Roles, name: str, role: str) -> Roles:
        """Give a column a role from `FIELDS`, "feature" or "ignored". The target yields only to another column."""
        if name == roles.target:
            return roles
        changes: dict[str, Any] = {held: None for held in FIELDS.values() if getattr(roles, held) == name}
        if name == (self.default_group if roles.group_column is None else roles.group_column):
            changes["group_column"] = False
        if role in FIELDS:
            changes[FIELDS[role]] = name
        else:
            self.used[name] = role == "feature"
        return self.change(roles, **changes)

    def learn_defaults(self, roles: Roles, problem: Problem) -> None:
        """`roles` gave the problem. Once they list the features, the rows no longer decide which dates are used."""
        if roles.features is None:
            self.trends = frozenset(map(str, problem.X.select_dtypes("datetime")))
        if roles.group_column is None:
            self.default_group = None if problem.groups is None else str(problem.groups.name)

    def with_features(self, roles: Roles, table: NamedTable, split: Split | None) -> Roles:
        types = {column.name: column.type for column in table.columns} | dict(roles.types)
        if not self.used.keys() & types.keys() and roles.features is None:
            return roles
        # A constant column is a feature if the test rows vary, which `prepare` decides.
        automatic = [name for name in types if types[name] in ("number", "category", "constant") or name in self.trends]
        usual = set(roles.features or automatic) - {self.default_group if roles.group_column is None else None}
        if isinstance(split, ForSubgroup) and split.between is None:
            usual.discard(split.column)
        free = (name for name in types if name not in taken(roles))
        return replace(roles, features=tuple(name for name in free if self.used.get(name, name in usual)))


def _changed(roles: Roles, **changes: Any) -> Roles:
    """The newest choice wins where a column would have two roles."""
    for new in changes.keys() & FIELDS.values():
        for old in set(FIELDS.values()) - {new, "target"}:
            if changes[new] and getattr(roles, old) == changes[new] and {old, new} != _MAY_SHARE:
                changes[old] = None
    if "target" in changes:
        changes["task"] = None
    if changes.keys() & {"target", "prediction_column"}:
        changes["prediction_class"] = None
    return replace(roles, **changes)


def taken(roles: Roles) -> dict[str, str]:
    """The role of each column that holds one from `FIELDS`."""
    return {name: role for role, held in FIELDS.items() if (name := getattr(roles, held))}


def _only_filled_in(table: NamedTable, other: NamedTable) -> list[str]:
    """The columns that could be a target, and that `other` lacks or has empty."""
    filled = {name_key(column.name) for column in other.columns if column.type != "empty"}
    return [column.name for column in table.columns if column.role == "feature" and name_key(column.name) not in filled]


def guess_roles(train: NamedTable, test: NamedTable | None = None) -> Roles:
    """The target is a column without test values, or one named like a target, or the last that could be one."""
    names = [column.name for column in train.columns if column.role == "feature"] or list(train.rows.columns)
    if test is not None:
        names = _only_filled_in(train, test) or names
    return Roles(next((name for name in names if name_key(name) in TARGET_NAMES), names[-1]))


def sign_of_swap(train: NamedTable, test: NamedTable) -> str | None:
    """Why the two files seem to be in each other's place, if they do."""
    if _only_filled_in(train, test):
        return None
    if names := _only_filled_in(test, train):
        return f"only the test file has values of {listing(names)}, and the target must be in the training file"
    first, second = train.name.casefold(), test.name.casefold()
    if "test" in first and "train" not in first and "train" in second:
        return f"{train.name} is the training file, and {test.name} is the test file"
    return None
