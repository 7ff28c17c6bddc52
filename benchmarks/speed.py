"""The solver's speed, each figure beside its yardstick, on one thread.

Run: python benchmarks/speed.py [fit] [gradient] [rows] [width]
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import autograd.numpy as anp
import numpy as np
from autograd import value_and_grad
from threadpoolctl import threadpool_limits

from edrcore import EDRClassifier, EDRRegressor, diagnose, make_example
from edrcore.core.coding import encode
from edrcore.solver.objective import Objective, Tuning
from edrcore.solver.starts import screened_starts
from edrcore.solver.subspaces import random_basis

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


def fit_alone(n_rows, width, classes):
    """In a process of its own, so that the peak memory is this fit's."""
    threadpool_limits(1)
    X, y, X_test = example(n_rows, width)
    model, y = (EDRClassifier(), y > 0.6) if classes else (EDRRegressor(), y)
    fit = seconds(lambda: model.fit(X, y, X_test).predict(X_test))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return fit, peak, seconds(lambda: diagnose(model, X, y, X_test))


def report_fit(n_rows, width, classes=False):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        fit, peak, checks = pool.submit(fit_alone, n_rows, width, classes).result()
    kind = "classes" if classes else "regression"
    print(f"{n_rows:,} + {n_rows:,} rows x {width}, {kind}: fit {fit:.1f} s, {peak:.0f} MB; diagnose {checks:.1f} s")
    return fit


def time_rows():
    for classes in (False, True):
        small, large = (report_fit(n_rows, 50, classes) for n_rows in (10_000, 100_000))
        print(f"Ten times the rows takes {large / small:.1f} times as long")


def time_width():
    for width in (100, 1000):
        objective, _ = objective_on(2000, width)
        rng = np.random.default_rng(0)
        screen = seconds(partial(screened_starts, objective, None, 1, 4, rng), 3)
        print(f"Screening {width} features: {screen:.2f} s")
        report_fit(2000, width)


PARTS = {"fit": time_fit, "gradient": time_gradient, "rows": time_rows, "width": time_width}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    with threadpool_limits(1):
        for part in parser.parse_args().parts or PARTS:
            PARTS[part]()
