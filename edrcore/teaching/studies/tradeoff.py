"""Bias against variance, as K and λ change. The model at each setting is the paper's, on the projection alone."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from edrcore.assess.bias import check_bias
from edrcore.assess.expected import estimate_for
from edrcore.assess.metrics import Metric, row_metric
from edrcore.assess.simulation import Draw, Truth, simulate
from edrcore.methods.learners.projected import Projected
from edrcore.methods.solver.search import LAM_GRID, SearchSettings
from edrcore.methods.target import RegressionLoss
from edrcore.model.encoding import encode
from edrcore.model.model import fit_model
from edrcore.results import Fitted
from edrcore.tables.problem import Problem
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.teaching.studies.engine.replicates import thinned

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
    tables = encode(thinned(problem, seed, MAX_ROWS), loss)
    model = fit_model(tables, Projected(), settings.quick(), seed)
    bias = check_bias(model, estimate_for(model, model.sample.test, model.n_test), metric, divergence=0.0)
    return TradeOff(
        knob=knob,
        value=settings.n_components if knob == "k" else settings.lam,
        bias=bias.estimate,
        standard_error=bias.standard_error,
        truth=simulate(draw, model, metric) if draw else None,
    )


def tradeoff_plan(fitted: Fitted, metric: Metric, draw: Draw | None = None) -> Plan[TradeOff, tuple[TradeOff, ...]]:
    """With `draw`, each setting also gets its true bias and variance."""
    model = fitted.core
    tasks = [
        partial(trade_off, fitted.problem, fitted.settings.loss, knob, settings, draw, model.seed, row_metric(metric))
        for knob, settings in settings_to_try(model.settings, len(model.projection))
    ]
    return Plan(tasks, tuple)
