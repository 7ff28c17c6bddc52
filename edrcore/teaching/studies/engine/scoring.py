"""Errors over fresh draws, with paired intervals; and any errors as a table.

A mean over draws is uncertain twice over. The draws are few, which their spread measures. And when they come from one
table, and so score the same rows again and again, those rows are only a sample too, which no number of draws averages
away. That second part is the sum of squares of each row's influence on the mean (for AUC, DeLong's variance).
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from edrcore.arrays import Floats
from edrcore.assess.estimates import LEVEL, Errors, Interval
from edrcore.assess.metrics import Metric
from edrcore.teaching.studies.engine.methods import Outcome
from edrcore.teaching.studies.engine.trials import Trial

COLUMNS = ["metric", "method", "repeats", "loss", "loss_sd", "difference", "low", "high", "ess", "ess_share"]


@dataclass(frozen=True, eq=False)
class Repeats(Errors):
    """An interval's ends are NaN until there are two trials."""

    trials: Sequence[Trial]
    level: float = LEVEL

    def each_error(self, name: str, metric: Metric) -> pd.Series:
        return pd.Series([trial.scored(name, metric)[0] for trial in self._scoring(metric, name)], dtype=float)

    def error(self, name: str, metric: Metric) -> float:
        return float(self.each_error(name, metric).mean())

    def loss(self, name: str, metric: Metric) -> Interval:
        trials = self._scoring(metric, name)
        mean = self._mean(trials, [trial.scored(name, metric) for trial in trials])
        return Interval(mean.estimate, float(np.maximum(mean.low, 0)), mean.high)

    def difference(self, name: str, other: str, metric: Metric) -> Interval:
        """Over the trials in which both ran."""
        trials = self._scoring(metric, name, other)
        pairs = [(trial.scored(name, metric), trial.scored(other, metric)) for trial in trials]
        return self._mean(trials, [(one[0] - two[0], one[1] - two[1]) for one, two in pairs])

    def _scoring(self, metric: Metric, *names: str) -> list[Trial]:
        return [
            trial
            for trial in self.trials
            if all(name in trial.outcomes and np.isfinite(trial.scored(name, metric)[0]) for name in names)
        ]

    def _mean(self, trials: Sequence[Trial], scored: Sequence[tuple[float, Floats]]) -> Interval:
        if len(scored) < 2:
            return Interval(scored[0][0] if scored else np.nan, np.nan, np.nan)
        values, influences = zip(*scored, strict=True)
        tail = (1 + self.level) / 2
        margin = stdtrit(len(values) - 1, tail) * np.std(values, ddof=1) / np.sqrt(len(values))
        if ids := [trial.ids for trial in trials if trial.ids is not None]:
            rows = pd.factorize(np.concatenate(ids), use_na_sentinel=False)[0]
            influence = np.bincount(rows, np.concatenate(influences)) / len(values)
            margin = np.hypot(margin, stdtrit(max(len(influence) - 1, 1), tail) * np.linalg.norm(influence))
        mean = float(np.mean(values))
        return Interval(mean, float(mean - margin), float(mean + margin))


def summarise(
    errors: Errors, fits: Mapping[str, Sequence[Outcome]], metrics: Iterable[Metric], baseline: str
) -> pd.DataFrame:
    """A row for each metric and method. `difference`, `low` and `high` are against the baseline.

    `fits` has the fits behind each method's errors, from which its effective sample size is taken.
    """
    rows = []
    for metric in metrics:
        for name, outcomes in fits.items():
            if np.isfinite(error := errors.error(name, metric)):
                each = errors.each_error(name, metric) if isinstance(errors, Repeats) else pd.Series([error])
                gap = errors.difference(name, baseline, metric)
                sizes = [(fit.ess, fit.ess / len(fit.weights)) for fit in outcomes] or [(np.nan, np.nan)]
                figures = len(each), error, each.std(), gap.estimate, gap.low, gap.high, *np.mean(sizes, axis=0)
                rows.append((metric, name, *figures))
    return pd.DataFrame(rows, columns=COLUMNS)
