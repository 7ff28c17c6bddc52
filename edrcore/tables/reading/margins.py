"""Rows at the top or the bottom of a table that are no data: unlike the others in form, or summing them up."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from edrcore.arrays import Floats, sample_rows
from edrcore.tables.names import quote
from edrcore.tables.note import Note
from edrcore.tables.reading.files import HEAD_ROWS
from edrcore.tables.reading.header import is_word
from edrcore.tables.schema.parsers.grammar import is_number
from edrcore.tables.schema.values import label

MOST_ROWS = 15  # at either end
_MOST_COLUMNS = 30  # that are compared in a table which other code has read
_SUMMARY = re.compile(
    r"(?i)\W*(grand |sub ?-?|column )?(totals?|totale|totaal|sum|summe|suma|gesamt|average|avg|mean|median|count|"
    r"mittelwert|moyenne|promedio|st(andar)?d\.? ?dev(iation)?|合计|合計|总计|平均|итого)\W*"
)
# These may as well be a name or an answer, so their row's numbers must bear them out.
_STATISTIC = re.compile(r"(?i)\W*(min(imum)?|max(imum)?|sd|std|var(iance)?|range|n|q[13]|[257][05]%|all|overall)\W*")
_USUAL: list[Callable[[Floats], float]] = [np.sum, np.mean, len]
_OTHERS: list[Callable[[Floats], float]] = [np.median, np.min, np.max, np.ptp, np.std, np.var]
_OTHERS += [partial(spread, ddof=1) for spread in (np.std, np.var)] + [partial(np.quantile, q=q) for q in (0.25, 0.75)]


class Margins:
    """Compares the rows at either end of a table with a sample of those in between."""

    def __init__(self, columns: list[pa.ChunkedArray]) -> None:
        self._columns, self.n_rows = columns, len(columns[0])
        self.depth = min(MOST_ROWS, self.n_rows // 3)
        rows = self.depth + sample_rows(self.n_rows - 2 * self.depth, HEAD_ROWS, np.random.default_rng(0))
        self._samples = [cells.take(rows).to_pylist() for cells in columns]

    def row(self, at: int) -> list[str]:
        return [cells[at].as_py() for cells in self._columns]

    def is_unlike(self, at: int) -> bool:
        """Whether nothing in the row is like the values of its column, as with units, questions or a footnote."""
        cells = self.row(at)
        if [re.sub(r"\W", "", cell) for cell in cells] == [str(j + 1) for j in range(len(cells))]:  # (1), (2), (3)
            return len(cells) > 2 and sum(self._is_strange(j, cell) for j, cell in enumerate(cells)) > 1
        if re.fullmatch(r"[-=+_:| ]+|[*.#]+" if min(map(len, cells)) > 2 else r"[-=+_:| ]+", "".join(cells)):
            return len(cells) > 1 and any(self._is_strange(j, cell) for j, cell in enumerate(cells) if cell)
        strange, words_among_numbers, filled = (
            0,
            0,
            [j for j, cell in enumerate(cells) if is_word(cell) or is_number(cell)],
        )
        for j in filled:
            cell, sample = cells[j], self._samples[j]
            if cell in sample or (re.search(r"\d", cell) and not self._is_strange(j, cell)):  # a number, id or date
                return False
            strange += self._is_strange(j, cell) or len(set(sample)) <= len(sample) / 5
            words_among_numbers += sum(map(is_number, sample)) > sum(map(is_word, sample))
        if len(filled) == 1 < len(cells):
            return self._is_strange(filled[0], cells[filled[0]]) or (" " in cells[0] and len(cells) > 2)
        return words_among_numbers > 1 or strange > 2 or (words_among_numbers == 1 and strange == len(filled) > 1)

    def is_doubtful(self, at: int) -> bool:
        """Whether a row is labelled as a summary is, or holds little but a label where the others are full."""
        cells = self.row(at)
        if not (words := [(j, cell) for j, cell in enumerate(cells) if is_word(cell)]) or self.depth < 3:
            return False
        j, text = words[0]
        is_bare = sum(map(bool, cells)) <= 2 and "" in cells and all("" not in sample for sample in self._samples)
        is_named = _SUMMARY.fullmatch(text.split()[-1]) and any(map(is_number, cells))
        return text not in self._samples[j] and bool(
            (is_named and (" " in text or self.is_named_as_summary(cells)))
            or (is_bare and j == 0 and (text.isupper() or text.endswith(":")) and not re.search(r"\d", text))
        )

    def n_summaries(self, table: pd.DataFrame, *, at_top: bool) -> int:
        """How many rows at one end are totals, averages or the like. `table` has the columns typed."""
        values = table.select_dtypes("number", exclude="timedelta").iloc[:, :12].to_numpy(float)[:: -1 if at_top else 1]
        for n_rows in range(self.depth, 0, -1):
            block = [(self.row(k - 1 if at_top else -k), values[-k]) for k in range(n_rows, 0, -1)]
            found = (self._sums_up(cells, row, values[:-n_rows]) for cells, row in block)
            if next(found):  # the rows beyond it may hold statistics that are not known here
                beyond = list(zip(found, (cells for cells, _ in block[1:]), strict=True))
                n_known = sum(own for own, _ in beyond)
                if 2 * n_known >= len(beyond) or all(own or self._is_set_apart(cells) for own, cells in beyond):
                    return n_rows
        return 0

    def _sums_up(self, cells: list[str], row: Floats, others: Floats) -> bool:
        """The less its labels set a row apart, the less likely it must be that chance made its numbers match."""
        is_named, is_apart = self.is_named_as_summary(cells), self._is_set_apart(cells)
        pairs = [(value, own[np.isfinite(own)]) for value, own in zip(row, others.T, strict=True) if np.isfinite(value)]
        pairs = [(value, own) for value, own in pairs if len(own) > 3]
        if is_named and ("" in cells or any(value > 2 * np.abs(own).max() for value, own in pairs)):
            return True
        # A total's row may hold the mean of a column of rates. Any other statistic is the same all along its row.
        for statistics in [_USUAL, *([each] for each in _OTHERS if is_named or is_apart)]:
            chances = np.array([_chance(value, own, statistics) for value, own in pairs])
            most = 0.1 if is_named else 1e-3 if is_apart else 1e-7
            n_needed = 0.6 * len(pairs) if statistics is _USUAL else 0.9 * len(pairs)
            if (chances == 0).any() or ((chances < 1).sum() > n_needed and chances.prod() < most):
                return True
        return False

    def is_named_as_summary(self, cells: list[str]) -> bool:
        """A rating of "Average" is none, and neither is the firm Total, beside its country."""
        words = [j for j, cell in enumerate(cells) if is_word(cell)]
        return (
            bool(words and _SUMMARY.fullmatch(cells[words[0]]))
            and not any(cells[j] in self._samples[j] for j in words)
            and pc.sum(pc.equal(self._columns[words[0]], cells[words[0]])).as_py() <= 2
        )

    def _is_set_apart(self, cells: list[str]) -> bool:
        """Whether one of the first cells, which label a row, is of a form that its column lacks. Empty is a form."""
        return (
            self.is_named_as_summary(cells)
            or any(
                _STATISTIC.fullmatch(cell) and cell not in own for cell, own in zip(cells, self._samples, strict=True)
            )
            or any(self._is_strange(j, cell) for j, cell in enumerate(cells[:2]))
        )

    def _is_strange(self, j: int, cell: str) -> bool:
        form = _form(cell)
        return not any(_form(each) == form for each in self._samples[j])


def doubt_ends(table: pd.DataFrame, where: str) -> list[Note]:
    """A warning of such rows in a table that other code has read, and whose rows must therefore all stay."""
    part = table.iloc[:, :_MOST_COLUMNS]
    rows = np.unique(np.r_[:MOST_ROWS, -MOST_ROWS:0, np.linspace(0, len(part) - 1, HEAD_ROWS, dtype=int)] % len(part))
    texts = part.iloc[rows].astype(object).fillna("").map(label)
    margins = Margins([pa.chunked_array([cells.tolist()], pa.string()) for _, cells in texts.items()])
    ends = {0: margins.n_summaries(part, at_top=True), -1: margins.n_summaries(part, at_top=False)}
    notes = []
    for at, n_rows in ends.items():
        if n_rows or margins.is_unlike(at % len(rows)):
            found = f"The {where} {'ends' if at else 'starts'} with {quote(' '.join(margins.row(at)))}"
            remedy = "Remove such rows, or read the file with read_table, which skips them."
            notes.append(Note(f"{found}, which looks like no data. {remedy}", warning=True))
    return notes


def _form(cell: str) -> str:
    """What "S1017" and "T23" share, and all numbers, and all words."""
    return "9" if is_number(cell) else re.sub(r"[^\W\d]+([ .'-]+[^\W\d]+)*", "a", re.sub(r"\d+", "9", cell))


def _chance(value: float, others: Floats, statistics: list[Callable[[Floats], float]]) -> float:
    """How often a row of data would match a statistic as `value` does, to its last digit. It is 1 if that does not."""
    slack = 0.51 * 10.0 ** -len(np.format_float_positional(value).partition(".")[2]) + 1e-9 * abs(value)
    for statistic in statistics:
        if abs((found := statistic(others)) - value) <= slack:
            if statistic is np.sum and others.any() and abs(value) > max(2 * np.abs(others).max(), 20 * slack):
                return 0
            by_spread = min(slack / float(np.ptp(others) + slack), 1 / len(others))
            return max(float((np.abs(others - found) <= slack).mean()), by_spread)
    return 1
