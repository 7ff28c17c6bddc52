"""A study on two cores against one, through the command itself, start-up included. Each worker has one BLAS thread.

python benchmarks/study_cores.py [REPEATS]
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

EDR = (sys.executable, "-c", "import sys, edrcore.cli; sys.exit(edrcore.cli.main())")
TARGET = 1.7


def timed(repeats: str, jobs: int) -> tuple[float, bytes]:
    with TemporaryDirectory() as out:
        command = [*EDR, "study", "examples", "--repeats", repeats, "--jobs", str(jobs), "--out", out]
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - began, Path(out, "results.csv").read_bytes()


if __name__ == "__main__":
    repeats = sys.argv[1] if len(sys.argv) > 1 else "12"
    (one, serial), (two, parallel) = timed(repeats, 1), timed(repeats, 2)
    print(f"edr study examples --repeats {repeats}: {one:.1f} s on one core, {two:.1f} s on two")
    print(f"{one / two:.2f} times faster (target {TARGET}); results {'equal' if serial == parallel else 'DIFFER'}")
