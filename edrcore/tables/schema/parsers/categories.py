"""A column of categories, with one spelling for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edrcore.tables.names import quote
from edrcore.tables.note import Note
from edrcore.tables.schema.values import MISSING_TEXT, factorize, is_quantity, label, match_labels, usual_spellings
from edrcore.tables.schema.written import as_written


@dataclass(frozen=True)
class CategoryParser:
    name: str
    levels: tuple[str, ...]  # as training usually spells them
    gap_codes: tuple[float, ...] = ()

    @classmethod
    def fit(cls, column: pd.Series, gap_codes: tuple[float, ...] = ()) -> "CategoryParser":
        codes, labels = factorize(column)
        if not _is_deliberate(column):  # "NA" is still text only where it was meant as a level
            labels = [text for text in usual_spellings(codes, labels) if text not in MISSING_TEXT or text == "NA"]
        return cls(str(column.name), tuple(sorted(set(labels) - set(map(label, gap_codes)))), gap_codes)

    def read(self, column: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The column in training's spelling. A new level is kept, so no cell is ever a misfit."""
        codes, labels = factorize(column)
        found = np.append(match_labels(labels, self.levels), -1)
        written = as_written(column)
        if written.forms or written.only_mark:
            # Reading went by this table's cells alone, and may have made 5 of "$5", or lost the region "NA".
            cells = [*(label(written.forms.get(text, text)) for text in labels), written.only_mark]
            found = np.where((found_as_written := match_labels(cells, self.levels)) >= 0, found_as_written, found)
            found[-1] = found[-1] if written.only_mark in self.levels else -1
        missing = {*MISSING_TEXT, *map(label, self.gap_codes)}
        usual = labels if _is_deliberate(column) or (found[:-1] >= 0).all() else usual_spellings(codes, labels)
        new = [None if text in missing else text for text in (*usual, "")]
        spelled = [self.levels[at] if at >= 0 else text for text, at in zip(new, found, strict=True)]
        categories = pd.Index(sorted({*self.levels, *filter(None, spelled)}), dtype="str")
        positions = categories.get_indexer(pd.Index(spelled, dtype="str"))[codes]
        return pd.Series(pd.Categorical.from_codes(positions, categories), column.index, name=column.name), column[:0]

    def explain(self, column: pd.Series) -> list[Note]:
        return [] if _is_deliberate(column) else respellings(self.name, factorize(column)[1], self.levels)


def respellings(name: str, labels: Sequence[str], levels: Sequence[str]) -> list[Note]:
    """A warning of the labels that were taken for other spellings of a level."""
    pairs = zip(labels, match_labels(labels, levels), strict=True)
    merged = [f"{quote(text)} as {quote(levels[at])}" for text, at in pairs if at >= 0 and levels[at] != text]
    if not merged:
        return []
    finding = f"Some values of {quote(name)} differ only in case, spacing or a final dot, and are read as one"
    more = f", and {len(merged) - 3:,} more" if len(merged) > 3 else ""
    return [Note(f"{finding}: {', '.join(merged[:3])}{more}. If they are different things, rename them.", warning=True)]


def _is_deliberate(column: pd.Series) -> bool:
    """Whether nobody typed the values as free text."""
    return isinstance(column.dtype, pd.CategoricalDtype) or is_quantity(column)
