"""Test error on Example 1, and on real tables relative to scikit-learn's unweighted model."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import ortho_group
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from tables import REGRESSIONS, Case, parse_arguments

from edrcore import make_example
from edrcore.analysis import Settings
from edrcore.data.schema.encoding import Encoder

FORMS = ("auto", "all", "projected")
CASES = (
    *REGRESSIONS,
    Case("wine_quality", "alcohol"),
    Case("abalone", "shell_weight"),
    Case("auto_mpg", "horsepower", leave_out=("car_name",)),
    Case("breast_cancer", "malignant", "classification"),
    Case("german_credit", "bad_credit", "classification"),
    Case("heart_disease", "disease", "classification"),
    Case("ionosphere", "class", "classification"),
    Case("spambase", "spam", "classification"),
    Case("abalone", "rings", split=("sex", "F", "I")),
    Case("bike_sharing_hourly", "cnt", leave_out=("dteday",), split=("weathersit", 1, 3)),
    Case("california_housing", "median_house_value", split=("ocean_proximity", "<1H OCEAN", "NEAR OCEAN")),
    Case("heart_disease", "disease", "classification", ("ca", "thal"), ("hospital", "Cleveland", "Hungary")),
    Case("heart_disease", "disease", "classification", ("ca", "thal"), ("hospital", "Hungary", "Cleveland")),
    Case("parkinsons_telemonitoring", "total_UPDRS", leave_out=("subject#", "motor_UPDRS"), split=("sex", 0, 1)),
    Case("wine_quality", "quality", split=("color", "white", "red")),
    Case("wine_quality", "quality", split=("color", "red", "white")),
)


def errors(problem, forms):
    """Absolute error, or the Brier score for classes, on the third of the test rows that no fit saw."""
    order = np.random.default_rng(0).permutation(len(problem.X_test))
    shown, held = np.split(order, [2 * len(order) // 3])
    X_held, y_held = problem.X_test.iloc[held], problem.y_test.to_numpy()[held]

    def error(model, X):
        if problem.task == "regression":
            return np.abs(model.predict(X) - y_held).mean()
        return np.mean((model.predict_proba(X)[:, 1] - (y_held == model.classes_[1])) ** 2)

    encoder = Encoder.fit(problem.X)
    baseline = RidgeCV(np.logspace(-2, 4, 13))
    if problem.task == "classification":
        baseline = LogisticRegressionCV(Cs=np.logspace(-3, 2, 8), scoring="neg_log_loss", max_iter=500)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        baseline.fit(encoder.transform(problem.X), problem.y)
    found = {"unweighted": error(baseline, encoder.transform(X_held))}
    for form in forms:
        model = Settings(refit=form).estimator(problem.task).fit(problem.X, problem.y, problem.X_test.iloc[shown])
        found[form] = error(model, X_held)
    return found


def example(n_rows, seed, rotated):
    problem = make_example(1, n_rows, random_state=seed)
    turn = ortho_group.rvs(12, random_state=seed) if rotated else np.eye(12)
    return replace(problem, X=problem.X @ turn, X_test=problem.X_test @ turn)


def main():
    args = parse_arguments(__doc__, repeats=8)
    run = Parallel(args.jobs)

    def mean_errors(problems, forms):
        return pd.DataFrame(run(delayed(errors)(problem, forms) for problem in problems)).mean()

    if seeds := range(args.first_seed, args.first_seed + args.seeds):
        sizes = [(50, False), (100, False), (150, False), (200, False), (200, True)]
        rows = {
            f"N = {n}{', rotated' * rotated}": mean_errors([example(n, seed, rotated) for seed in seeds], FORMS[::2])
            for n, rotated in sizes
        }
        print(f"Example 1, mean absolute error\n{pd.DataFrame(rows).T.round(3).to_string()}\n", flush=True)
    if args.data:
        seeds = range(args.first_seed, args.first_seed + args.repeats)
        table = pd.DataFrame({case.name: mean_errors(case.replicates(args.data, seeds), FORMS) for case in CASES}).T
        ratios = table[list(FORMS)].div(table["unweighted"], axis=0)
        means = np.exp(np.log(ratios).groupby(["natural" if case.split else "induced" for case in CASES]).mean())
        print(pd.concat([ratios, means, ratios.max().to_frame("worst").T]).round(3).to_string())


if __name__ == "__main__":
    main()
