"""Predictions, verdicts, row intervals and a few labels on real tables, judged by test labels that no fit was given.

The loss is absolute error, or the Brier score for classes. Ratios are geometric means over tasks, and a task is a
table's split at one training size.
"""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from tables import CASES, argument_parser

from edrcore import diagnose
from edrcore.results import Settings
from edrcore.tables.schema.schema import Schema

SIZES = (200, 1000)
LEARNERS = ("linear", "flexible")
LADDER = (10, 30, 100, 300)
MIN_UNLABELLED = 50


class Judge:
    """Scores models on some of a problem's test rows."""

    def __init__(self, problem, rows=slice(None)):
        self.problem, self.X, self.y = problem, problem.X_test.iloc[rows], problem.y_test.to_numpy()[rows]
        self.classes = problem.task == "classification"

    def loss(self, model, encode=lambda X: X):
        if self.classes:
            return np.mean((model.predict_proba(encode(self.X))[:, 1] - (self.y == model.classes_[1])) ** 2)
        return np.abs(model.predict(encode(self.X)) - self.y).mean()

    def reported(self, model):
        """In the measure that `diagnose` estimates."""
        return np.mean(model.predict(self.X) != self.y) if self.classes else self.loss(model)

    def claims(self, model):
        problem, real = self.problem, self.reported(model)
        report = diagnose(model, problem.X, problem.y, problem.X_test)
        found = {
            "reweight": report.verdict == "reweight",
            "change": real / (self.reported(model.unweighted_) or np.nan) - 1,
            "covers": real in report.test_loss,
            "miss": abs(report.test_loss.estimate / (real or np.nan) - 1),
            "plain miss": abs(report.cross_validated_loss / (real or np.nan) - 1),
        }
        if self.classes:
            return found
        low, high = model.predict_interval(self.X).T
        width = (report.test_loss.high - report.test_loss.low) / real
        return found | {"width": width, "rows inside": np.mean((low <= self.y) & (self.y <= high))}


def fit(problem, learner, X=None, y=None):
    X, y = (problem.X, problem.y) if X is None else (X, y)
    settings = Settings(refit="projected") if learner == "paper" else Settings(learner=learner)
    return settings.estimator(problem.task).fit(X, y, problem.X_test)


def peers(problem):
    judge, encode = Judge(problem), Schema.fit(problem.X).encode
    line = LogisticRegressionCV(Cs=np.logspace(-3, 2, 8), scoring="neg_log_loss") if judge.classes else None
    boosting = HistGradientBoostingClassifier if judge.classes else HistGradientBoostingRegressor
    models = {"plain line": line or RidgeCV(np.logspace(-2, 4, 13)), "boosting": boosting(random_state=0)}
    return {name: model.fit(encode(problem.X), problem.y) for name, model in models.items()}, encode


def measure(problem, ladder):
    """A row for each model and number of labels. `line` is the plain line's loss on the same test rows."""
    warnings.simplefilter("ignore")
    everything, (others, encode) = Judge(problem), peers(problem)
    line = everything.loss(others["plain line"], encode)
    rows = [
        {"model": "boosting", "labels": 0, "loss": everything.loss(others["boosting"], encode), "line": line},
        {"model": "paper", "labels": 0, "loss": everything.loss(fit(problem, "paper")), "line": line},
    ]
    for learner in LEARNERS:
        model = fit(problem, learner)
        rows.append({"model": learner, "labels": 0, "loss": everything.loss(model), "line": line})
        rows[-1] |= everything.claims(model)
        for n in ladder if learner == "flexible" else (30,):
            chosen = model.rows_to_label(problem.X_test, n)
            if len(problem.X_test) - n < MIN_UNLABELLED:
                continue
            rest = Judge(problem, np.setdiff1d(np.arange(len(problem.X_test)), chosen))
            X, y = problem.X_test.iloc[chosen], problem.y_test.iloc[chosen]
            adapted = model.adapt(X, y)
            row = {"model": learner, "labels": n, "loss": rest.loss(adapted), "before": rest.loss(model)}
            rows.append(row | {"line": rest.loss(others["plain line"], encode)} | rest.claims(adapted))
            if ladder == LADDER:
                added = fit(problem, learner, pd.concat([problem.X, X]), pd.concat([problem.y, y]))
                rows[-1]["rows added"] = rest.loss(added)
    return rows


def ratios(rows, over, under):
    means = rows.dropna(subset=[over, under]).groupby("task")[[over, under]].mean()
    return means[over] / means[under]


def geometric(values):
    return np.exp(np.log(values).mean())


def summarise(rows):
    gains = rows[rows["change"] < -0.15]
    called = rows[rows["reweight"] == 1]
    after = ratios(rows, "loss", "before")
    return pd.Series(
        {
            "tasks": rows["task"].nunique(),
            "fits": len(rows),
            "over plain line": geometric(ratios(rows, "loss", "line")),
            "worst": ratios(rows, "loss", "line").max(),
            "after over before": geometric(after),
            "worst after": after.max(),
            "rows added over before": geometric(ratios(rows, "rows added", "before")),
            "reweight verdicts": len(called),
            "of them over 2% worse": (called["change"] > 0.02).sum(),
            "gains over 15%": len(gains),
            "of them called": gains["reweight"].sum(),
            **rows[["covers", "rows inside"]].mean(),
            "worst rows inside": rows.groupby("task")["rows inside"].mean().min(),
            **rows[["miss", "plain miss", "width"]].median(),
        }
    )


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--data", required=True, help="folder of the public tables")
    parser.add_argument("--repeats", type=int, default=2, help="seeds for each task")
    parser.add_argument("--ladder", action="store_true", help=f"natural shifts at 200 rows, with {LADDER} labels")
    parser.add_argument("--out", help="CSV file for every fit's figures")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.repeats)
    draws = [
        ({"task": f"{case.name}, {size}", "shift": "natural" if case.split else "induced"}, problem)
        for case in CASES
        if case.split or not args.ladder
        for size in SIZES[: 1 if args.ladder else None]
        for problem in case.replicates(args.data, seeds, size)
        if len(problem.X) > size / 2
    ]
    results = Parallel(args.jobs)(delayed(measure)(problem, LADDER if args.ladder else (30,)) for _, problem in draws)
    table = pd.DataFrame([names | row for (names, _), rows in zip(draws, results, strict=True) for row in rows])
    table = table.reindex(columns=table.columns.union(["rows added"])).astype({"reweight": float, "covers": float})
    if args.out:
        table.to_csv(args.out, index=False)
    print(table.groupby(["shift", "model", "labels"]).apply(summarise).round(3).T.to_string())


if __name__ == "__main__":
    main()
