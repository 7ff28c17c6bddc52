"""What every lesson draws: y against one axis, with the training rows' weights and a model's predictions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from edrcore.arrays import Floats
from edrcore.estimators import EDREstimator
from edrcore.methods.solver.subspaces import projection_name
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.results import Settings
from edrcore.tables.names import counted
from edrcore.tables.problem import Problem

N_ROWS = 200
CLEAR_RATIO = 1.15  # errors closer than this ratio are called the same


@dataclass(frozen=True, eq=False)
class View:
    axis: str
    train_x: Floats
    train_y: Floats
    weights: Floats  # mean 1
    test_x: Floats
    test_y: Floats  # for drawing and scoring only
    predictions: Floats  # for the test rows

    @classmethod
    def of(cls, problem: Problem, feature: str, weights: Floats, predictions: Floats) -> "View":
        train, test = (problem.X[feature].to_numpy(), problem.y.to_numpy()), problem.X_test[feature].to_numpy()
        return cls(feature, *train, weights, test, np.asarray(problem.y_test), predictions)

    @property
    def effective_rows(self) -> float:
        return effective_sample_size(self.weights)

    @property
    def error(self) -> float:
        """Mean absolute error on the test rows."""
        return float(np.abs(self.predictions - self.test_y).mean())

    @property
    def share_beyond(self) -> float:
        """Of the test rows, outside the training rows' range on this axis."""
        return float(np.mean((self.test_x < self.train_x.min()) | (self.test_x > self.train_x.max())))

    @property
    def line(self) -> tuple[float, float] | None:
        """Slope and intercept, unless the model also uses something other than this axis."""
        slope, intercept = np.polyfit(self.test_x, self.predictions, 1)
        straight = np.allclose(slope * self.test_x + intercept, self.predictions, atol=1e-8)
        return (float(slope), float(intercept)) if straight else None


@dataclass(frozen=True, eq=False)
class Side:
    title: str
    view: View
    note: str  # the number that the lesson compares, beside the test error

    @classmethod
    def with_rows(cls, title: str, view: View) -> "Side":
        return cls(title, view, f"counts as {rows(view.effective_rows)}")


@dataclass(frozen=True)
class Takeaway:
    """What a picture shows, and the numbers that say so."""

    conclusion: str
    evidence: str


@dataclass(frozen=True, eq=False)
class LessonFit:
    """A fit through the public estimator alone, scored on the test labels that it never saw."""

    problem: Problem
    settings: Settings
    model: EDREstimator

    @classmethod
    def of(cls, problem: Problem, settings: Settings) -> "LessonFit":
        return cls(problem, settings, settings.estimator(problem.task).fit(problem.X, problem.y, problem.X_test))

    def again(self, problem: Problem | None = None, **changes: Any) -> "LessonFit":
        """The same fit on other rows, or with some settings changed."""
        return LessonFit.of(problem or self.problem, replace(self.settings, **changes))

    def along(self, feature: str) -> View:
        return View.of(self.problem, feature, self.model.weights_, self.model.predict(self.problem.X_test))

    @property
    def view(self) -> View:
        """Along its own direction."""
        train, test = (self.model.transform(X)[:, 0] for X in (self.problem.X, self.problem.X_test))
        return replace(self.along(self.problem.X.columns[0]), axis="Chosen direction", train_x=train, test_x=test)

    @property
    def unweighted(self) -> "LessonFit":
        return replace(self, model=self.model.unweighted_)

    @property
    def error(self) -> float:
        return self.along(self.problem.X.columns[0]).error

    @property
    def direction(self) -> str:
        return projection_name(self.model.components_.T, self.model.encoded_names_)

    def beside_unweighted(self, first: View, second: View) -> str:
        errors = f"The test errors are {first.error:.2f} and {second.error:.2f}"
        return f"{errors}, against {self.unweighted.error:.2f} with no weights."


def beats(error: float, baseline: float) -> bool:
    """Whether `error` is clearly the lower, in the two decimals that the lessons show."""
    return round(error, 2) * CLEAR_RATIO < round(baseline, 2)


def compare(error: float, baseline: float) -> str:
    """Words that fit between two errors."""
    if beats(error, baseline):
        return "better than"
    return "worse than" if beats(baseline, error) else "about the same as"


def rows(count: float) -> str:
    return counted(round(count), "row")
