"""Features that would make a fit misleading: one that gives the target away, or one that the tables do not share."""

from collections.abc import Collection, Hashable

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from edrcore.arrays import sample_rows
from edrcore.tables.names import counted, listing, quote
from edrcore.tables.note import Note
from edrcore.tables.schema.encoding import Encoder
from edrcore.tables.schema.levels import MISSING, Levels
from edrcore.tables.schema.roles import Task
from edrcore.tables.schema.values import MANY_NUMBERS, label, to_numbers

NEARLY_ALL = 0.98
COPY_CORRELATION = 0.999
SUM_TOLERANCE = 1e-3  # of the target's standard deviation, for rounding
MAX_SUM_COLUMNS = 300
ROWS_CHECKED = 5_000
COMMON_IN_TEST = 0.1  # the share of the test rows at which a pooled category needs an effect of its own
MANY_MORE_MISSING = 0.25  # as a share of the rows


def copies_of_target(X: pd.DataFrame, y: pd.Series, task: Task) -> list[Note]:
    rows = sample_rows(len(X), ROWS_CHECKED, np.random.default_rng(0))
    if task == "regression" and y.nunique() > MANY_NUMBERS:  # among copies of a row, any feature gives the target
        rows = rows[~X.iloc[rows].duplicated().to_numpy() | ~y.iloc[rows].duplicated().to_numpy()]
    target = y.iloc[rows]
    numbers = target.to_numpy(float) if task == "regression" else None
    classes = pd.factorize(target)[0]
    copies = [
        name
        for name, column in X.iloc[rows].items()
        if _relabels(column, classes) or (numbers is not None and _rescales(column, numbers))
    ]
    if not copies and numbers is not None:
        copies = _parts_of_sum(X.iloc[rows].select_dtypes("number"), numbers)
    if not copies:
        return []
    finding = f"The target {quote(y.name)} can be read straight from {listing(copies)}."
    return [Note(f"{finding} Leave out any feature that would not be known when predicting.", warning=True)]


def _relabels(column: pd.Series, classes: np.ndarray) -> bool:
    """Whether a few values of the feature each go with one value of the target."""
    codes, values = pd.factorize(column)
    n_classes = classes.max() + 1
    if not n_classes <= len(values) <= min(len(codes) / 5, 5 * n_classes):
        return False
    counts = np.zeros((len(values) + 1, n_classes))
    np.add.at(counts, (codes, classes), 1)
    mistakes = len(codes) - counts.max(axis=1).sum()
    return bool(mistakes <= (1 - NEARLY_ALL) * (len(codes) - counts.sum(axis=0).max()))


def _rescales(column: pd.Series, target: np.ndarray) -> bool:
    """Whether the feature is the target in other units, or in the same order (its logarithm, say)."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    values = to_numbers(column)
    pair = np.array([values, target])[:, ~np.isnan(values)]
    if pair.shape[1] < 10:
        return False
    ranks = np.array([np.searchsorted(np.sort(row), row) for row in pair])
    with np.errstate(all="ignore"):  # a constant has no correlation
        return any(abs(np.corrcoef(both)[0, 1]) >= COPY_CORRELATION for both in (pair, ranks))


def _parts_of_sum(numeric: pd.DataFrame, target: np.ndarray) -> list[Hashable]:
    """The features that add up to the target, as a total's parts do."""
    values = numeric.to_numpy(float)
    complete = ~np.isnan(values).any(axis=1)
    if not 1 < values.shape[1] <= min(MAX_SUM_COLUMNS, complete.sum() / 3):
        return []
    both = StandardScaler().fit_transform(np.column_stack([values, target])[complete])
    coef = np.linalg.lstsq(both[:, :-1], both[:, -1])[0]
    if (both[:, -1] - both[:, :-1] @ coef).std() > SUM_TOLERANCE:
        return []
    return list(numeric.columns[np.abs(coef) > 10 * SUM_TOLERANCE])


def missing_in_test(X: pd.DataFrame, X_test: pd.DataFrame) -> list[Note]:
    """A column that is wholly empty is left to the model, which names it in the verdict."""
    shares, in_training = X_test.isna().mean().loc[lambda share: share < 1], X.isna().mean()
    new = [name for name in shares.index if shares[name] > 0 == in_training[name] and X[name].dtype != "category"]
    notes = [Note(f"The test table's missing values in {listing(new)} get the training median.")] if new else []
    worse = shares[shares > in_training[shares.index] + MANY_MORE_MISSING]
    if worse.empty:
        return notes
    finding = f"The test table has far more missing values than training in {listing(worse.index)}"
    remedy = "Those rows' predictions lack what the column tells. Fill them in if you can."
    return [*notes, Note(f"{finding}: up to {worse.max():.0%} of its rows. {remedy}", warning=True)]


def unshared_values(encoder: Encoder, X_test: pd.DataFrame, constants: Collection[str]) -> list[Note]:
    """Notes on test values that the training rows behind `encoder` never had."""
    outside = encoder.outside_training(X_test)
    notes, separating = [], []
    for name, levels in zip(encoder.columns, encoder.levels, strict=True):
        if X_test[name].isna().all():
            continue
        n_outside = int(outside[name].sum())
        test_rows = counted(n_outside, "test row")
        n_comparable = len(X_test) if levels else X_test[name].count()  # missing is a category, but no number
        if levels and levels.n_pooled:
            notes += _pooled_but_common(X_test[name], levels)
        if name in constants:
            unseen = listing(map(label, X_test[name][outside[name].to_numpy()].dropna().unique()), 3)
            finding = f"{quote(name)} has one value in every training row, but others in {test_rows}: {unseen}."
            cause = "No model can learn its effect, so it is kept to show the shift."
            notes.append(Note(f"{finding} {cause} If it does not matter, leave it out.", warning=True))
        elif n_outside >= NEARLY_ALL * n_comparable > 0:
            separating.append(name)
        elif levels and n_outside:
            unseen = X_test[name][outside[name].to_numpy()].astype(object).fillna(MISSING).unique()
            finding = f"{quote(name)} has categories that training lacks in {test_rows}"
            notes.append(Note(f"{finding}: {listing(unseen, 5)}. They are given the effect of an average category."))
    if separating:
        which = listing(separating) if len(separating) == 1 else f"Each of {listing(separating)}"
        finding = f"{which} alone separates the tables: its test values lie outside its training values"
        notes.append(Note(f"{finding}. If it only says which table a row is from, leave it out.", warning=True))
    return notes


def _pooled_but_common(column: pd.Series, levels: Levels) -> list[Note]:
    counts = column[levels.is_pooled(column)].value_counts()
    common = counts[counts >= max(COMMON_IN_TEST * len(column), 5)]
    if common.empty:
        return []
    finding = f"In {quote(column.name)}, {common.sum() / len(column):.0%} of the test rows have {listing(common.index)}"
    cause = "too rare in training to have an effect of its own, so their predictions may be far off"
    return [Note(f"{finding}, {cause}. Add training rows that have it.", warning=True)]


def empty_rows(test: pd.DataFrame) -> list[Note]:
    rows = np.flatnonzero(test.isna().all(axis=1)) + 1
    if not len(rows):
        return []
    finding = f"The test table has {counted(len(rows), 'empty row')}, starting at row {rows[0]:,} under the names"
    return [Note(f"{finding}. Each gets a typical row's prediction, so that the output lines up with the file.", True)]
