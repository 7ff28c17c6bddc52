"""Time uLSIF against densratio's and KMM against skada's, side by side on one thread, then every method at full size.

Run: python benchmarks/weights.py [ulsif] [kmm] [large]
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable

import densratio
import numpy as np
from skada import KMMReweightAdapter
from sklearn.metrics.pairwise import rbf_kernel
from threadpoolctl import threadpool_limits

from edrcore.arrays import Floats
from edrcore.methods.weights.estimate import METHODS, importance_weights
from edrcore.methods.weights.kernel import effective_sample_size, mean_one
from edrcore.methods.weights.kernel_ratio import N_CENTRES, SIGMA_GRID
from edrcore.methods.weights.ulsif import GAMMA_GRID
from edrcore.methods.weights.validation import N_FOLDS

SHIFT = 0.5  # of the first three features' means
DENSRATIO_GRID = np.logspace(-3, 1, 9)  # its default, for both settings


def tables(n_rows: int, width: int = 12) -> tuple[Floats, Floats, Floats]:
    """Training rows, test rows and the exact weights. Columns are standardised, as the other libraries need."""
    train, test = np.random.default_rng(0).normal(size=(2, n_rows, width))
    test[:, :3] += SHIFT
    exact = mean_one(np.exp(SHIFT * train[:, :3].sum(axis=1)))
    scale = np.vstack([train, test]).std(axis=0)
    return train / scale, test / scale, exact


def timed(work: Callable[[], Floats], runs: int = 1) -> tuple[float, Floats]:
    """The median CPU time, which other work on the machine disturbs least, and the weights."""
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        weights = work()
        seconds.append(time.process_time() - start)
    return float(np.median(seconds)), mean_one(weights)


def miss(weights: Floats, exact: Floats) -> float:
    return float(np.sqrt(np.mean((weights - exact) ** 2)))


def compare_ulsif() -> None:
    train, test, exact = tables(1_000)
    ours = timed(lambda: importance_weights(train, test, "ulsif"), runs=15)
    theirs = timed(lambda: densratio.uLSIF(test, train, verbose=False).compute_density_ratio(train))
    print("uLSIF with validation, 1,000 + 1,000 rows, 12 features")
    print(f"  edrcore's grid: σ {SIGMA_GRID} × the data's spread, γ {GAMMA_GRID}, {N_CENTRES} centres, {N_FOLDS} folds")
    print(f"  densratio's grid: σ and γ each {', '.join(f'{v:.2g}' for v in DENSRATIO_GRID)}, leave-one-out")
    for name, (seconds, weights) in {"edrcore": ours, "densratio": theirs}.items():
        print(f"  {name:10}{seconds:8.3f} s   RMS miss of the exact weights {miss(weights, exact):.2f}")
    print(f"  {theirs[0] / ours[0]:.0f} times faster (target 50); flat weights miss by {exact.std():.2f}")


def compare_kmm() -> None:
    train, test, _ = tables(5_000)
    rows, domains = np.vstack([train, test]), np.repeat([1, -1], len(train))
    ours = timed(lambda: importance_weights(train, test, "kmm"), runs=5)
    theirs = timed(lambda: KMMReweightAdapter().fit(rows, sample_domain=domains).source_weights_)
    # Both use scikit-learn's default kernel, exp(-|x - z|² / features).
    within, across, constant = rbf_kernel(train), rbf_kernel(train, test).mean(axis=1), rbf_kernel(test).mean()

    def mmd(weights: Floats) -> float:
        shares = weights / len(weights)
        return float(np.sqrt(shares @ within @ shares - 2 * shares @ across + constant))

    print("KMM, 5,000 + 5,000 rows, 12 features")
    for name, (seconds, weights) in {"edrcore": ours, "skada": theirs}.items():
        kept = effective_sample_size(weights)
        print(f"  {name:10}{seconds:8.3f} s   exact MMD {mmd(weights):.4f}   {kept:,.0f} effective rows")
    print(f"  {theirs[0] / ours[0]:.0f} times faster (target 10); flat weights leave {mmd(np.ones(len(train))):.4f}")


def time_large() -> None:
    train, test, exact = tables(100_000, width=50)
    print(f"100,000 + 100,000 rows, 50 features; flat weights miss by {exact.std():.2f}")
    for method in METHODS:
        tracemalloc.start()
        seconds, weights = timed(lambda method=method: importance_weights(train, test, method))
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"  {method:10}{seconds:8.1f} s   {peak:4.0f} MB beyond the tables   RMS miss {miss(weights, exact):.2f}")


PARTS = {"ulsif": compare_ulsif, "kmm": compare_kmm, "large": time_large}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    with threadpool_limits(1):
        for part in parser.parse_args().parts or PARTS:
            PARTS[part]()
