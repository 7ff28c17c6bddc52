"""One setting varied on one problem: the projection's dimension, the price of uneven weights, or the sample size."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from edrcore.methods.registry import LEARNERS
from edrcore.results import Results
from edrcore.tables.limits import MIN_TRAIN_ROWS
from edrcore.teaching.studies.compare import loss_name
from edrcore.teaching.studies.engine.draws import MAX_ROWS
from edrcore.teaching.studies.engine.methods import BASELINE, Lineup, Run, label, pair_of
from edrcore.teaching.studies.engine.scorers import OnTheseRows, Scorer
from edrcore.teaching.studies.engine.study import Condition, Part, StudyResults, runs_at, tabulate

Swept = Literal["k", "lam", "n"]  # also the name of the results' first column

SYMBOLS: dict[Swept, str] = {"k": "K", "lam": "λ", "n": "N"}
METHODS = (BASELINE, "ulsif", "jp", "default")
DIMENSIONS = (1, 2, 3, 5, 8)
LAMS = (0.01, 0.1, 1.0, 10.0)


class Sweep:
    """Every learner, and the paper's rivals, at the analysis's own value of one setting and at some others."""

    def __init__(self, results: Results, scorer: Scorer, swept: Swept) -> None:
        model, self.metric = results.core, results.report.metric
        self.scorer, self.swept, self.k = scorer, swept, "K" if swept == "k" else model.settings.n_components
        self.reweighted, self.baseline = pair_of(model.learner)
        pairs = (name for learner in (*LEARNERS.values(), model.learner) for name in pair_of(learner))
        names = dict.fromkeys([*METHODS, *pairs, *["subgroup"] * (results.problem.in_subgroup is not None)])
        lineup, self.current = Lineup(tuple(names), model.settings), _current(results, scorer, swept)
        others: dict[Swept, Sequence[float]] = {
            "k": [min(k, len(model.projection)) for k in DIMENSIONS],
            "lam": LAMS,
            "n": [n for part in (8, 4, 2) if (n := self.current // part) >= MIN_TRAIN_ROWS],
        }
        self.values = sorted({*others[swept], self.current})
        self.conditions = [Condition({swept: value}, scorer, varied(lineup, swept, value)) for value in self.values]

    def results(self, parts: Sequence[Part]) -> StudyResults:
        return tabulate(self.conditions, parts, [self.metric], self.baseline)

    def conclusion(self, parts: Sequence[Part], method: str) -> tuple[str, float | None]:
        """What the setting does to one method's error; and a clearly better value, if there is one."""
        scores, metric = self.scorer.scores(self._by_value(parts, method)), self.metric
        now, symbol, model = f"{self.current:,g}", SYMBOLS[self.swept], f'"{label(method, self.k)}"'
        if now not in scores.keys:
            return f"{model} could not be scored at your {symbol}.", None
        tried = {name: value for value in self.values if (name := f"{value:,g}") in scores.keys}
        better = [name for name in tried if scores.beats(name, now, metric)]
        worse = [name for name in tried if scores.beats(now, name, metric)]
        if not better and not worse:
            span = f"{self.values[0]:,g} to {self.values[-1]:,g}"
            return f"From {span}, {symbol} makes no clear difference to {model}.", None
        furthest = max(better or worse, key=lambda name: abs(scores.difference(name, now, metric).estimate))
        which = f"at {furthest}, " * (len(better or worse) > 1)
        change = f"{which}its {loss_name(metric)} changes by {scores.change(furthest, now, metric)}"
        side = "better" if better else "worse"
        text = f"{model} does {side} at {symbol} = {' or '.join(better or worse)} than at your {now}: {change}."
        if better:
            return f"{text} As the best of {len(tried)}, that value owes some of it to luck.", tried[furthest]
        return f"{text} No value does clearly better.", None

    def _by_value(self, parts: Sequence[Part], method: str) -> list[Run]:
        """For each fold or draw, the method's fit at every value, so that the values can be compared in pairs."""
        merged = []
        for runs in zip(*(runs_at(at, parts) for at in range(len(self.values))), strict=True):
            fits = zip(self.values, (run.fits.get(method) for run in runs), strict=True)
            merged.append(replace(runs[0], fits={f"{value:,g}": fit for value, fit in fits if fit}))
        return merged


def varied(lineup: Lineup, swept: Swept, value: float) -> Lineup:
    if swept == "n":
        return replace(lineup, n_train=int(value))
    search = replace(lineup.search, n_components=int(value)) if swept == "k" else replace(lineup.search, lam=value)
    return replace(lineup, search=search)


def _current(results: Results, scorer: Scorer, swept: Swept) -> float:
    model = results.core
    if swept != "n":
        return model.settings.n_components if swept == "k" else model.settings.lam
    if scorer.is_estimate:
        return min(int((~held).sum()) for held in model.folds.masks)
    return len(model.origins) if isinstance(scorer, OnTheseRows) else min(model.n_train, MAX_ROWS)
