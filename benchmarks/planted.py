"""Changes, breaks and leaning samples planted in real tables, where the right answer is known.

Run: python benchmarks/planted.py {change,check,means,threshold} [--every N] [--seed N]
"""

import argparse
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from natural_shifts import tables
from scipy.stats import rankdata

from edrcore import analyse
from edrcore.assess.report import report_on

N_TRAIN, N_TEST = 600, 400


def fitted(train, test, target, classes, **choices):
    task = "classification" if classes else "regression"
    return analyse(train, test.drop(columns=target), target, task=task, learner="linear", restarts=1, **choices)


def change_after(analysis, y, n_labels):
    """The labels score the model and fit nothing, which is all that `change` needs."""
    assessment = analysis.report.assessment
    labels = y.reset_index(drop=True).where(np.arange(len(y)) < n_labels)
    return report_on(assessment.but(dataset=replace(assessment.dataset, y=labels))).change


def numbers_by_weight(analysis):
    X = analysis.problem.X
    return [
        name
        for name in analysis.model.importances_.sort_values(ascending=False).index
        if X[name].dtype.kind == "f" and X[name].nunique() > 12
    ]


def leaning(table, scores, n_rows, rng, strength=4):
    """A sample that leans towards high scores, and covers them all."""
    chances = 1 / (1 + np.exp(-strength * (rankdata(scores) / len(table) - 0.75) * 2))
    return table.iloc[rng.choice(len(table), n_rows, replace=False, p=chances / chances.sum())]


def change(table, target, classes, rng):
    if classes or table[target].min() < 0:
        return {}
    train, test, rest = table[:N_TRAIN], table[N_TRAIN : N_TRAIN + N_TEST], table[N_TRAIN:]
    plain, y, found = fitted(train, test, target, False), test[target], {}
    for n in (30, 100, 300):
        found[f"nothing planted: a place is named at {n}"] = change_after(plain, y, n).where is not None
    levels = [
        (name, value)
        for name, column in plain.problem.X_test.items()
        if column.nunique() <= 8
        for value, share in column.value_counts(normalize=True).items()
        if 0.2 < share < 0.6
    ]
    if levels:
        name, value = levels[rng.integers(len(levels))]
        risen = y * np.where(plain.problem.X_test[name] == value, 1.4, 1)
        # Where the noise dwarfs the values, no method could see a rise of 40% in so few labels.
        kind = "noise under half the mean" if plain.report.expected_loss.estimate < 0.4 * y.mean() else "noisier"
        for n in (30, 100):
            found[f"a rise of 40%: its column is named at {n} ({kind})"] = (
                getattr(change_after(plain, risen, n).where, "column", None) == name
            )
    found["only the rule: largest step"] = (
        change_after(plain, y + 1.5 * plain.report.expected_loss.estimate, 100).error.largest == "rule"
    )

    sizes = plain.core.noise("unweighted", plain.core.encode(rest))
    if len(rest) > 3 * N_TEST and np.quantile(sizes, 0.85) > 1.3 * sizes.mean():  # otherwise no mix changes the error
        mixed = leaning(rest, sizes, N_TEST, rng)
        found["only the mix: largest step"] = (
            change_after(fitted(train, mixed, target, False), mixed[target], 100).error.largest == "mix"
        )
    if numbers := numbers_by_weight(plain):
        first = numbers[0]
        known = table[table[first] <= table[first].quantile(0.6)].drop(test.index, errors="ignore")[:N_TRAIN]
        steps = change_after(fitted(known, test, target, False), y, 100).error
        if steps.test.estimate > 1.15 * steps.training:  # otherwise the unseen rows cost nothing
            found["only unseen rows: largest step"] = steps.largest == "unfamiliar"
        if plain.model.importances_[first] > 0.15:
            idle = rng.normal(size=N_TRAIN), rng.normal(2, size=len(test))
            moved = test.assign(**{first: test[first] + 0.3 * test[first].std(), "idle": idle[1]})
            costs = fitted(train.assign(idle=idle[0]), moved, target, False).report.change.columns
            ranks = list(costs["column"])
            found["a small shift that matters ranks above a large one"] = "idle" not in ranks or ranks.index(
                first
            ) < ranks.index("idle")
    return found


