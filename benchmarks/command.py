"""A small `edr fit`, from start to exit, beside importing pandas and scikit-learn. Processor time, on one thread.

Run: python benchmarks/command.py [--rows 200] [--rounds 7]
"""

import argparse
import os
import resource
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from edrcore import make_example

EDR = "import sys; from edrcore.cli import main; sys.exit(main())"  # what the installed command runs


def seconds(arguments, folder):
    # An installed package has its bytecode ready, so the first round may write it.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", *arguments], cwd=folder, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    data = make_example(1, args.rows)
    fit = [EDR, "fit", "train.csv", "test.csv", "--target", data.target, "--out", "results"]
    with TemporaryDirectory() as folder:
        data.X.join(data.y).to_csv(Path(folder, "train.csv"), index=False)
        data.X_test.to_csv(Path(folder, "test.csv"), index=False)
        # They take turns, so that a slow spell hits both alike. The first round only warms the caches.
        pairs = [(seconds(fit, folder), seconds(["import pandas, sklearn"], folder)) for _ in range(args.rounds + 1)][
            1:
        ]
    ours, imports = map(median, zip(*pairs, strict=True))
    ratio = median(first / second for first, second in pairs)
    print(f"edr fit on {args.rows:,} + {args.rows:,} rows: {ours:.2f} s. Imports: {imports:.2f} s. Ratio: {ratio:.2f}")


if __name__ == "__main__":
    main()
