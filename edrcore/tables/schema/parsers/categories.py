"""A column of categories, with one spelling for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.values import (
    TEXT_GAPS,
    count_labels,
    factorize,
    is_quantity,
    label,
    match_labels,
    parse_labels,
    usual_spellings,
)
from edrcore.tables.schema.written import as_written


@dataclass(frozen=True)
class CategoryParser:
    name: str
    levels: tuple[str, ...]  # as training usually spells them
    gap_codes: tuple[float, ...] = ()

    @classmethod
    def fit(cls, column: pd.Series, gap_codes: tuple[float, ...] = ()) -> "CategoryParser":
        codes, labels = factorize(column)
        spelled = labels if _is_deliberate(column) else usual_spellings(codes, labels)
        return cls(str(column.name), tuple(sorted(set(spelled) - set(map(label, gap_codes)))), gap_codes)

    def read(self, column: pd.Series) -> tuple[pd.Series, pd.Series]:
        """The column in training's spelling. A new level is kept, so no cell ever has to become a gap."""
        codes, labels = factorize(column)
        found = np.append(match_labels(labels, self.levels), -1)
        written = as_written(column)
        if written.forms or written.only_gap_mark:
            # Reading went by this table's cells alone, and may have made 5 of "$5", or a gap of the region "NA".
            cells = [*(label(written.forms.get(text, text)) for text in labels), written.only_gap_mark]
            found = np.where((found_as_written := match_labels(cells, self.levels)) >= 0, found_as_written, found)
            found[-1] = found[-1] if written.only_gap_mark in self.levels else -1
        gaps = {*TEXT_GAPS, *map(label, self.gap_codes)}
        usual = [
            *(labels if _is_deliberate(column) or (found[:-1] >= 0).all() else usual_spellings(codes, labels)),
            "",
        ]
        spelled = [
            self.levels[at] if at >= 0 else None if text in gaps else text
            for text, at in zip(usual, found, strict=True)
        ]
        categories = pd.Index(sorted({*self.levels, *filter(None, spelled)}), dtype="str")
        positions = categories.get_indexer(pd.Index(spelled, dtype="str"))[codes]
        return pd.Series(pd.Categorical.from_codes(positions, categories), column.index, name=column.name), column[:0]

    def explain(self, column: pd.Series) -> list[Note]:
        """What reading the training column involved, and whether it may be numbers after all."""
        if _is_deliberate(column):
            return []
        codes, labels = factorize(column)
        notes = respellings(self.name, labels, self.levels)
        numbers, is_text = parse_labels(labels)
        is_number = ~np.isnan(numbers) & np.array([not text.isalpha() for text in labels], bool)  # unlike "true"
        counts = count_labels(codes, len(labels))
        if 0 < counts[is_text].sum() < counts[is_number].sum():
            words = listing((text for text, word in zip(labels, is_text, strict=True) if word), 3)
            reading = f"{quote(self.name)} is mostly numbers, but is read as categories because of {words}."
            notes.append(Note(f"{reading} Set its type to number to read those as gaps.", warning=True))
        return notes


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
