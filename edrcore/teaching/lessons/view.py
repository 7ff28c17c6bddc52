"""What every lesson draws: y against one axis, with the training rows' weights and a model's predictions."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.estimators import EDREstimator
from edrcore.methods.sample import Sample
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.objective import ScoredProjection
from edrcore.methods.target import Target
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.tables.problem import Problem

N_ROWS = 200
CLEAR_GAP = 1.15  # errors closer than this ratio are called the same


@dataclass(frozen=True, eq=False)
class View:
    axis: str
    train_x: Floats
    train_y: Floats
    weights: Floats  # mean 1
    test_x: Floats
    test_y: Floats  # for drawing and scoring only
    predictions: Floats  # for the test rows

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
class Panel:
    title: str
    view: View
    note: str  # the number that the lesson compares, beside the test error

    @classmethod
    def with_rows(cls, title: str, view: View) -> "Panel":
        return cls(title, view, f"counts as {rows(view.effective_rows)}")


@dataclass(frozen=True)
class Reading:
    """What a picture shows, and the numbers that say so."""

    conclusion: str
    evidence: str


def along_feature(problem: Problem, feature: str, weights: Floats, predictions: Floats) -> View:
    train_x, test_x = problem.X[feature].to_numpy(), problem.X_test[feature].to_numpy()
    return _view(problem, feature, train_x, test_x, weights, predictions)


def along_direction(problem: Problem, target: Target, sample: Sample, evaluation: ScoredProjection) -> View:
    """The rows as the objective saw them at one direction, with the weights and the line that it found there."""
    train, test = sample.train @ evaluation.projection, sample.test @ evaluation.projection
    predictions = target.labels(scores_of(test, evaluation.coef))
    return _view(problem, "Along the direction", train[:, 0], test[:, 0], evaluation.weights, predictions)


def fit_along_feature(problem: Problem, feature: str, model: EDREstimator) -> View:
    return along_feature(problem, feature, model.weights_, model.predict(problem.X_test))


def fit_along_direction(problem: Problem, model: EDREstimator) -> View:
    train, test = (model.transform(X)[:, 0] for X in (problem.X, problem.X_test))
    return _view(problem, "Chosen direction", train, test, model.weights_, model.predict(problem.X_test))


def direction_name(model: EDREstimator) -> str:
    shares = model.components_[0] ** 2
    name = str(model.encoded_names_[shares.argmax()])
    if shares.max() > 0.98:
        return name
    return f"mostly {name}" if shares.max() > 0.5 else "a mix of features"


def beats(error: float, baseline: float) -> bool:
    """Whether `error` is clearly the lower, in the two decimals that the lessons show."""
    return round(error, 2) * CLEAR_GAP < round(baseline, 2)


def compare(error: float, baseline: float) -> str:
    """Words that fit between two errors."""
    if beats(error, baseline):
        return "better than"
    return "worse than" if beats(baseline, error) else "about the same as"


def against(unweighted_error: float) -> str:
    """Ends a sentence on test errors with their baseline."""
    return f", against {unweighted_error:.2f} with no weights."


def rows(count: float) -> str:
    return "1 row" if round(count) == 1 else f"{count:.0f} rows"


def _view(problem: Problem, axis: str, train_x: Floats, test_x: Floats, weights: Floats, predictions: Floats) -> View:
    return View(axis, train_x, problem.y.to_numpy(), weights, test_x, np.asarray(problem.y_test), predictions)
