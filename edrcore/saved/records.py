"""Values as JSON beside plain arrays, and back. Only the records listed here can be built, and no code is read.

The records' names and fields are the stored format. A change to one needs a new `FORMAT`, and a step in `MIGRATIONS`.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from edrcore.errors import InputError
from edrcore.methods import curves, losses, target
from edrcore.methods.forest import ExtraTrees
from edrcore.methods.groups import RowIdentities
from edrcore.methods.learners import flexible, trees
from edrcore.methods.learners.base import Fit, Learner
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.registry import LEARNERS, REFITS
from edrcore.methods.sample import Sample
from edrcore.methods.solver import descent, objective, search
from edrcore.model import adaptation, correction, residual_forest
from edrcore.model.held_out import HeldOut
from edrcore.model.model import Model
from edrcore.model.support import Baseline, Support
from edrcore.results import Settings
from edrcore.tables.datasets import sources
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema import encoding, written
from edrcore.tables.schema.levels import Levels
from edrcore.tables.schema.roles import Roles
from edrcore.tables.schema.schema import CategoryParser, DateParser, NumberParser, Schema

FORMAT = 1
# For each earlier format, a function from its JSON to that of the next one.
MIGRATIONS: dict[int, Callable[[Any], Any]] = {}

_KINDS: tuple[type, ...] = (
    *(sources.NamedTable, sources.ExampleSource, sources.TwoTables, sources.OneTable),
    *(sources.ByColumn, sources.ForSubgroup, sources.Induced, written.WrittenColumn, Roles, Note, Problem, Settings),
    *(Schema, NumberParser, CategoryParser, DateParser, encoding.Encoder, Levels, target.Target, target.Predicted),
    *(losses.Squared, losses.Huber, losses.Absolute, losses.Logistic, losses.Multinomial, Sample, RowIdentities),
    *(search.SearchSettings, search.Search, descent.Restart),
    *(objective.ScoredProjection, objective.Tuning, objective.Objective),
    *(Model, Fit, LinearModel, curves.Additive, curves.Curve, trees.Forest, trees.Boosting),
    *(Baseline, Support, HeldOut),
    *(flexible.Blend, flexible.Members, flexible.Boosted, flexible.Remoteness),
    *(residual_forest.LossForest, residual_forest.ResidualScale),
    *(correction.Correction, correction.Axes, correction.Tails),
    *(adaptation.Adaptation, adaptation.LabelledRows, adaptation.Mixture),
)
RECORDS = {kind.__name__: kind for kind in _KINDS}
# What a record works out on first use by fitting, and must therefore keep.
FITTED: dict[type, tuple[str, ...]] = {
    Model: ("support", "held_out", "full_weights"),
    adaptation.Adaptation: ("slips", "fit", "held_out"),
}
_LEARNERS: dict[str, Learner] = {**LEARNERS, **{f"refit {name}": learner for name, learner in REFITS.items()}}
_PANDAS_TYPES = ("object", "str", "string", "boolean", "Int64", "Float64")


def stored_names(kind: type) -> list[str]:
    return [*(each.name for each in fields(kind)), *FITTED.get(kind, ())]


@dataclass
class Writer:
    """A value that occurs twice is stored once. `arrays` and `records` are what `encode`'s results point into."""

    arrays: list[np.ndarray] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    _seen: dict[int, tuple[object, Any]] = field(default_factory=dict)
    _by_content: dict[tuple, int] = field(default_factory=dict)

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic) and not isinstance(value, np.datetime64):
            value = value.item()
        if isinstance(value, descent.Stop):
            return {"stop": value.name}
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if id(value) not in self._seen:
            self._seen[id(value)] = value, self._compound(value)
        return self._seen[id(value)][1]

    def _compound(self, value: Any) -> Any:
        encode = self.encode
        if isinstance(value, tuple | list):
            return [encode(each) for each in value]
        if isinstance(value, Mapping):
            return {"pairs": encode(list(value.items()))}
        if isinstance(value, np.ndarray):
            if value.dtype == object:
                return {"objects": encode(value.tolist())}
            key = value.dtype, value.shape, value.strides, sha256(value.tobytes()).digest()
            if (number := self._by_content.setdefault(key, len(self.arrays))) == len(self.arrays):
                self.arrays.append(value)
            return {"array": number}
        if isinstance(value, pd.DataFrame):
            names, columns = encode(list(value.columns)), [self._cells(column) for _, column in value.items()]
            return {"table": [names, self._cells(value.index), columns, encode(written.record_of(value))]}
        if isinstance(value, pd.Series):
            return {"column": [encode(value.name), self._cells(value.index), self._cells(value)]}
        if isinstance(value, date | np.datetime64) or value is pd.NA:
            return None if pd.isna(value) else {"time": pd.Timestamp(value).isoformat()}
        if isinstance(value, ExtraTrees):
            return {"trees": encode(value.as_arrays())}
        if names := [name for name, learner in _LEARNERS.items() if type(learner) is type(value)]:
            return {"learner": names[0]}
        if RECORDS.get(type(value).__name__) is not type(value):
            raise InputError(
                f"An analysis that holds a {type(value).__name__} cannot be saved, as the file holds only "
                "plain data. Use one of our learners, and plain numbers, text and dates."
            )
        values = {name: encode(getattr(value, name)) for name in stored_names(type(value))}
        self.records.append({"kind": type(value).__name__, "fields": values})
        return {"record": len(self.records) - 1}

    def _cells(self, cells: pd.Series | pd.Index) -> Any:
        if isinstance(cells.dtype, np.dtype) and cells.dtype != object:
            return self.encode(cells.to_numpy())
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return {"categories": [self.encode(pd.Categorical(cells).codes), self._cells(cells.dtype.categories)]}
        (codes, values), kind = pd.factorize(cells), str(cells.dtype)
        if kind == "str":  # a large table's ids would be slow as JSON
            _, offsets, content = pa.array(values.tolist(), pa.large_string()).buffers()
            return {"texts": self.encode((codes, np.frombuffer(offsets, np.int64), np.frombuffer(content, np.uint8)))}
        return {"coded": self.encode((codes, values.tolist(), kind if kind in _PANDAS_TYPES else "object"))}


