"""The public tables that real_shifts.py runs on. docs/results.md says where they come from."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edrcore import read_table, split_by_column
from edrcore.tables.datasets.splits import InducedShift
from edrcore.tables.problem import Problem, Task
from edrcore.tables.schema.roles import Roles

N_TEST = 500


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

    def replicates(self, folder: str, seeds: range, size: int) -> Iterator[Problem]:
        table = read_table(Path(folder) / f"{self.file}.csv").drop(columns=list(self.leave_out))
        roles = Roles(self.target, self.task)
        if self.split is None:
            shift = InducedShift(table, roles)
            for seed in seeds:
                n_train = min(size, len(table) // 3)
                n_test = min(N_TEST, (len(table) - n_train) // 4)
                yield shift.draw(seed, position=(0.1, 0.9)[seed % 2], n_train=n_train, n_test=n_test)
            return
        column, train_value, test_value = self.split
        table = table.dropna(subset=self.target)
        for seed in seeds:
            shuffled = table.iloc[np.random.default_rng(seed).permutation(len(table))]
            sizes = np.where(shuffled[column] == train_value, size, N_TEST)
            some = shuffled[shuffled.groupby(column).cumcount() < sizes].reset_index(drop=True)
            yield split_by_column(some, roles, column=column, train_values=[train_value], test_values=[test_value])


VOICE = {"leave_out": ("subject#", "motor_UPDRS")}
HEART = ("heart_disease", "disease", "classification", ("ca", "thal"))
CASES = (
    Case("abalone", "rings"),
    Case("abalone", "shell_weight"),
    Case("auto_mpg", "mpg", leave_out=("car_name",)),
    Case("auto_mpg", "horsepower", leave_out=("car_name",)),
    Case("bike_sharing_hourly", "cnt", leave_out=("dteday",)),
    Case("california_housing", "median_house_value"),
    Case("communities", "ViolentCrimesPerPop", leave_out=("state",)),
    Case("concrete", "compressive_strength"),
    Case("cpusmall", "usr"),
    Case("diabetes", "progression"),
    Case("parkinsons_telemonitoring", "total_UPDRS", **VOICE),
    Case("wine_quality", "quality"),
    Case("wine_quality", "alcohol"),
    Case("breast_cancer", "malignant", "classification"),
    Case("german_credit", "bad_credit", "classification"),
    Case("heart_disease", "disease", "classification"),
    Case("ionosphere", "class", "classification"),
    Case("spambase", "spam", "classification"),
    Case("abalone", "rings", split=("sex", "F", "I")),
    Case("abalone", "shell_weight", split=("sex", "I", "M")),
    Case("auto_mpg", "mpg", leave_out=("car_name",), split=("cylinders", 4, 8)),
    Case("bike_sharing_hourly", "cnt", leave_out=("dteday",), split=("weathersit", 1, 3)),
    Case("bike_sharing_hourly", "cnt", leave_out=("dteday", "weekday"), split=("workingday", 1, 0)),
    Case("california_housing", "median_house_value", split=("ocean_proximity", "<1H OCEAN", "NEAR OCEAN")),
    Case("california_housing", "median_house_value", split=("ocean_proximity", "INLAND", "NEAR BAY")),
    Case("german_credit", "bad_credit", "classification", split=("personal_status_sex", "A93", "A92")),
    Case(*HEART, split=("hospital", "Cleveland", "Hungary")),
    Case(*HEART, split=("hospital", "Hungary", "Cleveland")),
    Case("parkinsons_telemonitoring", "total_UPDRS", **VOICE, split=("sex", 0, 1)),
    Case("wine_quality", "quality", split=("color", "white", "red")),
    Case("wine_quality", "quality", split=("color", "red", "white")),
    Case("wine_quality", "alcohol", split=("color", "white", "red")),
)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    return parser
