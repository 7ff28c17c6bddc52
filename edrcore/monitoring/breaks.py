"""Columns of a later file that are missing, empty, stuck, or in other units or codes."""

from collections.abc import Mapping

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


def broken_columns(first: Assessment, later: Assessment, faults: Mapping[str, str]) -> dict[str, str]:
    """A sentence for each. What was already so in the first test rows is no break."""
    model, old, new = first.model, first.table_of_features, later.table_of_features
    found = {name: f"{quote(name)} {fault}." for name, fault in faults.items() if name not in model.ignored}
    known = {column.name for column in first.stuck}
    found |= {each.name: f"{each}." for each in later.stuck if each.name not in known and each.name not in found}
    some = sample_rows(len(new), MAX_ROWS, model.rng("check"))
    for name in (name for name in model.schema.columns if name not in (*found, *known)):
        seen, values = pd.concat([model.table[name], old[name].head(2 * MAX_ROWS)]), new[name].iloc[some]
        usual_missing = max(model.table[name].isna().mean(), old[name].isna().mean())
        if values.isna().mean() > max(0.6 + usual_missing / 2, usual_missing + 3 / np.sqrt(len(values))):
            found[name] = (
                f"{quote(name)} is empty in {values.isna().mean():.0%} of the rows, against {usual_missing:.0%} before."
            )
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
    new = listing(map(label, values[is_new].value_counts().index), 3)
    return (
        f"seems to be in other codes: it has {new}, where it had "
        f"{listing(map(label, shares.index[~shares.index.isin(values)]), 3)}"
    )


def _other_units(first: Assessment, later: Assessment, name: str, some: np.ndarray) -> str:
    """The numbers are a multiple of the earlier ones, or far from them, and the other columns do not explain it."""
    tables = (
        first.model.table[name],
        first.table_of_features[name].head(2 * MAX_ROWS),
        later.table_of_features[name].iloc[some],
    )
    if tables[0].dtype.kind != "f":
        return ""
    train, old, new = (each[each != 0].dropna().to_numpy() for each in tables)  # zero is zero in any unit
    if (
        min(len(train), len(old), len(new)) < 5
        or max(ks_2samp(each, new, method="asymp").pvalue for each in (train, old)) > SIGNIFICANCE
    ):
        return ""
    factor = np.median(np.abs(new)) / np.median(np.abs(old))
    is_multiple = max(factor, 1 / factor) >= LEAST_FACTOR and ks_2samp(
        old, new / factor, method="asymp"
    ).statistic < 0.2 + 1.5 / np.sqrt(min(len(old), len(new)))
    # A column that already differed between the first two tables moves by its nature.
    is_multiple = is_multiple and (
        max(factor, 1 / factor) >= HUGE_FACTOR or ks_2samp(train, old, method="asymp").statistic < 0.25
    )
    is_far = np.mean((new < min(train.min(), old.min())) | (new > max(train.max(), old.max()))) > 0.5
    if not (is_multiple or is_far) or (
        max(factor, 1 / factor) < HUGE_FACTOR and _is_explained(first, later.rows[some], name)
    ):
        return ""
    return (
        f"seems to be in other units: its usual value is {number(np.median(new))}, where it was "
        f"{number(np.median(old))}"
    )


def _is_explained(first: Assessment, rows: Floats, name: str) -> bool:
    """Whether the other columns foretell much of its move, as the month does the temperature's."""
    known = np.vstack([first.model.sample.train, first.rows[: 2 * MAX_ROWS]])
    at, others = first.model.schema.encoder.sources.index(name), np.array(first.model.schema.encoder.sources) != name
    if not others.any():
        return False
    line, before = Ridge(10).fit(known[:, others], known[:, at]), first.rows[: 2 * MAX_ROWS]
    foretold = line.predict(rows[:, others]).mean() - line.predict(before[:, others]).mean()
    return bool(foretold / (rows[:, at].mean() - before[:, at].mean() or np.inf) > 0.3)
