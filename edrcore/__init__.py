"""Learning under covariate shift with importance weights estimated on a learned projection."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = [
    "EDRClassifier",
    "EDRRegressor",
    "InputError",
    "NewPopulationWarning",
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

# Each name is imported when it is first used, so that the `edr` command has control before the slow imports begin.
if TYPE_CHECKING:
    from edrcore.data.datasets.examples import make_example
    from edrcore.data.datasets.splits import induce_shift, split_by_column, split_subgroup
    from edrcore.data.reading.table import read_table
    from edrcore.data.schema.prepare import prepare
    from edrcore.data.schema.roles import Roles
    from edrcore.diagnostics.diagnose import diagnose
    from edrcore.diagnostics.verdict import Verdict
    from edrcore.errors import InputError, NewPopulationWarning, NoShiftWarning
    from edrcore.estimators import EDRClassifier, EDRRegressor
    from edrcore.weights.estimate import importance_weights
else:
    _MODULES = {
        "EDRClassifier": "edrcore.estimators",
        "EDRRegressor": "edrcore.estimators",
        "InputError": "edrcore.errors",
        "NewPopulationWarning": "edrcore.errors",
        "NoShiftWarning": "edrcore.errors",
        "Roles": "edrcore.data.schema.roles",
        "Verdict": "edrcore.diagnostics.verdict",
        "diagnose": "edrcore.diagnostics.diagnose",
        "importance_weights": "edrcore.weights.estimate",
        "induce_shift": "edrcore.data.datasets.splits",
        "make_example": "edrcore.data.datasets.examples",
        "prepare": "edrcore.data.schema.prepare",
        "read_table": "edrcore.data.reading.table",
        "split_by_column": "edrcore.data.datasets.splits",
        "split_subgroup": "edrcore.data.datasets.splits",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(_MODULES[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
