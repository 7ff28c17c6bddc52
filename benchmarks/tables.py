"""The public tables that the accuracy and verdict benchmarks run on. docs/results.md says where they come from."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edrcore import read_table, split_by_column
from edrcore.data.datasets.splits import InducedShift
from edrcore.data.problem import Problem, Task
from edrcore.data.schema.roles import Roles

N_TRAIN, N_TEST = 200, 300


@dataclass(frozen=True)
class Case:
    file: str
    target: str
    task: Task = "regression"
    leave_out: tuple[str, ...] = ()  # other outcomes and identifiers
    split: tuple[str, object, object] | None = None  # column, training value, test value; None induces a shift

    @property
    def name(self) -> str:
        shift = f", {self.split[1]} to {self.split[2]}" if self.split else ""
        return f"{self.file}: {self.target}{shift}"

    def replicates(self, folder: Path, seeds: range) -> Iterator[Problem]:
        table = read_table(folder / f"{self.file}.csv").drop(columns=list(self.leave_out))
        roles = Roles(self.target, self.task)
        if self.split is None:
            shift = InducedShift(table, roles)
            for seed in seeds:
                n_train = min(N_TRAIN, len(table) // 3)
                n_test = min(N_TEST, (len(table) - n_train) // 4)
                yield shift.draw(seed, position=(0.1, 0.9)[seed % 2], n_train=n_train, n_test=n_test)
            return
        column, train_value, test_value = self.split
        table = table.dropna(subset=self.target)
        for seed in seeds:
            shuffled = table.iloc[np.random.default_rng(seed).permutation(len(table))]
            sizes = np.where(shuffled[column] == train_value, N_TRAIN, N_TEST)
            some = shuffled[shuffled.groupby(column).cumcount() < sizes].reset_index(drop=True)
            yield split_by_column(some, roles, column=column, train_values=[train_value], test_values=[test_value])


REGRESSIONS = (
    Case("abalone", "rings"),
    Case("auto_mpg", "mpg", leave_out=("car_name",)),
    Case("bike_sharing_hourly", "cnt", leave_out=("dteday",)),
    Case("california_housing", "median_house_value"),
    Case("communities", "ViolentCrimesPerPop", leave_out=("state",)),
    Case("concrete", "compressive_strength"),
    Case("cpusmall", "usr"),
    Case("diabetes", "progression"),
    Case("parkinsons_telemonitoring", "total_UPDRS", leave_out=("subject#", "motor_UPDRS")),
    Case("wine_quality", "quality"),
)


def parse_arguments(description: str | None, repeats: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="folder of the public tables; without it, synthetic data only")
    parser.add_argument("--repeats", type=int, default=repeats, help="seeds for each real table")
    parser.add_argument("--seeds", type=int, default=50, help="seeds for each synthetic case")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    return parser.parse_args()
