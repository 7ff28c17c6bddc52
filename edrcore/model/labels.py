"""Labels as `adapt` is given them: checked, with the blank ones skipped."""

import numpy as np
import pandas as pd

from edrcore.errors import InputError
from edrcore.model.model import Model
from edrcore.tables.names import listing, quote
from edrcore.tables.schema.labels import like_target
from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.numbers import NumberParser


def given_labels(labels: np.ndarray, model: Model, index: pd.Index | None) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have a label, and those labels as training spells them. `index` names the rows in a message."""
    target, cells = model.target, pd.Series(labels)
    cells = cells.mask(cells.astype(str).str.strip() == "")
    known = pd.Series(np.zeros(1) if target.classes is None else target.classes, name="y").infer_objects()
    if (parser := model.schema.target) is None:
        parser = NumberParser("y") if target.classes is None else CategoryParser.fit(known)
    values, wrong = like_target(cells, known, parser)
    if target.classes is None:
        remedy = "it is not a usable number. Correct it"
    else:
        remedy = f"it looks like a misspelt class. Write one of {listing(target.classes)}"
    if wrong.any():
        position = np.flatnonzero(wrong)[0]
        row = f"position {position}" + ("" if index is None else f" (index {index[position]})")
        raise InputError(f"The label at {row} is {quote(labels[position])}, and {remedy}, or leave it blank.")
    return values.notna().to_numpy(), values.dropna().to_numpy()
