"""Bias against variance, as K and λ change. The model at each setting is the paper's, on the projection alone."""

from dataclasses import replace
from functools import partial

import pandas as pd

from edrcore.assess.bias import check_bias
from edrcore.assess.expected import estimate_for
from edrcore.assess.metrics import Metric, row_metric
from edrcore.assess.simulation import Draw, simulate
from edrcore.methods.learners.projected import Projected
from edrcore.methods.solver.search import LAM_GRID, SearchSettings
from edrcore.model.encoding import EncodedTables, encode
from edrcore.model.model import fit_model
from edrcore.results import Fitted
from edrcore.teaching.studies.engine.draws import thinned
from edrcore.teaching.studies.engine.plan import Plan

MAX_K = 4
MAX_ROWS = 1500


def tradeoff_plan(fitted: Fitted, metric: Metric, draw: Draw | None = None) -> Plan[dict, pd.DataFrame]:
    """A row for each value of "k" and of "lam", with the estimated figures and, given `draw`, the true ones."""
    model, settings = fitted.core, fitted.core.settings.quick()
    tables = encode(thinned(fitted.problem, model.seed, MAX_ROWS), fitted.settings.loss)
    row = partial(_row, tables, model.seed, row_metric(metric), draw)
    dimensions = range(1, min(MAX_K, len(model.projection)) + 1)
    tasks = [partial(row, {"k": k}, replace(settings, n_components=k)) for k in dimensions]
    tasks += [partial(row, {"lam": lam}, replace(settings, lam=lam)) for lam in LAM_GRID]
    return Plan(tasks, pd.DataFrame)


def _row(
    tables: EncodedTables, seed: int, metric: Metric, draw: Draw | None, row: dict, settings: SearchSettings
) -> dict:
    model = fit_model(tables, Projected(), settings, seed)
    bias = check_bias(model, estimate_for(model, model.test_loss_weights, model.n_test), metric, divergence=0.0)
    row = row | {"Bias, estimated": abs(bias.estimate), "Standard error, estimated": bias.standard_error}
    if draw is None:
        return row
    truth = simulate(draw, model, metric)
    return row | {"Bias, true": abs(truth.bias), "Standard error, true": truth.standard_error}
