"""What every lesson draws: y against one axis, with the training rows' weights and a model's predictions."""

from dataclasses import dataclass

import numpy as np

from edrcore.analysis import Analysis
from edrcore.arrays import Floats
from edrcore.data.problem import Problem
from edrcore.model import Target
from edrcore.solver.linear import scores_of
from edrcore.solver.objective import Evaluation
from edrcore.solver.sample import Sample
from edrcore.weights.kernel import effective_sample_size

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


def along_feature(problem: Problem, feature: str, weights: Floats, predictions: Floats) -> View:
    train_x, test_x = problem.X[feature].to_numpy(), problem.X_test[feature].to_numpy()
    return _view(problem, feature, train_x, test_x, weights, predictions)


def along_direction(problem: Problem, target: Target, sample: Sample, evaluation: Evaluation) -> View:
    """The rows as the objective saw them at one direction, with the weights and the line that it found there."""
    train, test = sample.train @ evaluation.projection, sample.test @ evaluation.projection
    predictions = target.predictions(scores_of(test, evaluation.coef))
    return _view(problem, "Position along the direction", train[:, 0], test[:, 0], evaluation.weights, predictions)


def along_fitted_direction(analysis: Analysis) -> View:
    train, test = analysis.train_coordinates[:, 0], analysis.test_coordinates[:, 0]
    weights, predictions = analysis.estimator.weights_, analysis.predictions["prediction"].to_numpy()
    return _view(analysis.problem, "Chosen direction", train, test, weights, predictions)


def compare(error: float, baseline: float) -> str:
    """Words that fit between two errors."""
    if error * CLEAR_GAP < baseline:
        return "better than"
    return "worse than" if error > baseline * CLEAR_GAP else "about the same as"


def rows(count: float) -> str:
    return "1 row" if round(count) == 1 else f"{count:.0f} rows"


def _view(problem: Problem, axis: str, train_x: Floats, test_x: Floats, weights: Floats, predictions: Floats) -> View:
    return View(axis, train_x, problem.y.to_numpy(), weights, test_x, np.asarray(problem.y_test), predictions)
