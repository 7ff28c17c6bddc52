"""The real tables that come with scikit-learn, and a sample pair of files made from one of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd

from edrcore.tables.datasets.splits import induce_shift
from edrcore.tables.problem import Task
from edrcore.tables.schema.roles import Roles


@dataclass(frozen=True)
class BundledTable:
    title: str
    target: str
    task: Task
    credit: str
    load: Callable[[], pd.DataFrame]

    @property
    def roles(self) -> Roles:
        return Roles(self.target, self.task)


def _frame(name: str, **options: bool) -> pd.DataFrame:
    from sklearn import datasets  # slow to import, and the first page does not need it

    return getattr(datasets, f"load_{name}")(as_frame=True, **options).frame


def _diabetes() -> pd.DataFrame:
    table = _frame("diabetes", scaled=False)
    blood = ["cholesterol", "ldl", "hdl", "cholesterol / hdl", "log triglycerides", "glucose"]
    table = table.set_axis(["age", "sex", "bmi", "blood pressure", *blood, "progression"], axis=1)
    return table.astype({"age": int, "sex": int, "progression": int})


def _with_class_names(name: str, target: str, *classes: str) -> pd.DataFrame:
    table = _frame(name)
    return table.assign(**{target: table["target"].map(dict(enumerate(classes)))}).drop(columns="target")


BUNDLED = {
    "diabetes": BundledTable(
        "Diabetes: progression after one year",
        "progression",
        "regression",
        "Efron, Hastie, Johnstone and Tibshirani (2004), as bundled with scikit-learn",
        _diabetes,
    ),
    "breast_cancer": BundledTable(
        "Breast cancer: benign or malignant",
        "diagnosis",
        "classification",
        "Wolberg, Street and Mangasarian (1995), as bundled with scikit-learn",
        partial(_with_class_names, "breast_cancer", "diagnosis", "malignant", "benign"),
    ),
    "wine": BundledTable(
        "Wine: which of three cultivars",
        "cultivar",
        "classification",
        "Forina and others, PARVUS, as bundled with scikit-learn",
        partial(_with_class_names, "wine", "cultivar", "cultivar 1", "cultivar 2", "cultivar 3"),
    ),
}


def sample_files() -> tuple[bytes, bytes]:
    """Training and test CSVs from the diabetes table, with an induced shift. The target is "progression".

    The test file keeps its labels, so that whoever tries the pair can see whether the verdict was right.
    """
    table = _diabetes()
    table["sex"] = table["sex"].map({1: "A", 2: "B"})  # the source does not say which is which
    table.insert(0, "patient_id", [f"P{number:03}" for number in range(1, len(table) + 1)])
    problem = induce_shift(table, "progression", n_train=200, n_test=100)
    parts = (table.merge(pd.DataFrame(ids)) for ids in (problem.train_ids, problem.test_ids))
    train, test = (part.to_csv(index=False, lineterminator="\n").encode() for part in parts)
    return train, test
