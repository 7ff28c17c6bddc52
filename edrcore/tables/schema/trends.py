"""Which dates become features: those that help to predict later training rows from earlier ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from edrcore.arrays import Floats, sample_rows
from edrcore.errors import InputError
from edrcore.tables.names import listing, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.schema.encoding import Encoder
from edrcore.tables.schema.schema import fit_parsers
from edrcore.tables.schema.values import to_numbers

MIN_ROWS, MAX_ROWS = 30, 5_000
YEAR = 365.25
ORIGINS = (1 / 2, 2 / 3, 5 / 6)  # the shares of the rows from which the later ones are predicted
N_PERIODS = 12  # rows that are close in time err together, so the evidence is counted in periods
MIN_T = 2.5  # the slope over all the rows, in standard errors
MIN_GAIN = 0.01  # as a share of the squared error


def with_trends(
    problem: Problem, tables: Mapping[str, pd.DataFrame], dates: Sequence[str], gap_codes: tuple[float, ...]
) -> Problem:
    """The problem with those of `dates` that show a trend. `tables` has the cells behind `X`, then behind `X_test`."""
    flat, (train, test) = [], tables.values()
    for name in dates:
        if name not in test or test[name].isna().all():
            problem = _noted(problem, Note(f"Left out as a date that the test table lacks: {quote(name)}."))
            continue
        schema = problem.schema
        assert schema is not None
        try:
            # Dates are slow to parse, so a sample says whether the rest are needed.
            rows = [sample_rows(len(table), MAX_ROWS, np.random.default_rng(0)) for table in (train, test)]
            samples = dict(zip(tables, (train[[name]].iloc[rows[0]], test[[name]].iloc[rows[1]]), strict=True))
            days = to_numbers(fit_parsers(samples, {name: "date"}, gap_codes)[1][0][name])
            days, dated = days[np.isfinite(days)], rows[0][np.isfinite(days)]
            y = problem.y.iloc[dated]
            targets = (pd.get_dummies(y) if problem.task == "classification" else y.to_frame()).to_numpy(float)
            if len(days) < MIN_ROWS or not has_trend(days, schema.encoder.transform(problem.X.iloc[dated]), targets):
                flat.append(name)
                continue
            parsers, (early, late), notes = fit_parsers(tables, {name: "date"}, gap_codes)
        except InputError as error:
            problem = _noted(problem, Note(f"{quote(name)} is left out. {error}", warning=True))
            continue
        by_name = {parser.name: parser for parser in (*schema.features, *parsers)}
        order = [column for column in train.columns if column in by_name]
        X, X_test = problem.X.join(early)[order], problem.X_test.join(late)[order]
        schema = replace(schema, features=tuple(map(by_name.__getitem__, order)), encoder=Encoder.fit(X))
        problem = _noted(replace(problem, X=X, X_test=X_test, schema=schema), _trend_note(name, days), *notes)
    finding = f"Left out as dates along which the target shows no steady trend: {listing(flat)}."
    return _noted(problem, Note(finding)) if flat else problem


def has_trend(days: Floats, X: Floats, targets: Floats) -> bool:
    """Whether a linear model predicts later rows clearly better with the date, and the season cannot be the reason."""
    order = np.argsort(days, kind="stable")
    days, X, targets = days[order], X[order], targets[order] - targets.mean(axis=0)
    if np.count_nonzero(np.diff(days)) < 3:
        return False
    angle = 2 * np.pi * days / YEAR
    times = np.column_stack([(days - days.mean()) / days.std(), np.sin(angle), np.cos(angle)])
    if np.ptp(days) > 1.5 * YEAR:  # the seasons can then be told from a trend, and must not hide one
        X = np.column_stack([X, np.sqrt(2) * times[:, 1:]])
    both, n_targets = np.column_stack([targets, times]), targets.shape[1]

    def unexplained(n_rows: int) -> list[Floats]:
        """What the other features, fitted on the first rows, leave of the targets and of the times."""
        ridge = Ridge(alpha=max(1, X.shape[1] / 4)).fit(X[:n_rows], both[:n_rows])
        return np.split(both - ridge.predict(X), [n_targets], axis=1)

    def errors(left: Floats, terms: Floats, n_rows: int) -> Floats:
        return ((left - terms @ np.linalg.lstsq(terms[:n_rows], left[:n_rows])[0]) ** 2).sum(axis=1)

    # Each origin falls between two dates, so that no day is both predicted and learned from.
    starts = np.unique(np.searchsorted(days, days[(np.array(ORIGINS) * len(days)).astype(int)]))
    without, gains = np.zeros(len(days)), np.zeros(len(days))
    for start in starts[starts >= MIN_ROWS // 3]:
        left, terms = unexplained(start)
        without[start:] = (left**2).sum(axis=1)[start:]
        gains[start:] = (without - errors(left, terms[:, :1], start))[start:]
    periods = np.array([part.mean() for part in np.array_split(gains[without > 0], N_PERIODS) if len(part)])
    # One standard error is enough, since an overlooked trend costs far more than a needless slope.
    is_clear = len(periods) > 1 and periods.mean() > periods.std(ddof=1) / np.sqrt(len(periods))
    if not (is_clear and gains.sum() > MIN_GAIN * without.sum() and periods[-N_PERIODS // 3 :].sum() > 0):
        return False
    left, terms = unexplained(len(days))
    linear, season, together = (errors(left, terms[:, part], len(days)).sum() for part in np.s_[:1, 1:, :])
    noise = together / len(days)
    is_season = linear - season > 6 * noise * n_targets**0.5  # a yearly wave fits clearly better than a slope
    return bool((left**2).sum() - linear >= MIN_T**2 * noise and not is_season)


def _trend_note(name: str, days: Floats) -> Note:
    finding = f"The date {quote(name)} is a feature, since it helps to predict later training rows from earlier ones."
    if np.ptp(days) > 0.9 * YEAR:
        return Note(f"{finding} Predictions assume that the trend goes on.")
    doubt = "Training covers less than a year, so the trend may be a season's. If so, leave the date out."
    return Note(f"{finding} {doubt}", warning=True)


def _noted(problem: Problem, *notes: Note) -> Problem:
    return replace(problem, notes=(*problem.notes, *notes))
