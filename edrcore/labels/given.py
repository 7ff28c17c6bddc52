"""Labels as `adapt` is given them: checked, with the blank ones skipped."""

import numpy as np
import pandas as pd

from edrcore.arrays import Floats
from edrcore.errors import InputError
from edrcore.methods.coding import Coding
from edrcore.tables.names import listing, quote
from edrcore.tables.schema.labels import like_target
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.numbers import NumberParser


def given_labels(labels: np.ndarray, coding: Coding, index: pd.Index | None) -> tuple[np.ndarray, Floats]:
    """Which rows have a label, and those labels coded. `index` names the rows in a message."""
    target, cells = coding.target, pd.Series(labels)
    cells = cells.mask(cells.astype(str).str.strip() == "")
    known = pd.Series(np.zeros(1) if target.classes is None else target.classes, name="y").infer_objects()
    if coding.schema is not None and coding.schema.target is not None:
        rule = coding.schema.target
    else:
        rule = NumberParser("y") if target.classes is None else CategoryParser.fit(known)
    values, wrong = like_target(cells, known, rule)
    if target.classes is None:
        remedy = "it is not a usable number. Correct it"
    else:
        remedy = f"training has no such class. Write one of {listing(target.classes)}"
    if wrong.any():
        position = np.flatnonzero(wrong)[0]
        row = f"position {position}" + ("" if index is None else f" (index {index[position]})")
        raise InputError(f"The label at {row} is {quote(labels[position])}, and {remedy}, or leave it blank.")
    return values.notna().to_numpy(), target.encode(values.dropna())
