"""The test rows by level, band or period of one column, and the place where the rule has changed."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edrcore.assess.assessment import Assessment
from edrcore.assess.estimates import Interval
from edrcore.assess.means import columns_of, means, training_means
from edrcore.assess.metrics import Metric
from edrcore.errors import InputError
from edrcore.methods.variants import UNWEIGHTED
from edrcore.model.segments import SIGNIFICANCE, Residuals, changed_segment
from edrcore.tables.names import find_columns, listing, number, quote
from edrcore.tables.schema.columns import feature_type
from edrcore.tables.schema.schema import fit_parsers
from edrcore.tables.schema.values import label

MIN_ROWS = 10  # of the test table: a level with fewer is merged with others
SMALL = 30  # a segment with fewer is marked
MAX_SEGMENTS, MAX_PERIODS = 12, 24
OTHERS, MISSING = "(others)", "(missing)"


def column_names(assessment: Assessment) -> list[str]:
    others = () if assessment.other_columns is None else map(str, assessment.other_columns[1].columns)
    return list(dict.fromkeys((*assessment.model.schema.columns, *others)))


def values_of(assessment: Assessment, name: str) -> tuple[pd.Series, pd.Series]:
    """A column's parsed values in the model's sample, which are all missing if training lacks it, and in the rows."""
    model, names = assessment.model, column_names(assessment)
    if (at := find_columns([name], names)[0]) is None:
        raise InputError(f"The test table has no column {quote(name)}. It has {listing(names)}.")
    if (name := names[at]) in model.schema.columns:
        return model.table[name], assessment.table_of_features[name]
    assert assessment.other_columns is not None
    train, test = (table.rename(columns=str) for table in assessment.other_columns)
    tables = {"test table": test} | ({"training table": train.iloc[model.sampled_rows]} if name in train else {})
    parsed = [each[name].reset_index(drop=True) for each in fit_parsers(tables, {name: feature_type(test[name])})[1]]
    return parsed[1] if name in train else parsed[0].iloc[:0].reindex(range(len(model.table))), parsed[0]


def divided(train: pd.Series, test: pd.Series) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each segment's name, and its members in both tables. Every test row is in just one."""
    both = pd.concat([train.astype(test.dtype if test.dtype != "category" else object), test], ignore_index=True)
    if test.dtype.kind == "M":
        for period in "DMQY":
            if test.dt.to_period(period).nunique() <= MAX_PERIODS:
                break
        keys = both.dt.to_period(period).astype(str)
        order = sorted(keys[len(train) :].dropna().unique())
    elif test.dtype.kind == "f" and test.nunique() > MAX_SEGMENTS // 2:
        edges = np.unique(test.dropna().quantile([0.25, 0.5, 0.75], interpolation="lower"))
        ends = [number(edge, ".6g" * (len(set(map(number, edges))) < len(edges))) for edge in edges]
        order = [f"up to {ends[0]}", *map("{} to {}".format, ends, ends[1:]), f"above {ends[-1]}"]
        keys = pd.Series(np.array(order, object)[np.searchsorted(edges, both.fillna(0))])
    else:
        keys = both.astype(object).map(label, na_action="ignore")
        counts = keys[len(train) :].value_counts()
        order = list(counts.index[counts >= MIN_ROWS][:MAX_SEGMENTS])
        order = sorted(order, key=float) if test.dtype.kind == "f" else order
    keys = keys.where(keys.isin(order), OTHERS).mask(both.isna(), MISSING).to_numpy()
    found = {name: (keys[: len(train)] == name, keys[len(train) :] == name) for name in (*order, OTHERS, MISSING)}
    return {name: members for name, members in found.items() if members[1].any()}


def segments_of(assessment: Assessment, column: str, name: str, metric: Metric, whole: Interval) -> pd.DataFrame:
    """`whole` is the model `name`'s loss on all rows. The segments are scaled to add up to it, and to the mean."""
    errors, weights, target, rows = assessment.errors, assessment.weights, assessment.model.target, []
    level = whole.estimate / (errors.without_labels.error(name, metric) or np.inf) or 1.0
    overall, foreseen = (
        np.array([each.estimate for each in means(assessment, assessment.everyone, use_labels=use)])
        for use in (True, False)
    )
    titles = ["mean"] if target.classes is None else [f"share {each}" for each in target.classes]
    train, test = values_of(assessment, column)
    for segment, (in_train, in_test) in divided(train, test).items():
        if not len(positions := np.flatnonzero(in_test & (weights > 0))):
            continue
        within = replace(assessment.errors_within(positions), level=level)
        row: dict[str, Hashable] = {"segment": segment, "rows": len(positions), "labels": within.n_labels}
        row |= {
            "training share": in_train.mean() if train.notna().any() else np.nan,
            "test share": weights[positions].sum() / weights.sum(),
        }
        figures = [
            within.loss(name, metric),
            *means(assessment, positions, members=in_train, offset=overall - foreseen),
        ]
        for title, figure in zip(("error", *titles), figures, strict=True):
            row |= {title: figure.estimate, f"{title} low": figure.low, f"{title} high": figure.high}
        plain = (
            training_means(assessment, in_train)
            if in_train.any() and train.notna().any()
            else np.full(len(titles), np.nan)
        )
        rows.append(row | {f"training {title}": each for title, each in zip(titles, plain, strict=True)})
    table = pd.DataFrame(rows).set_index("segment").rename_axis(column)
    table[["error", "error low", "error high"]] *= whole.estimate / (table["test share"] @ table["error"] or np.inf)
    for title, mean in zip(titles, overall, strict=True):
        found, ends = table["test share"] @ table[title], [title, f"{title} low", f"{title} high"]
        is_share = mean * found > 0 and (table[title] * found >= 0).all()  # then a factor keeps every sign
        table[ends] = table[ends] * (mean / found) if is_share else table[ends] + mean - found
        if target.classes is not None:
            table[ends[1:]] = table[ends[1:]].clip(0, 1)
    return table.assign(small=table["rows"] < SMALL)


