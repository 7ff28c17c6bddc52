"""Bias against variance, as K and λ change. The model at each setting is the paper's, on the projection alone."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edrcore.data.problem import Problem
from edrcore.diagnostics.crossfit import cross_fit, held_out_errors
from edrcore.diagnostics.loss import standard_error
from edrcore.diagnostics.simulation import Draw, Truth, simulate
from edrcore.evaluation.metrics import METRICS
from edrcore.model import LinearModel, RegressionLoss, encode
from edrcore.progress import silent
from edrcore.solver.search import LAM_GRID, SearchSettings
from edrcore.solver.solution import solve

Knob = Literal["k", "lam"]

MAX_K = 4
MAX_ROWS = 1500


@dataclass(frozen=True)
class TradeOff:
    knob: Knob
    value: float
    bias: float  # as `Bias.estimate`
    standard_error: float
    truth: Truth | None


def settings_to_try(settings: SearchSettings, n_features: int) -> list[tuple[Knob, SearchSettings]]:
    by_k: list[tuple[Knob, SearchSettings]] = [
        ("k", replace(settings, n_components=k)) for k in range(1, min(MAX_K, n_features) + 1)
    ]
    return [*by_k, *(("lam", replace(settings, lam=lam)) for lam in LAM_GRID)]


def trade_off(
    problem: Problem, loss: RegressionLoss, knob: Knob, settings: SearchSettings, draw: Draw | None, seed: int
) -> TradeOff:
    rng = np.random.default_rng(seed)
    encoder, target, sample = encode(problem.X, problem.y, problem.X_test, problem.task, loss, problem.groups)
    sample = sample.thinned(MAX_ROWS, rng)
    solution = solve(sample, settings.quick(), "projected", rng)
    held_out = cross_fit(sample, settings, "projected", rng, silent, n_folds=3)
    metric = METRICS[problem.task][0]
    errors, shares = held_out_errors(sample, target, metric, held_out, solution.projection, solution.coef, rng)
    losses, weights = errors[:, 0], held_out.weights
    model = LinearModel(encoder, target, solution.coef)
    return TradeOff(
        knob=knob,
        value=settings.n_components if knob == "k" else settings.lam,
        bias=float((weights - shares) @ losses / len(losses)),
        standard_error=standard_error(losses, weights, sample.groups),
        truth=simulate(draw, model, solution.projection, metric, len(weights), rng) if draw else None,
    )
