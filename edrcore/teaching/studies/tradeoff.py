"""The bias-variance trade-off of one fit, as a plan."""

from functools import partial

from edrcore.analysis import Analysis
from edrcore.assess.simulation import Draw
from edrcore.assess.tradeoff import TradeOff, settings_to_try, trade_off
from edrcore.evaluation.metrics import Metric, row_metric
from edrcore.teaching.studies.engine.plan import Plan


def tradeoff_plan(analysis: Analysis, metric: Metric, draw: Draw | None = None) -> Plan[TradeOff, tuple[TradeOff, ...]]:
    """With `draw`, each setting also gets its true bias and variance."""
    given, training = analysis.settings, analysis.training
    tasks = [
        partial(trade_off, analysis.problem, given.loss, knob, settings, draw, given.random_state, row_metric(metric))
        for knob, settings in settings_to_try(training.recipe.search, len(training.projection))
    ]
    return Plan(tasks, tuple)
