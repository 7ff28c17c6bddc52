"""Test error on Example 1, and how often the built-in examples get their right verdict."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import ortho_group
from tables import argument_parser

from edrcore import EDRRegressor, diagnose, make_example
from edrcore.tables.datasets.examples import EXAMPLES

SIZES = ((50, False), (100, False), (200, False), (200, True))
VERDICT_CASES = (("1", 1), ("1", 2), ("1", 3), ("2", 1), ("no-shift", 1), ("no-overlap", 1))


def errors(n_rows, seed, rotated):
    """On the third of the test rows that no fit saw."""
    problem = make_example(1, n_rows, random_state=seed)
    turn = ortho_group.rvs(12, random_state=seed) if rotated else np.eye(12)
    problem = replace(problem, X=problem.X @ turn, X_test=problem.X_test @ turn)
    shown, held = np.split(np.random.default_rng(0).permutation(n_rows), [2 * n_rows // 3])
    auto, projected = (
        EDRRegressor(refit=refit).fit(problem.X, problem.y, problem.X_test.iloc[shown])
        for refit in ("auto", "projected")
    )
    models = {"unweighted": auto.unweighted_, "auto": auto, "projected": projected}
    return {
        name: (each.predict(problem.X_test) - problem.y_test).iloc[held].abs().mean() for name, each in models.items()
    }


def verdict(example, k, seed):
    problem = EXAMPLES[example].make(200, random_state=seed)
    model = EDRRegressor(k, random_state=seed).fit(problem.X, problem.y, problem.X_test)
    return diagnose(model, problem.X, problem.y, problem.X_test).verdict.value


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("part", choices=["errors", "verdicts"])
    parser.add_argument("--seeds", type=int, default=50)
    args = parser.parse_args()
    run, seeds = Parallel(args.jobs), range(args.first_seed, args.first_seed + args.seeds)
    if args.part == "errors":
        for n_rows, rotated in SIZES:
            means = pd.DataFrame(run(delayed(errors)(n_rows, seed, rotated) for seed in seeds)).mean()
            print(f"N = {n_rows}{', rotated' * rotated}", means.round(3).to_dict(), flush=True)
        return
    for example, k in VERDICT_CASES:
        counts = Counter(run(delayed(verdict)(example, k, seed) for seed in seeds))
        print(f"{EXAMPLES[example].title}, K = {k}", dict(counts), flush=True)


if __name__ == "__main__":
    main()
