"""Learning under covariate shift with importance weights estimated on a learned projection."""

from edrcore.data.datasets.examples import make_example
from edrcore.data.datasets.splits import induce_shift, split_by_column, split_subgroup
from edrcore.data.reading.table import read_table
from edrcore.data.schema.prepare import prepare
from edrcore.data.schema.roles import Roles
from edrcore.diagnostics.report import diagnose
from edrcore.diagnostics.verdict import Verdict
from edrcore.errors import InputError, NoShiftWarning
from edrcore.estimators import EDRClassifier, EDRRegressor
from edrcore.weights.estimate import importance_weights

__version__ = "0.1.0"
__all__ = [
    "EDRClassifier",
    "EDRRegressor",
    "InputError",
    "NoShiftWarning",
    "Roles",
    "Verdict",
    "diagnose",
    "importance_weights",
    "induce_shift",
    "make_example",
    "prepare",
    "read_table",
    "split_by_column",
    "split_subgroup",
]