@dataclass
class Reader:
    """Malformed input raises one of Python's ordinary errors."""

    array: Callable[[int], np.ndarray]
    records: list[Any] = field(default_factory=list)

    def add(self, record: Mapping[str, Any]) -> None:
        """Each record points only to earlier ones."""
        kind = RECORDS[record["kind"]]
        values = {name: self.decode(record["fields"][name]) for name in stored_names(kind)}
        fitted = {name: values.pop(name) for name in FITTED.get(kind, ())}
        self.records.append(kind(**values))
        vars(self.records[-1]).update(fitted)

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self.decode, value))
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        content = self.decode(content)
        match tag:
            case "record":
                return self.records[content]
            case "array":
                return self.array(int(content))
            case "objects":
                return np.fromiter(content, object, len(content))
            case "coded" if content[2] in _PANDAS_TYPES:
                return pd.Series(np.fromiter((*content[1], None), object)[content[0]], dtype=content[2])
            case "texts":
                texts = pa.LargeStringArray.from_buffers(len(content[1]) - 1, *map(pa.py_buffer, content[1:]))
                texts.validate(full=True)
                return pd.Series(pd.array(texts, "str").take(content[0], allow_fill=True))
            case "categories":
                return pd.Categorical.from_codes(content[0], pd.Index(content[1]))
            case "column":
                return pd.Series(content[2], name=content[0]).set_axis(pd.Index(content[1]))
            case "table":
                table = pd.DataFrame(dict(enumerate(content[2])), pd.RangeIndex(len(content[1])), copy=False)
                table = table.set_axis(list(content[0]), axis=1).set_axis(pd.Index(content[1]))
                if content[3] is not None:
                    written.record_written(table, *content[3])
                return table
        simple: dict[str, Callable[[Any], Any]] = {
            "float": float,
            "pairs": dict,
            "time": pd.Timestamp,
            "trees": ExtraTrees.from_arrays,
            "learner": _LEARNERS.__getitem__,
            "stop": descent.Stop.__members__.__getitem__,
        }
        return simple[tag](content)
