"""Learning under covariate shift with importance weights estimated on a learned projection."""

from edrcore.errors import InputError, NoShiftWarning
from edrcore.estimators import EDRClassifier, EDRRegressor
from edrcore.weights.estimate import importance_weights

__version__ = "0.1.0"
__all__ = ["EDRClassifier", "EDRRegressor", "InputError", "NoShiftWarning", "importance_weights"]
