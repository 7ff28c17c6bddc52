"""Learning under covariate shift with importance weights estimated on a learned projection."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"
__all__ = [
    "Analysis",
    "EDRClassifier",
    "EDRRegressor",
    "InputError",
    "NewPopulationWarning",
    "NoShiftWarning",
    "Roles",
    "StuckColumnWarning",
    "Verdict",
    "analyse",
    "compare",
    "diagnose",
    "importance_weights",
    "induce_shift",
    "load",
    "make_example",
    "prepare",
    "read_table",
    "split_by_column",
    "split_subgroup",
]

# Each name is imported when it is first used, so that the `edr` command has control before the slow imports begin.
if TYPE_CHECKING:
    from edrcore.analysis import Analysis, analyse, load
    from edrcore.assess.verdict import Verdict
    from edrcore.comparison import compare
    from edrcore.diagnosis import diagnose
    from edrcore.errors import InputError, NewPopulationWarning, NoShiftWarning, StuckColumnWarning
    from edrcore.estimators import EDRClassifier, EDRRegressor
    from edrcore.methods.weights.estimate import importance_weights
    from edrcore.tables.datasets.examples import make_example
    from edrcore.tables.datasets.splits import induce_shift, split_by_column, split_subgroup
    from edrcore.tables.reading.table import read_table
    from edrcore.tables.schema.prepare import prepare
    from edrcore.tables.schema.roles import Roles
else:
    _MODULES = {
        "analysis": ("Analysis", "analyse", "load"),
        "assess.verdict": ("Verdict",),
        "comparison": ("compare",),
        "diagnosis": ("diagnose",),
        "errors": ("InputError", "NewPopulationWarning", "NoShiftWarning", "StuckColumnWarning"),
        "estimators": ("EDRClassifier", "EDRRegressor"),
        "methods.weights.estimate": ("importance_weights",),
        "tables.datasets.examples": ("make_example",),
        "tables.datasets.splits": ("induce_shift", "split_by_column", "split_subgroup"),
        "tables.reading.table": ("read_table",),
        "tables.schema.prepare": ("prepare",),
        "tables.schema.roles": ("Roles",),
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"edrcore.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
