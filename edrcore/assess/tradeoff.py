"""Bias against variance, as K and λ change. The model at each setting is the paper's, on the projection alone."""

from dataclasses import dataclass, replace
from typing import Literal

from edrcore.arrays import stream
from edrcore.assess.bias import check_bias
from edrcore.assess.simulation import Draw, Truth, simulate
from edrcore.evaluation.metrics import Metric
from edrcore.methods.coding import encode
from edrcore.methods.learners.projected import Projected
from edrcore.methods.learners.recipe import Recipe
from edrcore.methods.solver.search import LAM_GRID, SearchSettings
from edrcore.methods.target import RegressionLoss
from edrcore.model import Model
from edrcore.tables.problem import Problem
from edrcore.training import train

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
    problem: Problem,
    loss: RegressionLoss,
    knob: Knob,
    settings: SearchSettings,
    draw: Draw | None,
    seed: int,
    metric: Metric,
) -> TradeOff:
    rng = stream(seed, "trade-off")
    coding, sample = encode(problem, loss)
    training = train(coding, sample.thinned(MAX_ROWS, rng), Recipe(Projected(), settings.quick()), seed)
    bias = check_bias(training, metric, divergence=0.0)
    return TradeOff(
        knob=knob,
        value=settings.n_components if knob == "k" else settings.lam,
        bias=bias.estimate,
        standard_error=bias.standard_error,
        truth=simulate(draw, Model(training), metric, len(training.rows), rng) if draw else None,
    )
