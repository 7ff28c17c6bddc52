"""What the visitor has said about a table's columns, and what is guessed until they do."""

from dataclasses import dataclass, field, replace
from typing import Any

from edrcore.tables.datasets.sources import ForSubgroup, NamedTable, Split
from edrcore.tables.names import listing, name_key
from edrcore.tables.schema.roles import Roles

TARGET_NAMES = ("target", "label", "y", "class", "outcome")
# The roles that one column holds, each with its field in `Roles`. Only ids and groups may share a column.
FIELDS = {"target": "target", "id": "id_column", "group": "group_column", "predictions": "prediction_column"}
_MAY_SHARE = {"id_column", "group_column"}


@dataclass
class Choices:
    """About one set of columns. Features are kept as departures from the automatic choice, so that a column which
    gives up another role is a feature again."""

    roles: Roles | None = None  # None until the visitor changes the guess
    used: dict[str, bool] = field(default_factory=dict)  # columns put among the features, or taken out
    way: type[Split] | None = None
    splits: dict[type[Split], Any] = field(default_factory=dict)

    def change(self, roles: Roles, **changes: Any) -> None:
        """The newest choice wins where a column would have two roles."""
        for new in changes.keys() & FIELDS.values():
            for old in set(FIELDS.values()) - {new, "target"}:
                if getattr(roles, old) == changes[new] and {old, new} != _MAY_SHARE:
                    changes[old] = None
        if "target" in changes:
            changes["task"] = None
        self.roles = replace(roles, **changes)

    def assign(self, roles: Roles, name: str, role: str) -> None:
        """Give a column a role from `FIELDS`, "feature" or "ignored". The target yields only to another column."""
        if name == roles.target:
            return
        changes: dict[str, Any] = {held: None for held in FIELDS.values() if getattr(roles, held) == name}
        if role in FIELDS:
            changes[FIELDS[role]] = name
        else:
            self.used[name] = role == "feature"
        self.change(roles, **changes)

    def with_features(self, roles: Roles, table: NamedTable, split: Split | None) -> Roles:
        if not self.used and roles.features is None:
            return roles
        types = {column.name: column.type for column in table.columns} | dict(roles.types)
        # A constant column is a feature if the test rows vary, which `prepare` decides.
        usual = set(roles.features or (name for name in types if types[name] in ("number", "category", "constant")))
        if isinstance(split, ForSubgroup) and split.between is None:
            usual.discard(split.column)
        free = (name for name in types if name not in taken(roles))
        return replace(roles, features=tuple(name for name in free if self.used.get(name, name in usual)))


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
