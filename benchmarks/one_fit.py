"""One fit's steps, timed in a process of their own so that the peak memory is theirs. `speed.py` runs it.

It uses public names alone, so it can time any checkout that is on PYTHONPATH. It prints seconds and megabytes as JSON.
"""

import json
import resource
import sys
import time

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from edrcore import EDRClassifier, EDRRegressor, diagnose, make_example

N_LABELS = 100


def measure(steps, n_rows, width, classes=False, learner="linear"):
    problem = make_example(1, n_rows, n_nuisance=width - 2)
    X, X_test = problem.X.to_numpy(), problem.X_test.to_numpy()
    y, y_test = (np.asarray(each > 0.6 if classes else each) for each in (problem.y, problem.y_test))
    model = (EDRClassifier if classes else EDRRegressor)(**({} if learner == "linear" else {"learner": learner}))
    boosting = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(random_state=0)
    work = {
        "fit": lambda: model.fit(X, y, X_test).predict(X_test),
        "verdict": lambda: diagnose(model, X, y, X_test),
        "intervals": lambda: model.predict_interval(X_test),
        "adapt": lambda: model.adapt(X_test[:N_LABELS], y_test[:N_LABELS]).predict(X_test),
        "boosting": lambda: boosting.fit(X, y).predict(X_test),
    }
    found = {}
    for step in steps:
        start = time.process_time()
        work[step]()
        found[step] = time.process_time() - start
        found[f"{step} MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return found


if __name__ == "__main__":
    case = json.loads(sys.argv[1])
    rounds = case.pop("rounds")
    with threadpool_limits(1):
        runs = [measure(**case) for _ in range(rounds)]
    print(json.dumps({key: float(np.median([run[key] for run in runs])) for key in runs[0]}))
