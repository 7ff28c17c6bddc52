"""One fit with everything that the app, the command line and the report show about it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, generator
from edrcore.data.problem import Note, Problem, Task
from edrcore.diagnostics.report import Report, diagnose
from edrcore.diagnostics.simulation import Draw, Truth, simulate
from edrcore.estimators import DEFAULT_LAM, DEFAULT_RESTARTS, EDRClassifier, EDREstimator, EDRRegressor
from edrcore.evaluation.metrics import METRICS, Metric, mean_error
from edrcore.model import LinearModel, RegressionLoss
from edrcore.progress import Progress, part_of, silent
from edrcore.solver.linear import scores_of
from edrcore.solver.search import Starts
from edrcore.solver.solution import Refit
from edrcore.weights.estimate import weights_from_encoded

FORMS = {
    "auto": "automatic (our default, not the paper's), a linear model on all features, "
    "fitted to what the weighted model and a forest predict for the test rows",
    "all": "a linear model on all features, fitted with the projection's weights",
    "projected": "the paper's JP({k}), a linear model on the projection alone",
}


@dataclass(frozen=True)
class Settings:
    n_components: int = 1
    lam: float | Literal["cv"] = DEFAULT_LAM
    n_restarts: int = DEFAULT_RESTARTS
    refit: Refit = "auto"
    loss: RegressionLoss = "squared"  # classes always use logistic loss
    starts: Starts = "screened"
    random_state: int = 0

    def estimator(self, task: Task) -> EDREstimator:
        options = dict(vars(self))
        if task == "regression":
            return EDRRegressor(**options)
        del options["loss"]
        return EDRClassifier(**options)


@dataclass(frozen=True)
class Score:
    """Errors on the test rows that have labels. No fit saw those labels."""

    metric: Metric
    n_rows: int
    final: float
    projected: float
    unweighted: float


@dataclass(frozen=True, eq=False)
class Analysis:
    problem: Problem
    settings: Settings
    estimator: EDREstimator
    final: LinearModel
    projected: LinearModel  # the paper's JP(K)
    unweighted: LinearModel
    predictions: pd.DataFrame  # the final model's, for each test row
    train_coordinates: Floats  # (n, K)
    test_coordinates: Floats
    projected_coef: Floats  # (K + 1, C): the paper's model on those coordinates
    full_weights: Floats  # uLSIF on all features, for comparison
    scores: tuple[Score, ...]  # the headline metric first; empty without test labels

    @property
    def form(self) -> str:
        return FORMS[self.settings.refit].format(k=self.settings.n_components)

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys((*self.problem.notes, *self.estimator.notes_)))


def analyse(problem: Problem, settings: Settings, progress: Progress = silent) -> Analysis:
    estimator = settings.estimator(problem.task)
    estimator.fit(problem.X, problem.y, problem.X_test, groups=problem.groups, progress=part_of(progress, 0, 0.9))
    solution = estimator._solution
    encoder, target = estimator._model.encoder, estimator._model.target
    sample = estimator._model.sample(problem.X, problem.y, problem.X_test, problem.groups)
    coefs = solution.coef, solution.projected_coef, solution.unweighted_coef
    test_scores = [scores_of(sample.test, coef) for coef in coefs]

    scores = []
    if problem.y_test is not None and (known := problem.y_test.notna().to_numpy()).any():
        for metric in METRICS[problem.task]:
            errors = (mean_error(metric, target, each[known], problem.y_test[known]) for each in test_scores)
            scores.append(Score(metric, int(known.sum()), *errors))

    final, projected, unweighted = (LinearModel(encoder, target, coef) for coef in coefs)
    A = solution.projection
    return Analysis(
        problem=problem,
        settings=settings,
        estimator=estimator,
        final=final,
        projected=projected,
        unweighted=unweighted,
        predictions=final.predictions(problem.X_test),
        train_coordinates=sample.train @ A,
        test_coordinates=sample.test @ A,
        projected_coef=np.vstack([A.T @ projected.coef[:-1], projected.coef[-1]]),
        full_weights=weights_from_encoded(sample.train, sample.test, "ulsif", generator(settings.random_state)),
        scores=tuple(scores),
    )


def diagnose_analysis(analysis: Analysis, progress: Progress = silent) -> Report:
    problem = analysis.problem
    return diagnose(analysis.estimator, problem.X, problem.y, problem.X_test, groups=problem.groups, progress=progress)


def simulate_analysis(analysis: Analysis, draw: Draw, progress: Progress = silent) -> Truth:
    problem, rng = analysis.problem, generator(analysis.settings.random_state)
    return simulate(
        draw, analysis.final, analysis.estimator.components_.T, METRICS[problem.task][0], len(problem.y), rng
    )