@dataclass(frozen=True)
class Place:
    """Where the labels depart from the rule that training showed. It describes the data, and proves no cause."""

    column: str
    segment: str  # such as 'is "south"' or 'is above 40'
    size: float  # real less predicted, as a share of the predictions if `is_relative`
    is_relative: bool
    what: str  # such as "real values"
    n_labels: int
    p_value: float

    def __str__(self) -> str:
        size = f"{abs(self.size):.0%}" if self.is_relative else number(abs(self.size))
        side = "above" if self.size > 0 else "below"
        return f"{self.what} run {size} {side} the predictions where {quote(self.column)} {self.segment}"


def changed_place(assessment: Assessment, name: str) -> Place | None:
    """In any column of both tables, going by the model `name`."""
    model, target, known = assessment.model, assessment.model.target, assessment.labels.within(assessment.everyone)
    if (measured := known.measured) is None or len(measured.y) < MIN_ROWS:
        return None
    places, members = [], []
    for column in column_names(assessment):
        train, test = values_of(assessment, column)
        if train.notna().any() and test.notna().any():
            for segment, masks in _sides(train, test).items():
                places.append((column, segment))
                members.append(masks)
    if not places:
        return None
    in_train, in_test = (np.column_stack(each) for each in zip(*members, strict=True))
    in_test, predicted, y = in_test[known.positions], measured.predictions[name].values, target.encode(measured.y)
    held_out, n_columns, found = model.held_out.predictions[name].values, y.shape[1], []
    for at in range(-n_columns, 0):
        here = Residuals.of(target, predicted, y, assessment.noise[known.positions], at)
        there = Residuals.of(target, held_out, model.sample.y, model.noise(UNWEIGHTED), at).weighted(
            assessment.errors.estimate.weights
        )
        found.append((*changed_segment(here, in_test, there, in_train, model.rng("segments")), at))
    best, p_value, at = min(found, key=lambda each: each[1])
    if p_value * n_columns >= SIGNIFICANCE:
        return None
    real, foreseen = (columns_of(target, each)[:, at] for each in (y, predicted))
    # A cut has two sides, and the one that departs further is the one to name.
    opposite = np.flatnonzero(
        (in_test == ~in_test[:, [best]]).all(axis=0) & [each[0] == places[best][0] for each in places]
    )
    best = max((best, *opposite), key=lambda side: abs(np.mean((real - foreseen)[in_test[:, side]])))
    real, foreseen = real[in_test[:, best]].mean(), foreseen[in_test[:, best]].mean()
    is_relative = bool(
        foreseen > 0 and training_means(assessment)[at] > 0 and columns_of(target, model.sample.y).min() >= 0
    )
    what = "real values" if target.classes is None else f"real chances of {quote(target.classes[at])}"
    size = real / foreseen - 1 if is_relative else real - foreseen
    return Place(*places[best], float(size), is_relative, what, int(in_test[:, best].sum()), p_value * n_columns)


def _sides(train: pd.Series, test: pd.Series) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each level of a category, or either side of each quartile of a number or a date."""
    if test.dtype.kind not in "fM" or test.nunique() <= 2:
        return {f"is {quote(name)}": masks for name, masks in divided(train, test).items() if name != OTHERS}
    sides = {}
    for edge in test.dropna().quantile([0.25, 0.5, 0.75], interpolation="lower").unique():
        text = number(edge, ".6g") if test.dtype.kind == "f" else f"{edge:%Y-%m-%d}"
        sides[f"is above {text}"] = (train > edge).to_numpy(), (test > edge).to_numpy()
        sides[f"is at most {text}"] = (train <= edge).to_numpy(), (test <= edge).to_numpy()
    return sides
