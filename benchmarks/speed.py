"""The library's speed, each figure beside its yardstick, in processor time on one thread.

Run: python benchmarks/speed.py [fit] [gradient] [width] [notebook] [--housing FILE]
"""

import argparse
import time
from functools import partial

import autograd.numpy as anp
import numpy as np
import pandas as pd
from autograd import value_and_grad
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_score
from threadpoolctl import threadpool_limits

from edrcore import EDRRegressor, diagnose, make_example
from edrcore.methods.solver.objective import Objective, Tuning
from edrcore.methods.solver.subspaces import random_basis
from edrcore.model.encoding import encode

TUNING = Tuning(sigma=0.5, gamma=0.01, penalty=1e-3)


def seconds(work, runs=1):
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return float(np.median(times))


def side_by_side(*works, runs=10, rounds=15):
    """Each one's median time, taking turns so that a slow spell on the machine hits them alike."""
    return np.median([[seconds(work, runs) for work in works] for _ in range(rounds)], axis=0)


def example(n_rows, width=12):
    problem = make_example(1, n_rows, n_nuisance=width - 2)
    return problem.X.to_numpy(), problem.y.to_numpy(), problem.X_test.to_numpy()


def objective_on(n_rows, width=12):
    rng = np.random.default_rng(0)
    sample = encode(make_example(1, n_rows, n_nuisance=width - 2)).sample
    return Objective.build(sample, 1, 0.15, rng), random_basis(width, 1, rng)


def plain_objective(A, objective):
    """The same number, with autograd left to trace every step."""
    sample, n = objective.sample, len(objective.sample.y)
    u, v = anp.dot(sample.train, A), anp.dot(sample.test, A)
    centres = v[objective.centre_rows]
    phi, psi = (anp.exp(-anp.sum((z[:, None] - centres) ** 2, axis=2) / (2 * TUNING.sigma**2)) for z in (u, v))
    alpha = anp.linalg.solve(anp.dot(phi.T, phi) / n + TUNING.gamma * np.eye(len(centres)), anp.mean(psi, axis=0))
    w = anp.maximum(anp.dot(phi, alpha), 0)
    w = w / anp.mean(w)
    design, y = anp.concatenate([u, np.ones((n, 1))], axis=1), sample.y[:, 0]
    b = anp.linalg.solve(anp.dot(design.T * w, design) / n + np.diag([TUNING.penalty, 0]), anp.dot(design.T * w, y) / n)
    return anp.mean(w * (anp.dot(design, b) - y) ** 2) + objective.lam * anp.mean(w**2)


def time_fit():
    import densratio

    X, y, X_test = example(1000)
    ours, theirs = side_by_side(
        lambda: EDRRegressor().fit(X, y, X_test), lambda: densratio.uLSIF(X_test, X, verbose=False), runs=1, rounds=7
    )
    print(f"Default fit, 1,000 + 1,000 rows: {ours:.3f} s; densratio {theirs:.2f} s; {theirs / ours:.1f} times faster")


def time_gradient():
    objective, A = objective_on(5000)
    plain = value_and_grad(plain_objective)
    exact = plain(A, objective)[1]
    error = np.linalg.norm(objective.with_gradient(A, TUNING)[1]() - exact) / np.linalg.norm(exact)
    ours, theirs = side_by_side(lambda: objective.with_gradient(A, TUNING)[1](), lambda: plain(A, objective))
    print(f"Objective and gradient, 5,000 rows: {1e3 * ours:.1f} ms; {theirs / ours:.1f} times faster than autograd")
    print(f"  Its kernels are in single precision; the gradient differs from autograd's by {error:.0e} of its length")


def time_notebook(housing):
    """The test rows are others from the south of the state."""
    table = pd.read_csv(housing).sample(frac=1, random_state=0)
    y = table.pop("median_house_value")[:2000]
    X, X_test = table[:2000], table[2000:].query("latitude < 36")[:2000]

    def whole_answer():
        model = EDRRegressor(learner="flexible").fit(X, y, X_test)
        return diagnose(model, X_test=X_test).verdict, model.predict_interval(X_test)

    def notebook():
        boosting, encoded = HistGradientBoostingRegressor(), pd.get_dummies(pd.concat([X, X_test]))
        return cross_val_score(boosting, encoded[:2000], y), boosting.fit(encoded[:2000], y).predict(encoded[2000:])

    def folds_alone():
        return cross_val_score(HistGradientBoostingRegressor(), pd.get_dummies(X), y)

    ours, theirs, folds = side_by_side(whole_answer, notebook, folds_alone, runs=1, rounds=5)
    print(f"A flexible fit, verdict and intervals, 2,000 + 2,000 rows: {ours:.1f} s")
    print(f"  {ours / folds:.1f} times boosting's five folds, and {ours / theirs:.1f} times those with its final fit")


def time_width():
    def fit_and_verdict(width):
        X, y, X_test = example(2000, width)
        return seconds(lambda: diagnose(EDRRegressor().fit(X, y, X_test), X_test=X_test).verdict)

    narrow, wide = fit_and_verdict(200), fit_and_verdict(2000)
    print(f"A linear fit and verdict, 2,000 rows: {narrow:.1f} s at 200 columns and {wide:.1f} s at 2,000")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="fit, gradient, width or notebook (default: all)")
    parser.add_argument("--housing", default="california_housing.csv", metavar="FILE", help="for the part 'notebook'")
    args = parser.parse_args()
    parts = {
        "fit": time_fit,
        "gradient": time_gradient,
        "width": time_width,
        "notebook": partial(time_notebook, args.housing),
    }
    with threadpool_limits(1):
        for part in args.parts or parts:
            parts[part]()
