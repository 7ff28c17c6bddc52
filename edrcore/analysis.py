"""One fit with everything that the app, the command line and the report show about it."""

import math
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from edrcore.arrays import Floats
from edrcore.assess.diagnose import diagnose
from edrcore.assess.report import Report
from edrcore.assess.simulation import Draw, Truth, simulate
from edrcore.estimators import DEFAULT_LAM, DEFAULT_RESTARTS, EDRClassifier, EDREstimator, EDRRegressor
from edrcore.evaluation.metrics import METRICS, Metric, mean_error, metric_for
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED, LearnerName, Refit
from edrcore.methods.solver.search import Starts
from edrcore.methods.target import RegressionLoss, Target
from edrcore.progress import Progress, part_of, silent
from edrcore.tables.problem import Note, Problem, Task
from edrcore.training import Training

FORMS = {
    "auto": "automatic (our default, not the paper's), a linear model on all features, "
    "fitted to what the weighted model and a forest predict for the test rows",
    "all": "a linear model on all features, fitted with the projection's weights",
    "projected": "the paper's JP({k}), a linear model on the projection alone",
}
FLEXIBLE = "flexible: a weighted line, curves, a forest and gradient boosting, averaged by how well each predicts"


@dataclass(frozen=True)
class Settings:
    n_components: int = 1
    lam: float | Literal["cv"] = DEFAULT_LAM
    n_restarts: int = DEFAULT_RESTARTS
    refit: Refit = "auto"
    loss: RegressionLoss = "squared"  # classes always use logistic loss
    starts: Starts = "screened"
    random_state: int = 0
    learner: LearnerName = "linear"  # `refit` and `loss` apply to this one only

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
    predictions: pd.DataFrame  # the reweighted model's, for each test row
    train_coordinates: Floats  # (n, K)
    test_coordinates: Floats
    full_weights: Floats  # uLSIF on all features, for comparison; for the rows `training.rows`
    scores: tuple[Score, ...]  # the default metric first; empty without test labels

    @property
    def training(self) -> Training:
        return self.estimator.model_.training

    @property
    def target(self) -> Target:
        return self.training.coding.target

    @property
    def form(self) -> str:
        settings = self.settings
        return FORMS[settings.refit].format(k=settings.n_components) if settings.learner == "linear" else FLEXIBLE

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys((*self.problem.notes, *self.estimator.notes_)))

    def score(self, metric: Metric) -> Score | None:
        """On the test file's own labels, if it has any. AUC is undefined when they hold one class."""
        return next((each for each in self.scores if each.metric == metric and not math.isnan(each.final)), None)


def analyse(problem: Problem, settings: Settings, progress: Progress = silent) -> Analysis:
    estimator = settings.estimator(problem.task)
    estimator.fit(problem.X, problem.y, problem.X_test, groups=problem.groups, progress=part_of(progress, 0, 0.9))
    training = estimator.model_.training
    target, test = training.coding.target, training.coding.rows(problem.X_test)
    predictors = training.predictors[REWEIGHTED], training.paper_model, training.predictors[UNWEIGHTED]
    predicted = [predictor.predict(test) for predictor in predictors]

    scores = []
    if problem.y_test is not None and (known := problem.y_test.notna().to_numpy()).any():
        for metric in METRICS[problem.task]:
            errors = (mean_error(metric, target, each[known], problem.y_test[known]) for each in predicted)
            scores.append(Score(metric, int(known.sum()), *errors))
    return Analysis(
        problem=problem,
        settings=settings,
        estimator=estimator,
        predictions=target.table(predicted[0]),
        train_coordinates=estimator.transform(problem.X),
        test_coordinates=test @ training.projection,
        full_weights=training.full_weights,
        scores=tuple(scores),
    )


def diagnose_analysis(analysis: Analysis, progress: Progress = silent, model: EDREstimator | None = None) -> Report:
    """`model` is an adaptation of the analysis's own, to be judged in its place."""
    problem = analysis.problem
    return diagnose(
        analysis.estimator if model is None else model,
        problem.X,
        problem.y,
        problem.X_test,
        progress=progress,
        y_test=problem.y_test,
        own_predictions=problem.own_predictions,
    )


def simulate_analysis(analysis: Analysis, draw: Draw, progress: Progress = silent, metric: str | None = None) -> Truth:
    problem, rng = analysis.problem, analysis.training.rng("simulation")
    return simulate(draw, analysis.estimator.model_, metric_for(problem.task, metric), len(problem.y), rng)