def check(table, target, classes, rng):
    train, test, rest = table[:N_TRAIN], table[N_TRAIN : N_TRAIN + N_TEST], table[N_TRAIN + N_TEST :]
    analysis = fitted(train, test, target, classes)
    words = [analysis.check(rest.sample(n_rows, random_state=rng)).word for n_rows in (50, 200, 200)]
    found = {f"like batches called {word}": words.count(word) / len(words) for word in ("drifted", "broken")}
    batch, X = rest.sample(200, random_state=rng).drop(columns=target), analysis.problem.X
    varied = [name for name in X if X[name].value_counts(normalize=True).max() < 0.9 and X[name].count() > 0.9 * len(X)]
    numbers, codes = (
        [name for name in varied if (X[name].dtype.kind == "f" and X[name].nunique() > 12) == wanted]
        for wanted in (True, False)
    )
    breaks = {
        "stuck": (varied, lambda cells: cells.dropna().iloc[0]),
        "empty": (varied, lambda cells: np.nan),
        "missing": (varied, None),
        "in other units": (numbers, lambda cells: cells * rng.choice([0.001, 0.01, 0.4536, 2.54, 12, 100])),
        "in other codes": (
            codes,
            lambda cells: (
                cells + 100 if cells.dtype.kind in "if" else "code " + cells.astype("category").cat.codes.astype(str)
            ),
        ),
    }
    for kind, (names, spoil) in breaks.items():
        if names and X.shape[1] > 1:
            name = names[rng.integers(len(names))]
            spoilt = batch.drop(columns=name) if spoil is None else batch.assign(**{name: spoil(batch[name])})
            found[f"caught and named: {kind}"] = name in analysis.check(spoilt).broken
    return found


def means(table, target, classes, rng):
    if classes:
        return {}
    everyone = table[:2000]
    scores = fitted(everyone[:N_TRAIN], everyone[:50], target, False).model.unweighted_.predict(everyone)
    sample = leaning(everyone, scores, len(everyone) // 4, rng, 1.5)
    report, real = fitted(sample, everyone, target, False, same_rule=True).report, everyone[target].mean()
    spread = everyone[target].std()
    return {
        "bias before": abs(report.training_mean - real) / spread,
        "bias after": abs(report.mean.estimate - real) / spread,
        "the range holds": real in report.mean,
    }


def threshold(table, target, classes, rng):
    if not classes:
        return {}
    train, rest = table[:N_TRAIN], table[N_TRAIN:]
    scores = fitted(train, rest[:50], target, True).model.unweighted_.predict_proba(rest)[:, 1]
    test = leaning(rest, scores * rng.choice([-1, 1]), min(N_TEST, len(rest) // 2), rng, 1.5)
    analysis, found = fitted(train, test, target, True, same_rule=True), {}
    for wanted in (0.5, 0.8):
        chosen = analysis.with_threshold(sensitivity=wanted)
        flagged, real = (
            np.asarray(each).astype(str) == str(chosen.decision.event)
            for each in (chosen.predictions["prediction"], test[target])
        )
        for rate, hits in (
            ("sensitivity", flagged[real]),
            ("specificity", ~flagged[~real]),
            ("precision", real[flagged]),
        ):
            if len(hits):
                found[f"{rate} holds, aiming at {wanted}"] = hits.mean() in getattr(chosen.decision, rate)
    return found


def measure(part, table, target, classes, seed):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(seed)
    return part(table.sample(frac=1, random_state=rng).reset_index(drop=True), target, classes, rng)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (change, check, means, threshold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    large = [each for each in tables() if len(each[0]) >= N_TRAIN + N_TEST + 200][:: args.every]
    found = Parallel(-1)(delayed(measure)(parts[args.part], *each, (args.seed, at)) for at, each in enumerate(large))
    print(pd.DataFrame(found, dtype=float).agg(["mean", "count"]).T.sort_index().round(3).to_string())
