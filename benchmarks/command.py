"""`edr fit` and `edr check` from start to exit: CPU seconds on one thread, and peak memory, beside another checkout.

Run: python benchmarks/command.py [--baseline CHECKOUT] [--rows 2000 20000] [--cases numbers classes] [--rounds 3]

The rows are those of each file. `edr check` gets a later file of as many rows, and is set against `edr fit`.
"""

import argparse
import compileall
import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parents[1]
EDR = "import sys; from edrcore.cli import main; sys.exit(main())"  # what the installed command runs
FIT = ["fit", "train.csv", "test.csv", "--target", "y", "--learner", "flexible", "--out", "results"]
CHECK = ["check", "work.edr", "later.csv", "--out", "checked"]
CASES = ("numbers", "check", "classes")
CLASS_ROWS, N_CLASSES = 2000, 30


def mixed_table(n_rows, shift, seed):
    """An id, eight numbers, three categories, a date and a target. Three of the columns have missing values."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n_rows, 6)).round(4)).add_prefix("x")
    table["x0"] = (table["x0"] + shift).round(4)
    table["income"] = rng.lognormal(10 + shift / 4, 0.6, n_rows).round(2)
    table["age"] = rng.integers(18, 90, n_rows)
    region, trade = rng.integers(5, size=n_rows), rng.integers(12, size=n_rows)
    table["region"] = np.array(["north", "south", "east", "west", "centre"])[region]
    table["trade"] = [f"trade {letter}" for letter in np.array(list("abcdefghijkl"))[trade]]
    table["member"] = rng.choice(["yes", "no"], n_rows)
    table["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1500, size=n_rows), "D")
    signal = table["x0"] + np.sin(2 * table["x1"]) + table["x2"] * table["x3"] + np.log(table["income"])
    table["y"] = (signal + region / 3 + (trade % 3) / 2 + rng.normal(0, 0.5, n_rows)).round(4)
    for column in ("x4", "income", "trade"):
        table[column] = table[column].mask(rng.random(n_rows) < 0.05)
    table.insert(0, "id", [f"R{seed}-{number}" for number in rng.permutation(n_rows)])
    return table


def write_tables(folder, n_rows, n_classes=None):
    train = mixed_table(n_rows, shift=0, seed=0)
    if n_classes:
        train["y"] = pd.qcut(train["y"], n_classes, labels=[f"class {number}" for number in range(n_classes)])
    train.to_csv(Path(folder, "train.csv"), index=False)
    for seed, name in enumerate(("test.csv", "later.csv"), start=1):
        mixed_table(n_rows, shift=0.7, seed=seed).drop(columns="y").to_csv(Path(folder, name), index=False)


def installed(checkout, folder):
    """A copy of the package with its bytecode ready, as pip would leave it."""
    shutil.copytree(checkout / "edrcore", folder / "edrcore")
    compileall.compile_dir(folder, quiet=2)
    return folder


def cost(checkout, arguments, folder):
    """The CPU seconds and the peak megabytes of one command."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", EDR, *arguments]
    with Popen(command, cwd=folder, env=environment, stdout=DEVNULL, stderr=PIPE) as process:
        messages = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"edr {arguments[0]} failed:\n{messages}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(title, n_rows, args, *, n_classes=None, check=False):
    with TemporaryDirectory() as folder:
        ours = installed(HERE, Path(folder, "ours"))
        runs = {"fit": (ours, FIT)}
        if args.baseline and (n_classes or "numbers" in args.cases):
            runs["baseline"] = (installed(args.baseline, Path(folder, "theirs")), [*FIT[:-1], "baseline"])
        if check:
            runs |= {"fit --save": (ours, [*FIT, "--save", "work.edr"]), "check": (ours, CHECK)}
        # A child's peak memory starts from its parent's, so the tables are made in another process.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_tables, folder, n_rows, n_classes).result()
        # The commands take turns, so that a slow spell hits all alike.
        rounds = [[cost(*run, folder) for run in runs.values()] for _ in range(args.rounds)]
    costs = dict(zip(runs, np.median(rounds, axis=0), strict=True))
    figures = [f"{name} {seconds:.1f} s, {megabytes:.0f} MB" for name, (seconds, megabytes) in costs.items()]
    for over, under in (("fit", "baseline"), ("check", "fit")):
        if over in costs and under in costs:
            figures.append(f"{over} over {under} {costs[over][0] / costs[under][0]:.2f}")
    print(f"{title}:", "; ".join(figures), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--baseline", type=Path, help="another checkout (default: none)")
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 20_000, 200_000])
    parser.add_argument("--cases", choices=CASES, nargs="+", default=CASES)
    parser.add_argument("--rounds", type=int, default=1, help="of which the median is given")
    parser.add_argument("--tables", type=Path, help="only write the files of the first size here, for a profiler")
    args = parser.parse_args()
    if args.tables:
        args.tables.mkdir(parents=True, exist_ok=True)
        write_tables(args.tables, args.rows[0], N_CLASSES if args.cases == ["classes"] else None)
        return
    if {"numbers", "check"} & set(args.cases):
        for n_rows in args.rows:
            measure(f"{n_rows:,} rows", n_rows, args, check="check" in args.cases)
    if "classes" in args.cases:
        measure(f"{N_CLASSES} classes, {CLASS_ROWS:,} rows", CLASS_ROWS, args, n_classes=N_CLASSES)


if __name__ == "__main__":
    main()
