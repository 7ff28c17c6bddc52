"""The constants of edrcore/assess/ranges.py, and how often they hold on tables that they were not measured on.

Run: python benchmarks/calibration.py [--jobs N]
"""

import argparse
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from natural_shifts import shifts
from scipy import special
from sklearn.model_selection import GroupKFold

from edrcore import analyse
from edrcore.assess import ranges
from edrcore.assess.decision import Chances
from edrcore.assess.means import means, training_means
from edrcore.assess.metrics import METRICS, mean_error

N_ROWS = 50  # quantiles that stand for each draw's rows


def needed(real, narrow, wide, used, scale=lambda each: each):
    """The least constant with which the range would hold `real`, given the ranges at 0 and at `used`."""
    end = "high" if real > narrow.estimate else "low"
    miss, near, far = (
        (scale(each) - scale(narrow.estimate)) ** 2 for each in (real, getattr(narrow, end), getattr(wide, end))
    )
    return 0.0 if miss <= near else used * np.sqrt((miss - near) / (far - near)) if far > near else np.inf


def needs(wide, name, y):
    """(constant, what one draw or row needs of it), for the assessment's model `name` and the real labels."""
    narrow, target, found = wide.but(same_rule=True), wide.model.target, []
    for metric in METRICS[target.task]:
        real, losses = (
            mean_error(metric, target, wide.predicted[name], y),
            (each.errors.loss(name, metric) for each in (narrow, wide)),
        )
        found.append((metric, needed(real, *losses, ranges.ERROR_RISE[metric], np.log)))
    at = int(training_means(wide).argmin())
    real = y.astype(float) if target.classes is None else y == target.classes[at]
    found.append(
        ("mean", needed(real.mean(), *(means(each, each.everyone)[at] for each in (narrow, wide)), ranges.MEAN_DRIFT))
    )
    if target.classes is None:
        rows = narrow.table(name)
        half = np.maximum(rows["high"] - rows["prediction"], rows["prediction"] - rows["low"])
        ratios = np.quantile(np.abs(y - rows["prediction"]) / half, (np.arange(N_ROWS) + 0.5) / N_ROWS)
        return found + [("rows", each) for each in np.sqrt(np.maximum(ratios**2 - 1, 0)) / wide.change]
    threshold = training_means(wide)[at]
    decisions = [Chances(each, name, at).decision(threshold, None, None) for each in (narrow, wide)]
    flagged = Chances(wide, name, at).on_test_rows >= threshold
    for rate, hits in (("sensitivity", flagged[real]), ("specificity", ~flagged[~real]), ("precision", real[flagged])):
        if len(hits):
            ends = (getattr(each, rate) for each in decisions)
            found.append(("rates", needed(hits.mean(), *ends, ranges.RATE_DRIFT, log_odds)))
    return found


def log_odds(share):
    return special.logit(np.clip(share, 0.002, 0.998))


def measure(table, problem):
    warnings.simplefilter("ignore")
    report = analyse(replace(problem, y_test=None), metric=None if problem.task == "regression" else "brier").report
    return [(table, *each) for each in needs(report.assessment, report.use, problem.y_test.to_numpy())]


def constant(part, level):
    """The quantile's upper 90% confidence bound over tables, so that it holds on other collections of shifts too."""
    by_table, rng = [each.to_numpy() for _, each in part.groupby("table")["needed"]], np.random.default_rng(0)
    draws = (
        np.concatenate([by_table[at] for at in each]) for each in rng.integers(len(by_table), size=(200, len(by_table)))
    )
    return np.quantile([np.quantile(each, level, method="nearest") for each in draws], 0.9, method="nearest")


def summarise(found):
    """An error's range widens only upwards, so its high end takes half of the 10%."""
    in_use = {**ranges.ERROR_RISE, "mean": ranges.MEAN_DRIFT, "rows": ranges.ROW_GROWTH, "rates": ranges.RATE_DRIFT}
    rows = {}
    for name, part in pd.DataFrame(found, columns=["table", "constant", "needed"]).groupby("constant"):
        level, folds = 0.95 if name in ranges.ERROR_RISE else 0.9, GroupKFold(5).split(part, groups=part["table"])
        # No constant can mend a real error below the low end.
        usable = part.replace(np.inf, 0) if name in ranges.ERROR_RISE else part
        held = pd.concat(
            [part["needed"].iloc[left_out] <= constant(usable.iloc[rest], level) for rest, left_out in folds]
        )
        rows[name] = (
            part["table"].nunique(),
            constant(usable, level),
            in_use[name],
            (part["needed"] == 0).mean(),
            held.mean(),
        )
    columns = ["tables", "measured", "in use", "holds with same_rule", "holds on tables left out"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).round(2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1)
    parts = Parallel(parser.parse_args().jobs)(delayed(measure)(table, problem) for table, _, problem in shifts())
    print(summarise([each for part in parts for each in part]).to_string())
