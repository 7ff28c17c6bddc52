"""Columns of a later file that are missing, empty, stuck, or in other units or codes."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp
from sklearn.linear_model import Ridge

from edrcore.arrays import Floats, sample_rows
from edrcore.assess.assessment import Assessment
from edrcore.model.stuck import tells_time
from edrcore.tables.names import listing, number, quote
from edrcore.tables.schema.values import label

MAX_CODES = 12  # distinct numbers: a column with no more is a code or a count, and is judged by its values
LEAST_FACTOR = 1.5  # between two units; a kilometre and a mile are the nearest pair in common use
HUGE_FACTOR = 8  # which no drift explains
SIGNIFICANCE = 1e-5
MAX_ROWS = 2000

_ks = partial(ks_2samp, method="asymp")


def broken_columns(first: Assessment, later: Assessment, faults: Mapping[str, str]) -> dict[str, str]:
    """A sentence for each. What was already so in the first test rows is no break."""
    model, old, new = first.model, first.table_of_features, later.table_of_features
    found = {name: f"{quote(name)} {fault}." for name, fault in faults.items() if name not in model.ignored}
    known = {column.name for column in first.stuck}
    found |= {each.name: f"{each}." for each in later.stuck if each.name not in known and each.name not in found}
    some = sample_rows(len(new), MAX_ROWS, model.rng("check"))
    for name in (name for name in model.schema.columns if name not in (*found, *known)):
        seen, values = pd.concat([model.table[name], old[name].head(2 * MAX_ROWS)]), new[name].iloc[some]
        usual = max(model.table[name].isna().mean(), old[name].isna().mean())
        if (missing := values.isna().mean()) > max(0.6 + usual / 2, usual + 3 / np.sqrt(len(values))):
            found[name] = f"{quote(name)} is empty in {missing:.0%} of the rows, against {usual:.0%} before."
        elif tells_time(seen) or first.support.outside[:, model.schema.columns.index(name)].mean() > 0.5:
            continue  # it moves on by its nature
        elif text := _other_codes(seen.dropna(), values.dropna()) or _other_units(first, later, name, some):
            found[name] = f"{quote(name)} {text}."
    return found


def _other_codes(seen: pd.Series, values: pd.Series) -> str:
    """New values have come, and common ones have gone."""
    if values.empty or (seen.dtype.kind == "f" and seen.nunique() > MAX_CODES):
        return ""
    shares, values = seen.astype(object).value_counts(normalize=True), values.astype(object)
    is_new, gone = ~values.isin(shares.index), shares[~shares.index.isin(values)].sum()
    by_chance = (shares * len(seen) < 1.5).sum() / len(seen)  # Good and Turing's share of values not yet seen
    if is_new.mean() < 0.08 + 3 * by_chance or gone < 0.5 * is_new.mean() or (1 - gone) ** len(values) > 1e-3:
        return ""
    new, old = values[is_new].value_counts().index, shares.index[~shares.index.isin(values)]
    new_codes, old_codes = (listing(map(label, codes), 3) for codes in (new, old))
    return f"seems to be in other codes: it has {new_codes}, where it had {old_codes}"


def _other_units(first: Assessment, later: Assessment, name: str, some: np.ndarray) -> str:
    """The numbers are a multiple of the earlier ones, or far from them, and the other columns do not explain it."""
    if first.model.table[name].dtype.kind != "f":
        return ""
    tables = (first.model.table, first.table_of_features.head(2 * MAX_ROWS), later.table_of_features.iloc[some])
    train, old, new = (table[name].replace(0, np.nan).dropna().to_numpy() for table in tables)  # 0 is 0 in any unit
    if min(map(len, (train, old, new))) < 5 or max(_ks(train, new).pvalue, _ks(old, new).pvalue) > SIGNIFICANCE:
        return ""
    factor = np.median(np.abs(new)) / np.median(np.abs(old))
    size, noise = max(factor, 1 / factor), 1.5 / np.sqrt(min(len(old), len(new)))
    is_multiple = size >= LEAST_FACTOR and _ks(old, new / factor).statistic < 0.2 + noise
    # A column that already differed between the first two tables moves by its nature.
    is_steady = size >= HUGE_FACTOR or _ks(train, old).statistic < 0.25
    is_far = np.mean((new < min(train.min(), old.min())) | (new > max(train.max(), old.max()))) > 0.5
    if not ((is_multiple and is_steady) or is_far):
        return ""
    if size < HUGE_FACTOR and _is_explained(first, later.rows[some], name):
        return ""
    now, then = (number(np.median(values)) for values in (new, old))
    return f"seems to be in other units: its usual value is {now}, where it was {then}"


def _is_explained(first: Assessment, rows: Floats, name: str) -> bool:
    """Whether the other columns foretell much of its move, as the month does the temperature's."""
    known = np.vstack([first.model.sample.train, first.rows[: 2 * MAX_ROWS]])
    at, others = first.model.schema.encoder.sources.index(name), np.array(first.model.schema.encoder.sources) != name
    if not others.any():
        return False
    linear, before = Ridge(10).fit(known[:, others], known[:, at]), first.rows[: 2 * MAX_ROWS]
    foretold = linear.predict(rows[:, others]).mean() - linear.predict(before[:, others]).mean()
    return bool(foretold / (rows[:, at].mean() - before[:, at].mean() or np.inf) > 0.3)
