"""From trials to losses, and to paired differences with a 95% interval.

A difference is uncertain twice over. The repeats are few, which their spread measures. And when they score the same
rows again and again, those rows are only a sample too, which no number of repeats averages away. That second part is
the sum of squares of each row's influence on the difference (for AUC, DeLong's variance).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from edrcore.arrays import Floats
from edrcore.data.problem import Task
from edrcore.evaluation.metrics import METRICS, Metric, error_and_influence
from edrcore.studies.engine.methods import BASELINE, LABELS
from edrcore.studies.engine.trials import Trial


@dataclass(frozen=True)
class Difference:
    """The interval is NaN until there are two repeats."""

    mean: float
    low: float
    high: float


class Scoreboard:
    """Each method's loss in each trial, by one metric. `row_weights`, if given, are looked up by the trials' ids."""

    def __init__(self, trials: Sequence[Trial], metric: Metric, row_weights: Floats | None = None) -> None:
        self._trials = trials
        self._scored: list[dict[str, tuple[float, Floats]]] = []
        for trial in trials:
            weights = np.ones(len(trial.y)) if row_weights is None else row_weights[trial.ids]
            scored = {
                method: error_and_influence(metric, trial.target, outcome.scores, trial.y, weights)
                for method, outcome in trial.outcomes.items()
            }
            self._scored.append({method: pair for method, pair in scored.items() if np.isfinite(pair[0])})
        self.methods = [method for method in LABELS if any(method in scored for scored in self._scored)]

    def losses(self, method: str) -> pd.Series:
        return pd.Series([scored[method][0] for scored in self._scored if method in scored], dtype=float)

    def difference(self, method: str, other: str = BASELINE) -> Difference:
        """The loss of `method` less that of `other`, over the trials in which both ran."""
        pairs = [
            (trial.ids, scored[method][0] - scored[other][0], scored[method][1] - scored[other][1])
            for trial, scored in zip(self._trials, self._scored, strict=True)
            if method in scored and other in scored
        ]
        if len(pairs) < 2:
            return Difference(pairs[0][1] if pairs else np.nan, np.nan, np.nan)
        ids, gaps, influences = zip(*pairs, strict=True)
        margin = stdtrit(len(gaps) - 1, 0.975) * np.std(gaps, ddof=1) / np.sqrt(len(gaps))
        if ids[0] is not None:
            rows = pd.factorize(np.concatenate(ids), use_na_sentinel=False)[0]
            influence = np.bincount(rows, np.concatenate(influences)) / len(gaps)
            margin = np.hypot(margin, stdtrit(max(len(influence) - 1, 1), 0.975) * np.linalg.norm(influence))
        mean = float(np.mean(gaps))
        return Difference(mean, mean - margin, mean + margin)


def scoreboards(trials: Sequence[Trial], row_weights: Floats | None = None) -> dict[Metric, Scoreboard]:
    return {metric: Scoreboard(trials, metric, row_weights) for metric in METRICS[task_of(trials[0])]}


def summarise(trials: Sequence[Trial], boards: dict[Metric, Scoreboard]) -> pd.DataFrame:
    """One row for each metric and method. `difference`, `low` and `high` are against no weighting."""
    rows = []
    for metric, board in boards.items():
        for method in board.methods:
            losses, gap = board.losses(method), board.difference(method)
            ran = [trial for trial in trials if method in trial.outcomes]
            rows.append(
                {
                    "metric": metric,
                    "method": method,
                    "repeats": len(losses),
                    "loss": losses.mean(),
                    "loss_sd": losses.std(),
                    "difference": gap.mean,
                    "low": gap.low,
                    "high": gap.high,
                    "ess": np.mean([trial.outcomes[method].ess for trial in ran]),
                    "ess_share": np.mean([trial.outcomes[method].ess / trial.n_train for trial in ran]),
                    "seconds": np.mean([trial.outcomes[method].seconds for trial in ran]),
                }
            )
    return pd.DataFrame(rows)


def task_of(trial: Trial) -> Task:
    return "regression" if trial.target.classes is None else "classification"
