"""`compare`: the Compare page's work from Python, with the user's own methods beside ours."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from edrcore.analysis import Analysis, analyse
from edrcore.choices import TableOrPath
from edrcore.errors import InputError
from edrcore.present.figures.compare import ranking_figure
from edrcore.progress import Progress, part_of, silent
from edrcore.tables.names import listing, quote
from edrcore.tables.problem import Problem
from edrcore.tables.schema.roles import Roles
from edrcore.teaching.studies.compare import RIVALS, Comparison, comparison_plan
from edrcore.teaching.studies.engine.methods import LABELS, Lineup, WeightFunction
from edrcore.teaching.studies.engine.scorers import OnTheseRows


class Compared(NamedTuple):
    table: pd.DataFrame
    figure: go.Figure


def compare(
    train: Analysis | Problem | TableOrPath,
    test: TableOrPath | None = None,
    target: str | Roles | None = None,
    *,
    weights: Mapping[str, ArrayLike | WeightFunction] | None = None,
    estimators: Mapping[str, BaseEstimator] | None = None,
    methods: Sequence[str] = RIVALS,
    progress: Progress = silent,
    **choices: Any,
) -> Compared:
    """Set other methods, your own among them, beside an analysis's models.

    All are scored as the analysis is: by its test labels if it has any, and otherwise by its estimate, on its folds.

    Parameters
    ----------
    train, test, target, **choices
        As for `analyse`. Or give an `Analysis` alone.
    weights : dict, optional
        By name: a weight for each training row, in the table's order; or a function from two arrays, the encoded and
        standardised training and test rows, to such weights, which is called afresh in each fold. Each is given to the
        ridge model on every feature, as IW's weights are.
    estimators : dict, optional
        By name: a scikit-learn estimator, fitted to the encoded training rows without weights. If its `fit` takes
        `X_test`, as `EDRRegressor`'s does, it is given the encoded test rows too.
    methods : list of str, optional
        Which of our own rivals to run, such as "jp", "ulsif", "sir" or "boosting". By default, all.
    progress : callable, optional
        Called with the share done, from 0 to 1.

    Returns
    -------
    table : DataFrame
        A row for each method, the best first: its `label`; its `loss` from `loss_low` to `loss_high`; its paired
        `difference` from the analysis's unweighted model, from `low` to `high`; and its `ess`. Intervals are 90%.
        Lower is always better, so under `metric="auc"` the loss is 1 − AUC.
    figure : plotly Figure
        The differences.

    Examples
    --------
    >>> from edrcore import compare, make_example
    >>> data = make_example(1)
    >>> mine = {"right half": lambda train, test: (train[:, 1] > 0).astype(float)}
    >>> table, figure = compare(data, weights=mine, methods=["jp"], learner="linear")
    >>> sorted(table.index)
    ['default', 'jp', 'right half', 'unweighted']
    """
    weights, estimators = _checked({} if weights is None else weights, {} if estimators is None else estimators)
    methods = [methods] if isinstance(methods, str) else methods
    if unknown := [name for name in methods if name not in (*RIVALS, "all", "recipe")]:
        raise InputError(f"There is no method {listing(unknown)}. Choose among: {', '.join(RIVALS)}, all, recipe.")
    if not isinstance(train, Analysis):
        train = analyse(train, test, target, progress=part_of(progress, 0, 0.2), **choices)
    elif test is not None or target is not None or choices:
        raise InputError("An Analysis has its tables and its settings. Give it without them.")

    scorer = OnTheseRows(train, by_labels=bool(train.report.n_labels))
    if not scorer.can_rank:
        raise InputError("These data cannot rank methods without test labels. Give some, with `with_labels`.")
    given = {name: _by_row(name, each, train.problem) for name, each in weights.items() if not callable(each)}
    brought = {name: each for name, each in weights.items() if callable(each)} | estimators
    lineup = Lineup((*weights, *estimators, *methods), train.core.settings, brought=brought, given=given)
    parts = comparison_plan(train, scorer, lineup).run(lambda done, total: progress(0.2 + 0.8 * done / total))
    for _, batch in parts:
        for name in batch.failures.keys() - LABELS.keys():
            raise InputError(f"Your method {quote(name)} failed: {batch.failures[name]}")
    comparison = Comparison(train, scorer, parts)
    table = comparison.ranking.copy()
    table.insert(0, "label", table.index.map(comparison.label))
    notes = [note.text for note in comparison.notes]
    table.attrs = {"metric": comparison.metric, "basis": comparison.scores.basis, "notes": notes}
    return Compared(table, ranking_figure(comparison).update_layout(template="plotly_white"))


def _checked(weights: object, estimators: object) -> tuple[dict[str, Any], dict[str, Any]]:
    if not isinstance(weights, Mapping) or not isinstance(estimators, Mapping):
        raise InputError('Give each of your methods a name, as in weights={"mine": ...} or estimators={"mine": ...}.')
    names = [*weights, *estimators]
    if taken := [name for name in names if not isinstance(name, str) or name in LABELS or names.count(name) > 1]:
        raise InputError(f"The name {quote(taken[0])} is taken, or is not text. Give each method a name of its own.")
    for name, each in estimators.items():
        if not isinstance(each, BaseEstimator):
            raise InputError(f"{quote(name)} is not a scikit-learn estimator. Give one, such as Ridge(alpha=1).")
    return dict(weights), dict(estimators)


def _by_row(name: str, weights: ArrayLike, problem: Problem) -> np.ndarray:
    """Training rows that have no target take no part, so they may have a weight or not."""
    try:
        values = np.asarray(weights, float).ravel()
    except (TypeError, ValueError):
        raise InputError(
            f"{quote(name)} is neither numbers nor a function. Give one or the other as weights."
        ) from None
    if problem.n_dropped and len(values) == len(problem.X) + problem.n_dropped:
        return values[problem.X.index]
    if len(values) != len(problem.X):
        raise InputError(
            f"{quote(name)} has {len(values):,} weights. Give one for each of {len(problem.X):,} training rows."
        )
    return values
