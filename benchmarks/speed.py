"""The library's speed on Example 1, each figure beside its yardstick, in processor time on one thread.

Run: python benchmarks/speed.py [fit] [gradient] [verdict] [width] [flexible] [rows] [--beside CHECKOUT]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import autograd.numpy as anp
import numpy as np
from autograd import value_and_grad
from threadpoolctl import threadpool_limits

from edrcore import EDRRegressor, make_example
from edrcore.methods.solver.objective import Objective, Tuning
from edrcore.methods.solver.subspaces import random_basis
from edrcore.model.encoding import encode

HERE = Path(__file__).resolve().parent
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
    sample = encode(make_example(1, n_rows, n_nuisance=width - 2))[1]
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

    objective, A = objective_on(10_000)
    u, v = objective.sample.train @ A, objective.sample.test @ A
    exponent = -((np.vstack([u, v]) - v[objective.centre_rows].T) ** 2) / (2 * TUNING.sigma**2)
    exps = [partial(np.exp, values, out=np.empty_like(values)) for values in (exponent, exponent.astype(np.float32))]
    ours, double, single = side_by_side(lambda: objective.with_gradient(A, TUNING)[1](), *exps)
    print(f"The same, 10,000 rows: {1e3 * ours:.1f} ms")
    print(f"  {ours / double:.1f} times np.exp on its kernels in double precision, and {ours / single:.1f} in single")


def alone(steps, n_rows, width=12, checkout=HERE.parent, rounds=1, **options):
    """Each step's seconds, and the peak memory up to its end, from a fresh process."""
    case = json.dumps({"steps": steps, "n_rows": n_rows, "width": width, "rounds": rounds, **options})
    command, environment = [sys.executable, HERE / "one_fit.py", case], os.environ | {"PYTHONPATH": str(checkout)}
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def fit_and_verdict(n_rows, **options):
    found = alone(["fit", "verdict"], n_rows, **options)
    return found["fit"] + found["verdict"]


def time_verdict(beside=None):
    for kind, classes in (("regression", False), ("classes", True)):
        theirs = beside and fit_and_verdict(1000, classes=classes, checkout=beside, rounds=3)
        for learner in ("linear", "flexible"):
            ours = fit_and_verdict(1000, classes=classes, learner=learner, rounds=3)
            ratio = f"; {ours / theirs:.2f} times the other checkout's linear {theirs:.2f} s" if theirs else ""
            print(f"Fit and verdict, 1,000 rows, {kind}, {learner}: {ours:.2f} s{ratio}")


def time_width():
    narrow, wide = (fit_and_verdict(2000, width=width) for width in (200, 2000))
    print(f"Fit and verdict, 2,000 rows: {narrow:.1f} s at 200 columns and {wide:.1f} s at 2,000")
    print(f"  Ten times the columns takes {wide / narrow:.1f} times as long")


def time_flexible():
    for n_rows, rounds in ((2000, 3), (100_000, 1)):
        yardstick = alone(["fit", "boosting"], n_rows, 50, rounds=rounds)
        ours = alone(["fit"], n_rows, 50, learner="flexible", rounds=rounds)
        print(
            f"Flexible fit, {n_rows:,} rows x 50: {ours['fit']:.1f} s and {ours['fit MB']:.0f} MB; "
            f"{ours['fit'] / (yardstick['fit'] + yardstick['boosting']):.1f} times the linear fit "
            f"({yardstick['fit']:.1f} s) plus default boosting ({yardstick['boosting']:.1f} s)"
        )


def time_rows():
    for name, options, steps in (
        ("Linear", {}, ["fit", "intervals", "adapt"]),
        ("Linear, classes", {"classes": True}, ["fit", "adapt"]),
        ("Flexible", {"learner": "flexible"}, ["fit", "intervals", "adapt"]),
    ):
        small, large = (alone(steps, n_rows, 50, **options) for n_rows in (10_000, 100_000))
        print(f"{name}, 50 columns, from 10,000 to 100,000 rows")
        for step in steps:
            print(
                f"  {step}: {small[step]:.2f} to {large[step]:.2f} s ({large[step] / small[step]:.1f} times), "
                f"{small[f'{step} MB']:.0f} to {large[f'{step} MB']:.0f} MB"
            )


PARTS = {
    "fit": time_fit,
    "gradient": time_gradient,
    "verdict": time_verdict,
    "width": time_width,
    "flexible": time_flexible,
    "rows": time_rows,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="another checkout, for the part 'verdict'")
    args = parser.parse_args()
    parts = PARTS | {"verdict": partial(time_verdict, args.beside)}
    with threadpool_limits(1):
        for part in args.parts or parts:
            parts[part]()
