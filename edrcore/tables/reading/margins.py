"""Rows at the top or the bottom of a table that are no data: unlike the others in form, or summing them up."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints, sample_rows
from edrcore.tables.names import quote
from edrcore.tables.note import Note
from edrcore.tables.reading.files import HEAD_ROWS
from edrcore.tables.reading.header import are_mostly_numbers, is_word
from edrcore.tables.schema.parsers.grammar import is_number
from edrcore.tables.schema.values import label

MOST_ROWS = 15  # at either end
_MOST_COLUMNS = 30  # that are searched for a row's label
_MOST_SUMS = 12  # columns of numbers whose statistics are tried
_SUMMARY = re.compile(
    r"(?i)\W*(grand |sub ?-?|column )?(totals?|totale|totaal|sum|summe|suma|gesamt|average|avg|mean|median|count|"
    r"mittelwert|moyenne|promedio|st(andar)?d\.? ?dev(iation)?|合计|合計|总计|平均|итого)\W*"
)
# These may as well be a name or an answer, so their row's numbers must bear them out.
_STATISTIC = re.compile(r"(?i)\W*(min(imum)?|max(imum)?|sd|std|var(iance)?|range|n|q[13]|[257][05]%|all|overall)\W*")
_USUAL: list[Callable[[Floats], float]] = [np.sum, np.mean, len]
_OTHERS: list[Callable[[Floats], float]] = [np.median, np.min, np.max, np.ptp, np.std, np.var]
_OTHERS += [partial(spread, ddof=1) for spread in (np.std, np.var)] + [partial(np.quantile, q=q) for q in (0.25, 0.75)]


def margin_rows(n_rows: int) -> tuple[int, Ints]:
    """How many rows at either end may be no data, and a sample of those in between."""
    depth = min(MOST_ROWS, n_rows // 3)
    return depth, depth + sample_rows(n_rows - 2 * depth, HEAD_ROWS, np.random.default_rng(0))


@dataclass(frozen=True)
class Margins:
    """Compares a row at one end of a table with a sample of each column."""

    depth: int
    samples: list[list[str]]

    def is_unlike(self, cells: list[str]) -> bool:
        """Whether nothing in the row is like the values of its column, as with units, questions or a footnote."""
        if len(cells) > 2 and all(cell.strip("()[]") == str(j) for j, cell in enumerate(cells, 1)):  # column numbers
            return cells[0] != "1" or any(map(self._is_strange, range(len(cells)), cells))
        if re.fullmatch(r"[-=+_:| ]+|[*.#]+" if min(map(len, cells)) > 2 else r"[-=+_:| ]+", "".join(cells)):
            return any(self._is_strange(j, cell) for j, cell in enumerate(cells) if cell)
        filled = [j for j, cell in enumerate(cells) if is_word(cell) or is_number(cell)]
        for j in filled:  # one known value, number, id or date is enough
            if cells[j] in self.samples[j] or (re.search(r"\d", cells[j]) and not self._is_strange(j, cells[j])):
                return False
        if len(filled) == 1 < len(cells):
            return self._is_strange(filled[0], cells[filled[0]]) or (" " in cells[0] and len(cells) > 2)
        are_levels = [len(set(sample)) <= len(sample) / 5 for sample in self.samples]
        n_strange = sum(are_levels[j] or self._is_strange(j, cells[j]) for j in filled)
        n_among_numbers = sum(are_mostly_numbers(self.samples[j]) for j in filled)
        return n_among_numbers > 1 or n_strange > 2 or (n_among_numbers == 1 and n_strange == len(filled) > 1)

    def is_doubtful(self, cells: list[str]) -> bool:
        """Whether a row is labelled as a summary is, or holds little but a label in capitals."""
        j = next((j for j, cell in enumerate(cells) if is_word(cell)), None)
        if j is None or self.depth < 3 or cells[j] in self.samples[j]:
            return False
        is_bare = sum(map(bool, cells)) <= 2 < len(cells) and all("" not in sample for sample in self.samples)
        is_named = self._is_named_as_summary(cells) or (" " in cells[j] and _SUMMARY.fullmatch(cells[j].split()[-1]))
        return bool(is_named or (is_bare and re.fullmatch("[A-Z ]+|.+:", cells[j])))

    def n_summaries(self, table: pd.DataFrame, row: Callable[[int], list[str]]) -> tuple[int, int]:
        """How many rows at the top and at the bottom are totals or the like. `row` gives a typed row as written."""
        values = table.select_dtypes("number", exclude="timedelta").iloc[:, :_MOST_SUMS].to_numpy(float)
        top, bottom = [row(at) for at in range(self.depth)], [row(-1 - at) for at in range(self.depth)]
        return self._n_summaries(top, values), self._n_summaries(bottom, values[::-1])

    def _n_summaries(self, rows: list[list[str]], values: Floats) -> int:
        """Both run from the table's end inwards."""
        columns = [column[np.isfinite(column)] for column in values.T]
        for n_rows in range(len(rows), 0, -1):
            others = [own[start:] for own, start in zip(columns, np.isfinite(values[:n_rows]).sum(axis=0), strict=True)]
            if self._sums_up(rows[n_rows - 1], values[n_rows - 1], others):
                # The rows beyond it may hold statistics that are not known here.
                unknown = [rows[at] for at in range(n_rows - 1) if not self._sums_up(rows[at], values[at], others)]
                if 2 * len(unknown) < n_rows or all(map(self._is_set_apart, unknown)):
                    return n_rows
        return 0

    def _sums_up(self, cells: list[str], row: Floats, others: list[Floats]) -> bool:
        """The less its labels set a row apart, the less likely it must be that chance made its numbers match."""
        is_named, is_apart = self._is_named_as_summary(cells), self._is_set_apart(cells)
        pairs = [(value, own) for value, own in zip(row, others, strict=True) if np.isfinite(value) and len(own) > 3]
        if is_named and ("" in cells or any(value > 2 * np.abs(own).max() for value, own in pairs)):
            return True
        # A total's row may hold the mean of a column of rates. Any other statistic is the same all along its row.
        for statistics in [_USUAL, *([each] for each in _OTHERS if is_apart)]:
            chances = np.array([_chance(value, own, statistics) for value, own in pairs])
            most = 0.1 if is_named else 1e-3 if is_apart else 1e-7
            n_needed = 0.6 * len(pairs) if statistics is _USUAL else 0.9 * len(pairs)
            if (chances == 0).any() or ((chances < 1).sum() > n_needed and chances.prod() < most):
                return True
        return False

    def _is_named_as_summary(self, cells: list[str]) -> bool:
        """A rating of "Average" is none, and neither is the firm Total, beside its country."""
        words = [j for j, cell in enumerate(cells[:_MOST_COLUMNS]) if is_word(cell)]
        is_known = any(cells[j] in self.samples[j] for j in words)
        return bool(words and _SUMMARY.fullmatch(cells[words[0]])) and not is_known

    def _is_set_apart(self, cells: list[str]) -> bool:
        """Whether one of the first cells, which label a row, is of a form that its column lacks. Empty is a form."""
        named = (_STATISTIC.fullmatch(cell) and cell not in self.samples[j] for j, cell in enumerate(cells))
        return self._is_named_as_summary(cells) or any(named) or any(map(self._is_strange, range(2), cells))

    def _is_strange(self, j: int, cell: str) -> bool:
        return _form(cell) not in map(_form, self.samples[j])


def doubt_ends(table: pd.DataFrame, where: str) -> list[Note]:
    """A warning of such rows in a table that other code has read, and whose rows must therefore all stay."""
    part, (depth, between) = table.iloc[:, :_MOST_COLUMNS], margin_rows(len(table))
    texts = part.take(np.r_[:depth, between, -depth:0]).astype(object).fillna("").map(label).to_numpy()
    margins, notes = Margins(depth, texts[depth : depth + len(between)].T.tolist()), []
    for at, n_rows in zip((0, -1), margins.n_summaries(part, texts.tolist().__getitem__), strict=True):
        if n_rows or margins.is_unlike(texts[at].tolist()):
            found = f"The {where} {'ends' if at else 'starts'} with {quote(' '.join(texts[at]))}"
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
